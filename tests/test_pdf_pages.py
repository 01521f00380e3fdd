"""What a PDF's page shows besides its plain lines: fields, comments, columns and pictures."""

import pytest
from helpers import body, only, write
from PIL import Image
from producers import drawn
from reportlab.lib.utils import ImageReader
from reportlab.platypus import Table

LEDGER = [
    ["Date", "Item", "Debit", "Credit", "Balance"],
    ["1 May", "Rent", "50.00", "", "950.00"],
    ["2 May", "Refund of rent", "", "50.00", "1,000.00"],
    ["3 May", "Tea", "4.50", "", "995.50"],
]
EDGES = [40, 120, 260, 360, 460, 560]


def read(root, *pages, selector=""):
    write(root, {"d.pdf": drawn(*pages)})
    return only(f"@d.pdf{selector}")


def table_in(source):
    lines = [line for line in body(source).split("\n") if line.startswith("|") and "---" not in line]
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]


def ledger(rows, heading="left", by_column=False, is_turned=False):
    def draw(canvas):
        if is_turned:
            canvas.setPageRotation(90)
            canvas.transform(0, 1, -1, 0, 800, 0)
        cells = [(row, column) for row in range(len(rows)) for column in range(5)]
        for row, column in sorted(cells, key=lambda cell: cell[::-1]) if by_column else cells:
            left, right, y, text = EDGES[column], EDGES[column + 1] - 10, 500 - 16 * row, rows[row][column]
            side = heading if row == 0 else "left" if column < 2 else "right"
            x = {"left": left, "centre": (left + right) / 2, "right": right}[side]
            {"left": canvas.drawString, "centre": canvas.drawCentredString, "right": canvas.drawRightString}[side](
                x, y, text
            )

    return draw


@pytest.mark.parametrize(
    "options", [{}, {"heading": "centre"}, {"heading": "right"}, {"by_column": True}, {"is_turned": True}]
)
def test_an_empty_cell_keeps_its_column(root, options):
    source = read(root, ledger(LEDGER, **options))
    assert table_in(source) == LEDGER
    assert 'note="table columns inferred from the layout: page 1"' in source.content


def test_a_table_that_goes_on_with_no_header_keeps_debits_from_credits(root):
    rent, refund = table_in(read(root, ledger([[""] * 5, *LEDGER[1:3]])))
    assert (rent, refund) == tuple(LEDGER[1:3])


def typewritten(canvas):
    canvas.setFont("Courier", 8)
    for row, (day, item, *sums) in enumerate(LEDGER):
        canvas.drawString(40, 700 - 10 * row, f"{day:<7}{item:<14}" + "".join(f"{one:>10}" for one in sums))


def tight(canvas):
    """The widest cells of two columns are less than half a letter's height apart."""
    canvas.setFont("Helvetica", 10)
    widths = [max(canvas.stringWidth(row[column]) for row in LEDGER) + 4 for column in range(5)]
    for row, texts in enumerate(LEDGER):
        for column, text in enumerate(texts):
            canvas.drawString(40 + sum(widths[:column]), 700 - 14 * row, text)


@pytest.mark.parametrize("draw", [typewritten, tight])
def test_columns_that_only_spaces_or_a_narrow_gap_part(root, draw):
    assert table_in(read(root, draw)) == LEDGER


def laid_out(rows, **options):
    def draw(canvas):
        table = Table(rows, colWidths=80, **options)
        table.wrapOn(canvas, 500, 700)
        table.drawOn(canvas, 40, 300)

    return draw


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        ([["Debit", "Credit"], ["100", ""], ["", "100"]], {}),
        ([["Item", "Debit", "Credit"], ["Pay", "", "100"]], {"style": [("ALIGN", (1, 1), (-1, -1), "RIGHT")]}),
        ([["Task", "Ours", "Theirs"], ["Wiring", "X", ""], ["Paint", "", "X"]], {"rowHeights": 60}),
    ],
)
def test_small_tables(root, rows, options):
    assert table_in(read(root, laid_out(rows, **options))) == rows


def test_an_amount_stays_on_its_row_beside_a_cell_that_wraps(root):
    rows = [LEDGER[0], ["1 May", "Rent\nfor the\nmonth", "50.00", "", "950.00"], *LEDGER[2:]]
    table = table_in(read(root, laid_out(rows, style=[("VALIGN", (0, 0), (-1, -1), "TOP")])))
    assert table == [*LEDGER[:2], ["", "for the", "", "", ""], ["", "month", "", "", ""], *LEDGER[2:]]


