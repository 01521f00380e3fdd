"""A Word or RTF file reads as a person sees it, and both sides are told of what is left out."""

import io
import zipfile

import docx
import pytest
from docx.oxml.ns import nsdecls
from helpers import body, only, write
from producers import edited, image, linked, run, saved, word, word_of

UP, DOWN = '<w:vertAlign w:val="superscript"/>', '<w:vertAlign w:val="subscript"/>'
SYMBOL = '<w:rFonts w:ascii="Symbol" w:hAnsi="Symbol"/>'


def read(root, data, selector=""):
    write(root, {"d": data})
    return only(f"@d{selector}")


def tracked(kind, text):
    inner = run(text).replace("w:t", "w:delText") if kind == "del" else run(text)
    return f'<w:{kind} w:id="1" w:author="editor">{inner}</w:{kind}>'


def form_field(settings):
    return (
        f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{settings}</w:ffData></w:fldChar></w:r>'
        '<w:r><w:fldChar w:fldCharType="end"/></w:r>'
    )


@pytest.mark.parametrize(
    ("runs", "text"),
    [
        (run("10") + run("6", UP), "10⁶"),
        (run("10") + run("−", UP) + run("3", UP) + run(" m"), "10⁻³ m"),
        (run("2") + run("1", UP) + run(".5", UP), "2^(1.5)"),
        (run("H") + run("2", DOWN) + run("O, C") + run("max", DOWN), "H₂O, C_(max)"),
        (run("1") + run("st", UP), "1st"),
        (run("10") + run("6", '<w:position w:val="8"/>'), "10⁶"),
        (run("10") + "<w:r><w:noBreakHyphen/></w:r>" + run("20"), "10-20"),
        (run("5") + '<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>' + run("g"), "5µg"),
        (run("5") + run("m", SYMBOL) + run("g ") + run("\uf0a3 \uf0b1W\uf0d6\uf0e5\uf0f2", SYMBOL), "5µg ≤ ±Ω√∑∫"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0FE"/></w:r>' + run(" done"), "☑ done"),
        (f"<w:r><w:ruby><w:rt>{run('hàn')}</w:rt><w:rubyBase>{run('汉')}</w:rubyBase></w:ruby></w:r>", "汉(hàn)"),
        (form_field("<w:checkBox><w:checked/></w:checkBox>") + run("agreed"), "☒ agreed"),
        (form_field('<w:ddList><w:result w:val="1"/><w:listEntry w:val="a"/><w:listEntry w:val="b"/></w:ddList>'), "b"),
        (f"<w:sdt><w:sdtPr/><w:sdtContent>{run('m')}{run('2', UP)}</w:sdtContent></w:sdt>", "m²"),
    ],
)
def test_what_formatting_means_is_in_the_text(root, runs, text):
    source = read(root, word_of(runs))
    assert (body(source), source.message) == (text, "")


def test_an_exponent_may_come_from_a_style(root):
    def add_styles(document):
        document.styles.add_style("Up", 2).font.superscript = True
        document.styles.add_style("Power", 2).base_style = document.styles["Up"]

    assert body(read(root, word_of(run("10") + run("6", '<w:rStyle w:val="Power"/>'), change=add_styles))) == "10⁶"


@pytest.mark.parametrize(
    ("runs", "text", "told"),
    [
        (
            run("pay in ") + tracked("del", "30") + tracked("ins", "6") + tracked("ins", "0") + run(" days"),
            "pay in [deleted by editor: 30][inserted by editor: 60] days",
            "tracked changes, marked: 2",
        ),
        (run("price ") + run("cost 4", "<w:vanish/>"), "price [hidden: cost 4]", "hidden text, sent and marked: 1"),
        (
            run("5") + '<w:r><w:sym w:font="Marlett" w:char="F061"/></w:r>',
            "5\ufffd",
            "characters that could not be read: 1",
        ),
    ],
)
def test_marks_are_told_to_the_person_and_to_the_model(root, runs, text, told):
    source = read(root, word_of(runs))
    assert (body(source), source.message) == (text, told)
    assert f'note="{told}"' in source.content


def test_comments_headers_footers_and_pictures(root):
    document = docx.Document()
    document.add_comment(document.add_heading("Dose").runs, "too high?", author="reviewer")
    document.add_picture(io.BytesIO(image()))._inline.docPr.set("descr", "a red box")
    document.add_heading("Storage")
    document.sections[0].header.paragraphs[0].text = "DRAFT"
    document.sections[0].footer.paragraphs[0].text = "version 3"
    document.sections[0].first_page_header.paragraphs[0].text = "not shown on any page"
    source = read(root, saved(document))
    assert body(source).split("\n\n") == [
        "[header: DRAFT]",
        "# Dose",
        '[comment by reviewer on "Dose": too high?]',
        "[picture: a red box]",
        "# Storage",
        "[footer: version 3]",
    ]
    assert source.message == "comments included: 1; pictures not sent: 1"
    assert "too high?" in only("@d#dose").content


def test_a_changed_heading_can_still_be_asked_for(root):
    data = word_of('<w:pPr><w:pStyle w:val="Heading1"/></w:pPr>' + tracked("del", "Costs") + tracked("ins", "Fees"))
    assert "[deleted by editor: Costs]" in read(root, data, "#fees").content


def test_a_file_of_pictures_alone_has_no_text(root):
    document = docx.Document()
    document.add_picture(io.BytesIO(image()))
    assert read(root, saved(document)).reason == "no_text"


def test_merged_cells_are_repeated_but_a_number_is_not_there_twice(root):
    document = docx.Document()
    table = document.add_table(3, 3)
    for cell, text in zip(table._cells, ["area", "item", "sum", "North", "tea", "90", "", "rice", ""], strict=True):
        cell.text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    table.cell(1, 2).merge(table.cell(2, 2))
    assert body(read(root, saved(document))).endswith("| North | tea | 90 |\n| North | rice | [merged: 90] |")


def test_text_that_looks_like_our_own_tokens_stays_harmless(root):
    assert body(read(root, word("a \ufdd07\ufdd1b [picture] c"))) == "a b \\[picture] c"


@pytest.mark.parametrize(
    ("change", "status", "says"),
    [
        (lambda xml: xml.replace(b"</w:body>", b""), "whole", "some of it may be missing"),
        (lambda xml: xml.replace(b"?>", b'?><!DOCTYPE d [<!ENTITY e "x">]>', 1), "refused", "DOCTYPE"),
        (lambda xml: xml.replace(b"<w:p>", b"<w:x>" * 5000 + b"</w:x>" * 5000 + b"<w:p>"), "refused", "depth"),
    ],
)
def test_bad_xml_is_named(root, change, status, says):
    source = read(root, edited(word("text"), "word/document.xml", change))
    assert (source.status, says in source.message) == (status, True)


@pytest.mark.parametrize(
    ("markup", "text", "told"),
    [
        (r"plain {\b bold} caf\'e9 \u20013?\u25991?", "plain **bold** café 中文", ""),
        (r"10{\super 6} H\sub 2\nosupersub O 10\_20", "10⁶ H₂O 10-20", ""),
        (r"5{\f1 m}g {\f1\u-3933\'3f}", "5µg ≤", ""),
        (r'5{\field{\*\fldinst SYMBOL 109 \\f "Symbol" \\s 12}{\fldrslt\f1}}g', "5µg", ""),
        (r"{\deleted 30}{\revised 60} days", "[deleted: 30][inserted: 60] days", "tracked changes, marked: 2"),
        (r"{\f2\v \'d6\'d0} x", "[hidden: 中] x", "hidden text, sent and marked: 1"),
        (r"{\header\pard DRAFT\par}\pard body", "[header: DRAFT ]\n\nbody", ""),
        (r"dose{\*\annotation\pard less}.", "dose[comment: less].", "comments included: 1"),
        (r"a {\*\shppict{\pict\bin2 }}}}{\nonshppict{\pict 00}} b", "a [picture] b", "pictures not sent: 1"),
    ],
)
def test_rtf_is_read_as_text(root, markup, text, told):
    fonts = r"{\fonttbl{\f0 Arial;}{\f1\fcharset2{\*\panose 0505}Symbol;}{\f2\fcharset134 SimSun;}}"
    source = read(root, rf"{{\rtf1\ansi{fonts}{markup}\par}}")
    assert (source.kind, body(source), source.message) == ("document", text, told)


def test_rtf_with_too_many_control_words_is_refused(root):
    source = read(root, r"{\rtf1" + r"\b" * 2_000_001 + "}")
    assert (source.reason, "2,000,000" in source.message) == ("too_large", True)


def test_a_text_box_that_is_saved_twice_is_sent_once(root):
    box = f"<w:txbxContent><w:p>{run('m')}{run('2', UP)}</w:p></w:txbxContent>"
    both = (
        '<w:r><mc:AlternateContent xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006">'
        f'<mc:Choice Requires="wps"><w:drawing>{box}</w:drawing></mc:Choice>'
        f"<mc:Fallback><w:pict>{box}</w:pict></mc:Fallback></mc:AlternateContent></w:r>"
    )
    assert body(read(root, word_of(both))) == "m²"


def test_a_diagram_is_its_words_and_a_lost_chart_is_counted(root):
    data = word_of('<w:r><w:drawing><relIds r:dm="diagramData"/><chart r:id="gone"/></w:drawing></w:r>')
    points = f"<all {nsdecls('a')}><pt><a:p><a:r><a:t>Plan</a:t></a:r></a:p></pt></all>"
    source = read(root, linked(data, "word/document.xml", "diagramData", "word/diagram.xml", points))
    assert body(source) == "[diagram]\n- Plan\n\n[damaged]"
    assert source.message == "diagrams, as text only: 1; damaged parts not read: 1"


def test_open_document_text(root):
    names = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "style", "text")
    )
    content = f"""<office:document-content {names}><office:automatic-styles>
        <style:style style:name="up"><style:text-properties style:text-position="super 58%"/></style:style>
        <style:style style:name="greek"><style:text-properties style:font-name="Symbol1"/></style:style>
        </office:automatic-styles><office:body><office:text><text:tracked-changes>
        <text:changed-region text:id="a"><text:deletion><text:p>30</text:p></text:deletion></text:changed-region>
        <text:changed-region text:id="b"><text:insertion/></text:changed-region></text:tracked-changes>
        <text:p>10<text:span text:style-name="up">6</text:span> 5<text:span text:style-name="greek">m</text:span>g
        <text:change text:change-id="a"/><text:change-start text:change-id="b"/>60<text:change-end text:change-id="b"/>
        days<office:annotation><text:p>less</text:p></office:annotation></text:p>
        </office:text></office:body></office:document-content>"""
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.text")
        archive.writestr("content.xml", content)
    source = read(root, out.getvalue())
    assert body(source) == "10⁶ 5µg [deleted: 30][inserted: 60] days [comment: less]"
    assert "headers may be missing" in source.message


