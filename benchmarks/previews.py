"""Previews of one large document: many at once take about the memory of one, and a repeated one is nearly free."""

import random
import sys
import tempfile
from pathlib import Path

import openpyxl
from measure import Report, peak_megabytes, timed
from sources import write_pdf

import atref

AT_ONCE = """
import sys, atref
from concurrent.futures import ThreadPoolExecutor
name, count = sys.argv[1], int(sys.argv[2])
with ThreadPoolExecutor(count) as pool:
    assert all(result.sources[0].content for result in pool.map(atref.Workspace().preview, [name] * count))
"""


def write_workbook(path):
    chance, book = random.Random(0), openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for _ in range(20_000):
        sheet.append([chance.randrange(100) for _ in range(10)])
    book.save(path)


def peaks(mention, root):
    return [peak_megabytes(sys.executable, "-c", AT_ONCE, mention, count, cwd=root) for count in ("1", "8")]


def repeated(mention, root, report):
    workspace = atref.Workspace(root)
    first, *later = (timed(lambda: workspace.preview(mention)) for _ in range(6))
    again = sorted(later)[2]
    report.at_most(f"{mention}: again, × the first", again / first, 0.1, f"{again * 1e3:.0f} ms, {first * 1e3:.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Report() as report:
        write_workbook(Path(folder, "book.xlsx"))
        write_pdf(Path(folder, "book.pdf"))
        one, eight = peaks("@book.xlsx:1-200", folder)
        report.at_most("a workbook of 200,000 cells, MB", one, 100)
        report.at_most("a workbook, eight at once, × the memory of one", eight / one, 1.5, f"{eight:.0f}, {one:.0f} MB")
        # A PDF is read in little memory, so what shows is each preview's own copy of the text that it lays out.
        one, eight = peaks("@book.pdf", folder)
        report.at_most("a PDF, MB for each further preview", (eight - one) / 7, 8, f"{eight:.0f}, {one:.0f} MB")
        for mention in ("@book.xlsx:1-200", "@book.pdf"):
            repeated(mention, folder, report)
