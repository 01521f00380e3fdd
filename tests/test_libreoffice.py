"""The same content, as LibreOffice saves it in each format."""

import io
import shutil
import subprocess

import docx
import openpyxl
import pptx
import pytest
from helpers import only
from openpyxl.comments import Comment
from producers import image, run, saved, word_of

pytestmark = pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
LEDGER = [["Date", "Debit", "Credit", "Balance"], ["1 May", "50.00", "", "950.00"], ["2 May", "", "50.00", "1000.00"]]


def letter():
    def add_the_rest(document):
        document.add_comment(document.add_paragraph("the dose").runs, "should be less", author="reviewer")
        document.sections[0].header.paragraphs[0].text = "DRAFT"
        document.add_picture(io.BytesIO(image()), width=docx.shared.Cm(3))
        table = document.add_table(3, 4)
        for cell, text in zip(table._cells, (text for row in LEDGER for text in row), strict=True):
            cell.text = text

    return word_of(
        run("count 10") + run("6", '<w:vertAlign w:val="superscript"/>') + run(" cells"),
        run("take 5") + '<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>' + run("g"),
        run("days 10") + "<w:r><w:noBreakHyphen/></w:r>" + run("20"),
        '<w:del w:id="1" w:author="editor"><w:r><w:delText>thirty</w:delText></w:r></w:del>'
        f'<w:ins w:id="2" w:author="editor">{run("sixty")}</w:ins>',
        change=add_the_rest,
    )


def sums():
    book = openpyxl.Workbook()
    sheet = book.active
    for row in [["due", 45725], ["old", 2], ["sum", "=B2*21"], ["none", "=B2-2"]]:
        sheet.append(row)
    sheet["B1"].number_format = 'yyyy"年"m"月"d"日"'
    sheet["A1"].comment = Comment("or later", "clerk")
    sheet.row_dimensions[2].hidden = True
    return saved(book)


def talk():
    deck = pptx.Presentation()
    for title in ("First", "Second"):
        slide = deck.slides.add_slide(deck.slide_layouts[0])
        slide.shapes.title.text = title
    slide.element.set("show", "0")
    slide.notes_slide.notes_text_frame.text = "say it slowly"
    return saved(deck)


@pytest.fixture(scope="module")
def resaved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("office")
    for name, data in {"a.docx": letter(), "a.xlsx": sums(), "a.pptx": talk()}.items():
        (folder / name).write_bytes(data)

    def resave(name, ending):
        profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", ending, "--outdir", "out", name]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return only(f"@a.{ending}", folder / "out")

    return resave


@pytest.mark.parametrize(
    ("name", "ending", "has", "told"),
    [
        (
            "a.docx",
            "docx",
            ["10⁶", "5µg", "10-20", "[deleted by editor: thirty]", "should be less", "[header: DRAFT]", "[picture]"],
            "tracked changes",
        ),
        (
            "a.docx",
            "rtf",
            ["10⁶", "5µg", "10-20", "[deleted: thirty]", "should be less", "DRAFT"],
            "pictures not sent: 1",
        ),
        ("a.docx", "odt", ["10⁶", "5µg", "[deleted by editor: thirty]", "should be less"], "headers may be missing"),
        ("a.docx", "doc", ["the dose"], "superscripts, symbols and tracked changes misread"),
        ("a.docx", "pdf", ["10⁶ cells", "| 1 May | 50.00 |  | 950.00 |", "| 2 May |  | 50.00 |"], "pictures not sent"),
        ("a.xlsx", "xlsx", ["2025-03-09", "or later", "[hidden row] old", "| sum | 42 |", "| none | 0 |"], "hidden"),
        ("a.xlsx", "ods", ["2025年3月9日", "or later", "| sum | 42 |"], "hidden parts unmarked"),
        ("a.xlsx", "xls", ["| sum | 42 |"], "hidden parts may be missing"),
        ("a.pptx", "pptx", ["[slide 2]\n[hidden slide]", "Second", "say it slowly"], "hidden slides"),
        ("a.pptx", "odp", ["First", "Second"], "hidden parts unmarked"),
    ],
)
def test_what_libreoffice_saves(resaved, name, ending, has, told):
    source = resaved(name, ending)
    assert [text for text in has if text not in source.content] == [], source.content
    assert told in source.message and told in source.content