def test_a_row_that_is_found_comes_with_its_header(root):
    source = read(root, ledger([*LEDGER, *LEDGER[1:2] * 9, ["4 May", "Rice", "", "7.00", "1.00"]]), selector="#/rice/")
    assert "| Debit | Credit |" in source.content


def test_two_columns_of_prose_stay_apart(root):
    def draw(canvas):
        for x, side in ((40, "left"), (310, "right")):
            for row in range(3):
                canvas.drawString(x, 700 - 14 * row, f"line {row} of the text in the column on the {side}")

    source = read(root, draw)
    assert [line.split()[-1] for line in body(source).split("\n")[1:]] == ["left"] * 3 + ["right"] * 3
    assert source.message == "pages: 1"


@pytest.mark.parametrize(("rise", "text"), [(5, "10⁶, not less"), (-3, "10₆, not less"), (0, "106, not less")])
def test_a_raised_digit_is_not_run_into_its_number(root, rise, text):
    def draw(canvas):
        line = canvas.beginText(40, 700)
        for piece, size, up in [("10", 12, 0), ("6", 8, rise), (", not less", 12, 0)]:
            line.setFont("Helvetica", size)
            line.setRise(up)
            line.textOut(piece)
        canvas.drawText(line)

    assert body(read(root, draw)) == f"[page 1]\n{text}"


def test_a_filled_form_has_each_value_beside_its_label(root):
    def draw(canvas):
        for row, label in enumerate(["Order:", "Urgent:", "Gift:", "Size:", "PIN:", "Notes:"]):
            canvas.drawString(40, 705 - 30 * row, label)
        form, box = canvas.acroForm, {"x": 100, "height": 20}
        form.textfield(name="f1", value="PO-7731", y=700, **box)
        form.checkbox(name="f2", checked=True, x=100, y=670)
        form.checkbox(name="f3", x=100, y=640)
        form.choice(name="f4", value="L", options=[("Small", "S"), ("Large", "L")], y=610, **box)
        form.textfield(name="f5", value="1234", fieldFlags="password", y=580, **box)
        form.textfield(name="f6", y=550, **box)

    source = read(root, draw)
    lines = [" ".join(line.replace("|", "").split()) for line in body(source).split("\n")[1:]]
    assert lines == [
        "Order: [f1: PO-7731]",
        "Urgent: [f2: ☒]",
        "Gift: [f3: ☐]",
        "Size: [f4: Large]",
        "PIN: [f5: •••]",
        "Notes:",
    ]
    assert source.message == "pages: 1; form fields included: 5 (page 1)"


def test_annotations_come_with_what_they_mark(root):
    def draw(canvas):
        canvas.drawString(40, 700, "pay in 30 days")
        canvas.highlightAnnotation("应为 60", (74, 696, 90, 712))
        canvas.textAnnotation("ask the bank", (200, 700, 220, 720))
        canvas.linkAbsolute("", "top", (40, 696, 60, 712))
        canvas.bookmarkPage("top")

    source = read(root, draw)
    assert body(source).split("\n")[2:] == ['[highlight on "30": 应为 60]', "[comment: ask the bank]"]
    assert source.message == "pages: 1; comments included: 2 (page 1)"


def test_a_scan_with_a_typed_footer_is_told_as_a_scan(root):
    def with_picture(width, height, in_a_form=False):
        def draw(canvas):
            if in_a_form:
                canvas.beginForm("scan")
            canvas.drawImage(ImageReader(Image.new("L", (50, 50))), 0, 40, width, height)
            if in_a_form:
                canvas.endForm()
                canvas.doForm("scan")
            canvas.drawString(40, 20, "Page 1")

        return draw

    source = read(root, with_picture(590, 800), with_picture(590, 800, True), with_picture(90, 90), with_picture(9, 9))
    told = "mostly a scan or a picture, which is not read: page 1-2; pictures not sent: 1 (page 3)"
    assert (source.message, f'note="{told}"' in source.content) == (f"pages: 4; {told}", True)
    assert only("@d.pdf#page=4").message == "pages: 1"
    assert told in only("@d.pdf#/page 1/").message


def test_a_plot_is_told_but_a_tables_rules_are_not(root):
    def plot(canvas):
        canvas.drawString(40, 700, "Figure 1")
        path = canvas.beginPath()
        path.moveTo(0, 0)
        for x in range(1, 100):
            path.lineTo(x, x * x % 37)
        canvas.drawPath(path)

    def rules(canvas):
        canvas.drawString(40, 700, "Table 1")
        canvas.grid(list(range(0, 500, 10)), list(range(0, 500, 10)))

    assert read(root, plot, rules).message == "pages: 2; drawings not sent: page 1"