@pytest.mark.parametrize(("form", "is_told"), [("chineseCounting", True), ("decimal", False)])
def test_numbering_in_other_numerals_is_told(root, form, is_told):
    document = docx.Document()
    document.add_paragraph("the first rule", style="List Number")
    package = edited(saved(document), "word/numbering.xml", lambda xml: xml.replace(b"decimal", form.encode()))
    write(root, {"a.docx": package})
    assert ("automatic number may be in digits" in only("@a.docx").content) == is_told


CODE = '<w:rFonts w:ascii="Consolas" w:hAnsi="Consolas"/>'


@pytest.mark.parametrize(
    ("inner", "text"),
    [
        (run("    a_b *= 2", CODE), "    a_b *= 2"),
        ("<w:r><w:tab/></w:r>" + run("a_b", CODE), "\ta_b"),
        ('<w:pPr><w:ind w:left="720"/></w:pPr>' + run("a_b", CODE), "    a_b"),
    ],
)
def test_indented_code_is_a_block_that_keeps_its_indentation(root, inner, text):
    source = read(root, word_of(run("Before"), run("if x:", CODE), inner, "", run("done", CODE), run("After")))
    assert body(source) == f"Before\n\n```\nif x:\n{text}\n\ndone\n```\n\nAfter"


def test_code_in_an_ordinary_font_keeps_its_indentation(root):
    broken = run("if y:") + "<w:r><w:br/><w:tab/></w:r>" + run(" stop")
    text = body(read(root, word_of(run("if x:"), run("    go"), broken, run(" a slip"))))
    assert "\n    go\n" in text and "\n\t stop\n" in text and "\na slip" in text


