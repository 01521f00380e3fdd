"""PDFs, outlines, searches, and how quickly a file past a limit is refused."""

import random
import struct
import sys
import sysconfig
import tempfile
import zipfile
import zlib
from pathlib import Path

import pypdfium2
from measure import BIN, Report, command, peak_megabytes, side_by_side
from reportlab.pdfgen.canvas import Canvas

import atref

LIBRARY = Path(sysconfig.get_path("stdlib"))


def write_pdf(path):
    words, chance = (LIBRARY / "LICENSE.txt").read_text().split(), random.Random(0)
    canvas = Canvas(str(path))
    for _ in range(300):
        for row in range(45):
            canvas.drawString(40, 800 - 16 * row, " ".join(chance.choices(words, k=11)))
        canvas.showPage()
    canvas.save()


def pdf(root, report):
    write_pdf(root / "book.pdf")
    assert atref.expand("@book.pdf", root).sources[0].status == "cut"
    ours, peer = side_by_side(
        lambda: atref.expand("@book.pdf", root),
        lambda: [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(root / "book.pdf")],
        rounds=7,
    )
    report.at_most("a 300-page PDF, × pypdfium2", ours / peer, 2, f"{ours:.2f} s, {peer:.2f} s")

    # A frozen program converts in its own process.
    first = "import sys, atref; sys.frozen = {}; assert atref.expand('@book.pdf#page=1').sources[0].status == 'whole'"
    with_it, without = side_by_side(
        *(command(sys.executable, "-c", first.format(is_frozen), cwd=root) for is_frozen in (False, True)), rounds=5
    )
    report.at_most("what the worker adds to a first PDF, s", with_it - without, 0.3, f"{with_it / without:.2f}×")


def outlines(report):
    modules = [path for path in LIBRARY.rglob("*.py") if not {"site-packages", "test", "tests"} & set(path.parts)]
    wholes, shorts = [], []
    with atref.Workspace(LIBRARY, settings=atref.Settings(counter="o200k")) as workspace:
        for path in sorted(modules, key=lambda path: path.stat().st_size)[-50:]:
            (whole,) = workspace.expand(f"@{path}", budget=1_000_000).sources
            (short,) = workspace.expand(f"@{path}", mode="auto", budget=whole.tokens - 1).sources
            assert short.status == "outline" and "outer levels" not in short.content, path
            wholes.append(whole.tokens)
            shorts.append(short.tokens)
    worst = max(short / whole for short, whole in zip(shorts, wholes, strict=True))
    report.at_most("outlines, % of 50 modules' tokens", 100 * sum(shorts) / sum(wholes), 10, f"worst {worst:.1%}")


def whole_process(name, mention, root, report, megabytes, peer=None):
    words = BIN / "atref", "expand", mention, "--format", "json"
    seconds = side_by_side(command(*words, cwd=root), *([command(*peer, cwd=root)] if peer else []), rounds=3)
    report.at_most(f"{name}, s", seconds[0], 2, f"{seconds[0] / seconds[1]:.1f}× {peer[0]}" if peer else "")
    report.at_most(f"{name}, MB", peak_megabytes(*words, cwd=root), megabytes)


def search(root, report):
    with (root / "app.log").open("w", encoding="utf-8") as log:
        for number in range(1_600_000):
            level = "ERROR 连接超时" if number % 1000 == 0 else "INFO"
            log.write(f"2026-01-01T00:00:00 {level} request {number} served in {number % 97} ms to a client\n")
        log.truncate(100 << 20)
    for name, text in [("one line in 1,000", "error"), ("every line", "request")]:
        grep = "grep", "-inFC3", text, "app.log"
        whole_process(f"search of 100 MB matching {name}", f"@app.log#/{text}/", root, report, 100, grep)


def refusals(root, report):
    def chunk(data):
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", 30_000, 30_000, 1, 0, 0, 0, 0))
    (root / "wide.png").write_bytes(
        b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT" + zlib.compress(bytes(3751 * 30_000)))
    )
    with zipfile.ZipFile(root / "deep.docx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(500 << 20))
    with (root / "long.pdf").open("wb") as file:
        file.write(b"%PDF-1.4")
        file.truncate(1 << 30)
    for name in ("wide.png", "deep.docx", "long.pdf"):
        assert atref.expand(f"@{name}", root).sources[0].reason == "too_large"
        whole_process(f"refusing {name}", f"@{name}", root, report, 300)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Report() as report:
        pdf(Path(folder), report)
        outlines(report)
        search(Path(folder), report)
        refusals(Path(folder), report)
