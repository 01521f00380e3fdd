"""A question to a large workbook, as a whole process, beside python-calamine reading the same file.

Usage: python benchmarks/tables.py [ROWS]
"""

import os
import random
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from measure import BIN, Report

ROWS = 500_000
CITIES = ["Oslo", "Bergen", "Lisbon", "Porto", "Lyon", "Graz", "Turku", "Gdansk"]
NAMES = ["order", "day", "customer", "city", "product", "units", "price", "amount", "status", "weight"]
BASE = "http://schemas.openxmlformats.org"
MAIN = f'xmlns="{BASE}/spreadsheetml/2006/main"'
LINKS = f"{BASE}/officeDocument/2006/relationships"
# With the merged cells, which atref reads too.
PEER = """
import python_calamine
python_calamine.load_workbook("book.xlsx").get_sheet_by_index(0, load_merged_cells=True).to_python()
"""


def write_workbook(path, count):
    """As Excel saves it: shared strings, a date and two formats of money. Returns Oslo's amounts in cents."""
    chance, strings, cents = random.Random(0), {}, 0

    def text(value):
        return f' t="s"><v>{strings.setdefault(value, len(strings))}'

    def row(number, cells):
        written = "".join(
            f'<c r="{name}{number}"{cell}</v></c>' for name, cell in zip("ABCDEFGHIJ", cells, strict=True)
        )
        return f'<row r="{number}" spans="1:10">{written}</row>'.encode()

    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        with archive.open("xl/worksheets/sheet1.xml", "w") as sheet:
            sheet.write(f"<worksheet {MAIN}><sheetData>".encode() + row(1, map(text, NAMES)))
            for number in range(2, count + 2):
                city, units, price = chance.choice(CITIES), chance.randint(1, 40), chance.randint(100, 99_999)
                cents += units * price * (city == "Oslo")
                cells = [
                    text(f"SO-{number:07}"),
                    f' s="1"><v>{45000 + number // 700}',
                    text(f"Customer {chance.randrange(20_000)}"),
                    text(city),
                    text(f"Product {chance.randrange(900)}"),
                    f"><v>{units}",
                    f' s="2"><v>{price / 100}',
                    f' s="3"><v>{units * price / 100}',
                    text(chance.choice(["open", "paid", "shipped"])),
                    f"><v>{chance.randrange(5000) / 10}",
                ]
                sheet.write(row(number, cells))
            sheet.write(b"</sheetData></worksheet>")
        formats = "".join(f'<xf numFmtId="{number}"/>' for number in (0, 14, 2, 4))
        items = "".join(f"<si><t>{one}</t></si>" for one in strings)
        parts = {
            "_rels/.rels": links("officeDocument", "xl/workbook.xml"),
            "xl/_rels/workbook.xml.rels": links("worksheet", "worksheets/sheet1.xml"),
            "xl/workbook.xml": f'<workbook {MAIN} xmlns:r="{LINKS}"><sheets><sheet name="Orders" sheetId="1" r:id="a"/>'
            "</sheets></workbook>",
            "xl/styles.xml": f"<styleSheet {MAIN}><cellXfs>{formats}</cellXfs></styleSheet>",
            "xl/sharedStrings.xml": f"<sst {MAIN}>{items}</sst>",
        }
        for name, xml in parts.items():
            archive.writestr(name, xml)
    return cents


def links(kind, target):
    link = f'<Relationship Id="a" Type="{LINKS}/{kind}" Target="{target}"/>'
    return f'<Relationships xmlns="{BASE}/package/2006/relationships">{link}</Relationships>'


def processes(pid):
    children = [
        child for task in Path(f"/proc/{pid}/task").iterdir() for child in (task / "children").read_text().split()
    ]
    return [pid, *(below for child in children for below in processes(child))]


def run(words, folder):
    """Its output, and the processor seconds and peak megabytes of it and its worker together. It needs Linux."""
    seconds, peak = {}, 0
    with tempfile.TemporaryFile() as output:
        env = {**os.environ, "XDG_CONFIG_HOME": str(BIN / "no-settings")}
        process = subprocess.Popen(words, cwd=folder, stdin=subprocess.DEVNULL, stdout=output, env=env)
        while process.poll() is None:
            try:
                stats = {pid: Path(f"/proc/{pid}/stat").read_text().split() for pid in processes(process.pid)}
            except OSError:
                continue
            seconds |= {pid: (int(one[13]) + int(one[14])) / os.sysconf("SC_CLK_TCK") for pid, one in stats.items()}
            peak = max(peak, sum(int(one[23]) for one in stats.values()) * os.sysconf("SC_PAGE_SIZE") / 2**20)
            time.sleep(0.02)
        assert process.returncode == 0
        output.seek(0)
        return output.read().decode(), sum(seconds.values()), peak


def main(count):
    with Report() as report, tempfile.TemporaryDirectory() as folder:
        cents = write_workbook(Path(folder, "book.xlsx"), count)
        _, peer, peer_megabytes = run([sys.executable, "-c", PEER], folder)
        for name, question, answer in [
            ("one row", f"who placed SO-{count // 2:07}?", "1, all shown"),
            ("a total", "total amount for Oslo?", f"sum {cents / 100:.15g},"),
        ]:
            output, seconds, megabytes = run([BIN / "atref", "expand", f"{question} @book.xlsx", "--quiet"], folder)
            assert answer in output, output[-2000:]
            report.at_most(
                f"{name} of {count:,}, × python-calamine", seconds / peer, 3, f"{seconds:.1f} s, {peer:.1f} s"
            )
            report.at_most(f"{name} of {count:,}, MB", megabytes, 500, f"python-calamine {peer_megabytes:.0f} MB")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else ROWS)