def test_numbers_on_several_levels_come_from_styles(root):
    def number(document):
        numbering = document.part.numbering_part.element
        levels = "".join(
            f'<w:lvl w:ilvl="{at}"><w:start w:val="1"/><w:numFmt w:val="decimal"/><w:lvlText w:val="{text}"/></w:lvl>'
            for at, text in enumerate(["%1.", "%1.%2."])
        )
        numbering.insert(
            0, docx.oxml.parse_xml(f'<w:abstractNum {nsdecls("w")} w:abstractNumId="90">{levels}</w:abstractNum>')
        )
        list_id = numbering.add_num(90).numId
        for level in (0, 1):
            own = document.styles[f"Heading {level + 1}"].element.pPr.get_or_add_numPr()
            own.get_or_add_ilvl().val, own.get_or_add_numId().val = level, list_id
        for title, level in [("Scope", 1), ("Goods", 2), ("Services", 2), ("Price", 1)]:
            document.add_heading(title, level)

    assert body(read(root, word_of(change=number))) == "# 1. Scope\n\n## 1.1. Goods\n\n## 1.2. Services\n\n# 2. Price"


def test_arrows_are_counted_and_a_plain_rule_is_not(root):
    def line(inner):
        return f'<w:r><w:pict><v:line xmlns:v="urn:schemas-microsoft-com:vml">{inner}</v:line></w:pict></w:r>'

    source = read(root, word_of(run("Start") + line('<v:stroke endarrow="block"/>') + line("")))
    assert 'note="arrows and connectors not drawn: 1"' in source.content


def test_equations_that_touch_stay_apart(root):
    maths = "".join(f"<m:oMath {nsdecls('m')}><m:r><m:t>{text}</m:t></m:r></m:oMath>" for text in ("a=b", "c=d"))
    assert body(read(root, word_of(maths))) == "$a=b$ $c=d$"
