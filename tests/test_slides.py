"""A deck goes slide by slide."""

import io

import pptx
from helpers import body, only, write
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE
from pptx.oxml.ns import qn
from producers import edited, image, linked, saved, slides

BOX = 0, 0, 900_000, 900_000


def one_slide():
    deck = pptx.Presentation()
    return deck, deck.slides.add_slide(deck.slide_layouts[6])


def read(root, deck):
    write(root, {"d.pptx": saved(deck)})
    return only("@d.pptx")


def test_slides_are_pages_and_their_titles_are_sections(root):
    write(root, {"d.pptx": slides("Welcome", "", "Costs", "Thanks")})
    source = only("@d.pptx")
    assert body(source).startswith("[slide 1]\n## Welcome\n[slide 2]\n[no text]\n[slide 3]\n## Costs\n")
    assert source.message == "slides: 4; no text: page 2"
    assert (body(only("@d.pptx#page=3")), only("@d.pptx#page=3").ranges) == ("[slide 3]\n## Costs", ((3, 3),))
    assert (body(only("@d.pptx#costs")), only("@d.pptx#costs").message) == ("5\t[slide 3]\n6\t## Costs", "")
    assert only("@d.pptx#page=5").reason == "bad_range"


def test_a_hidden_slide_its_notes_and_its_picture(root):
    deck, slide = one_slide()
    slide.element.set("show", "0")
    paragraph = slide.shapes.add_textbox(*BOX).text_frame.paragraphs[0]
    paragraph.add_run().text = "10"
    power = paragraph.add_run()
    power.text = "6"
    power.font._element.set("baseline", "30000")
    micro = paragraph.add_run()
    micro.text, micro.font.name = " m", "Symbol"
    slide.shapes.add_picture(io.BytesIO(image()), 0, 0)
    slide.notes_slide.notes_text_frame.text = "say it slowly"
    source = read(root, deck)
    assert body(source) == (
        "[slide 1]\n[hidden slide]\n\n10⁶ µ\n\n[picture: image.png]\n\n[speaker notes]\n\n> say it slowly"
    )
    assert 'note="pictures not sent: 1 (page 1); hidden slides, sent and marked: 1 (page 1)"' in source.content


def test_a_gap_in_a_chart_does_not_shift_its_values(root):
    deck, slide = one_slide()
    bars, dots = CategoryChartData(), XyChartData()
    bars.categories = ["Q1", "Q2", "Q3"]
    bars.add_series("tea", [1, None, 3])
    dots.add_series("heat").add_data_point(0.5, 7)
    slide.shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED, *BOX, bars)
    slide.shapes.add_chart(XL_CHART_TYPE.XY_SCATTER, *BOX, dots)
    source = read(root, deck)
    assert "| Q1 | 1 |\n| Q2 |  |\n| Q3 | 3 |" in source.content and "| 0.5 | 7 |" in source.content
    assert "charts, as text only: 2" in source.message


def test_merged_cells_hidden_shapes_and_the_layouts_text(root):
    deck, slide = one_slide()
    table = slide.shapes.add_table(3, 2, *BOX).table
    for cell, text in zip(table.iter_cells(), ["area", "item", "North", "tea", "", "rice"], strict=True):
        cell.text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    hidden, stamp = slide.shapes.add_textbox(*BOX), slide.shapes.add_textbox(*BOX)
    hidden.text_frame.text, stamp.text_frame.text = "old price", "Internal"
    hidden.element.nvSpPr.cNvPr.set("hidden", "1")
    deck.slide_master.shapes.element.append(stamp.element)
    assert body(read(root, deck)).endswith("| North | rice |\n\n[hidden: old price]\n\n[layout: Internal]")


def test_a_damaged_slide_keeps_the_others_their_numbers(root):
    write(root, {"d.pptx": edited(slides("one", "two"), "ppt/slides/slide1.xml", lambda xml: xml[:-20])})
    assert body(only("@d.pptx")) == "[slide 1]\n[damaged]\n[slide 2]\n## two"
    assert only("@d.pptx#page=1").reason == "unreadable"


def test_a_comment_and_an_embedded_file_are_on_their_slide(root):
    deck, slide = one_slide()
    slide.shapes.add_ole_object(io.BytesIO(b"sums"), "Excel.Sheet.12", *BOX)
    comments = (
        '<cmLst xmlns="http://schemas.openxmlformats.org/presentationml/2006/main"><cm><text>cut</text></cm></cmLst>'
    )
    write(root, {"d.pptx": linked(saved(deck), "ppt/slides/slide1.xml", "comments", "ppt/comments.xml", comments)})
    source = only("@d.pptx")
    assert body(source) == "[slide 1]\n[embedded object: Excel.Sheet.12]\n\n[comment: cut]"
    assert source.message == "slides: 1; embedded objects not read: 1 (page 1); comments included: 1 (page 1)"


def test_code_keeps_its_indentation(root):
    deck, slide = one_slide()
    slide.shapes.add_textbox(*BOX).text_frame.text = "if x:\n    go()\v        on()\ndone"
    text = body(read(root, deck))
    assert "\n    go()" in text and "\n        on()\n" in text and text.endswith("\ndone")


def test_connectors_are_counted_and_say_what_they_join(root):
    deck, slide = one_slide()
    first, second = (slide.shapes.add_shape(MSO_SHAPE.RECTANGLE, *BOX) for _ in range(2))
    first.text, second.text = "Order", "Ship"
    connector = slide.shapes.add_connector(MSO_CONNECTOR.STRAIGHT, *BOX)
    connector.begin_connect(first, 0)
    connector.end_connect(second, 0)
    line = connector.line._get_or_add_ln()
    line.append(line.makeelement(qn("a:tailEnd"), type="triangle"))
    slide.shapes.add_shape(MSO_SHAPE.RIGHT_ARROW, *BOX)
    source = read(root, deck)
    assert "[connector: Order → Ship]" in source.content and "arrows and connectors not drawn: 2" in source.message
