"""Under a 1 GB cap on memory: limits refuse quickly, the worst prompts finish, and cost grows in step with input."""

import json
import os
import subprocess
import tempfile
import threading
import time
import tracemalloc
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from measure import BIN, Report, side_by_side

import atref

FULL = 5 << 20
LINE = "    total = sum(item.price for item in items)  # 合计\n"


class Site(BaseHTTPRequestHandler):
    """`/N/anything` is a page of N paragraphs, and `/endless` has no end."""

    def do_GET(self):
        count = self.path.split("/")[1]
        with suppress(OSError):
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n<main>")
            while count == "endless":
                self.wfile.write(b"<p>more</p>" * 1000)
            self.wfile.write(b"<p>A paragraph with <b>some</b> words in it.</p>" * int(count))


def files(root, folder, count, text):
    (root / folder).mkdir()
    for number in range(count):
        (root / folder / f"{number}.py").write_text(text, encoding="utf-8")
    return " ".join(f"@{folder}/{number}.py" for number in range(count))


def filled(unit, start=""):
    return start + unit * ((FULL - len(start)) // len(unit.encode()))


def capped(prompt, root, host, *flags):
    """The seconds, the reasons and the receipt of one run."""
    began = time.perf_counter()
    done = subprocess.run(
        [
            "sh",
            "-c",
            'ulimit -v 1048576; exec "$@"',
            "sh",
            BIN / "atref",
            "expand",
            "-",
            "--format",
            "json",
            "--allow-host",
            host,
            *flags,
        ],
        input=prompt.encode(),
        cwd=root,
        # Walks skip this name.
        env=os.environ | {"XDG_CACHE_HOME": str(root / ".venv")},
        capture_output=True,
    )
    seconds, receipt = time.perf_counter() - began, done.stderr.decode()
    assert done.returncode in (0, 2) and "Traceback" not in receipt, receipt[-2000:]
    return seconds, {source["reason"] for source in json.loads(done.stdout or '{"sources": []}')["sources"]}, receipt


def limits(root, host, report):
    files(root, "crowd", 100_001, "")
    with (root / "huge.log").open("wb") as huge:
        huge.write(b"text\n" * 1_000_000)
        huge.truncate(4 << 30)
    cases = {
        "a prompt over 5 MB": "x" * (FULL + 1),
        "1,001 mentions": "@someone " * 1001,
        "a reading of 5,000 characters": "@" + "a" * 5000,
        "100,001 matches": "@crowd/*.py",
        "a billion brace alternatives": "@*" + "{0..9}" * 9,
        "a file of 4 GB": "@huge.log",
        "every line of it": "@huge.log:1-",
        "a page with no end": f"@http://{host}/endless",
    }
    for name, prompt in cases.items():
        seconds, reasons, receipt = capped(prompt, root, host)
        assert "too_large" in reasons or "over 5 MB" in receipt, (name, receipt)
        report.at_most(f"refusing {name}, s", seconds, 2)


def worst_prompts(root, host, report):
    large, medium = files(root, "large", 1000, LINE * 3400), files(root, "medium", 1000, LINE * 150)
    (root / "app.log").write_text(LINE * 400_000, encoding="utf-8")
    (root / "deep.js").write_text("function f() {\n" * 39_000 + "}\n" * 39_000)
    (root / "minified.js").write_text("const f = () => 1;" * 100_000)
    (root / "headings.md").write_text("# f\n" * 79_000)
    cases = {
        "symbols of odd files": "@deep.js#f @minified.js#f @headings.md#f",
        **{
            f"5 MB of {unit!r}": filled(unit)
            for unit in ["@", "@a ", '@"', "` ", "```\n", "看@a.py", "@a/" * 1300 + " ", "@" + "(." * 2000 + " "]
        },
        "5 MB of long mentions": "".join(f"@{'的.py' * 680}{number} " for number in range(1000)),
        "a question of 5 MB": filled("total price 合计 a.b_c(1) ", "@medium/* @app.log @headings.md "),
        "a question about 1,000 files": f"total price {large}",
        "1,000 misses": " ".join(f"@lost{number}.py" for number in range(1000)),
        "1,000 globs": " ".join(f"@**/{number}*x.py" for number in range(1000)),
        "1,000 listings": " ".join(f"@crowd/{'./' * number}" for number in range(1000)),
        "1,000 files of 190 KB": large,
        "1,000 files of 8 KB": medium,
        "1,000 symbols": large.replace(".py", ".py#total"),
        "1,000 searches of 22 MB": " ".join(f"@app.log#/{number}/" for number in range(1000)),
        "1,000 globs, after slow mentions": f"@{'的.py' * 680} " * 100 + " ".join(f"@**/{n}*x.py" for n in range(900)),
        "1,000 pages of 1 MB": " ".join(f"@http://{host}/20000/{number}" for number in range(1000)),
    }
    longest = 0
    for name, prompt in cases.items():
        runs = [capped(prompt, root, host, "--mode", mode) for mode in ("inject", "auto")]
        longest = max(longest, *(len(receipt) for *_, receipt in runs))
        report.at_most(f"{name[:40]}, s", max(seconds for seconds, *_ in runs), 10)
    report.at_most("the longest receipt, characters", longest, 6000)


def growth(root, host, report):
    def lines(count):
        (root / f"lines{count}.py").write_text(LINE * count, encoding="utf-8")
        return f"@lines{count}.py"

    cases = {
        "prompt": lambda scale: "some words, `code` and a@b.c\n" * 17_000 * scale,
        "mentions": lambda scale: files(root, f"named{scale}", 100 * scale, LINE),
        "files": lambda scale: files(root, f"globbed{scale}", 500 * scale, LINE) and f"@globbed{scale}/*",
        "lines": lambda scale: lines(5000 * scale),
        "page size": lambda scale: f"@http://{host}/{9000 * scale}",
    }
    workspace = atref.Workspace(root, settings=atref.Settings(budget=2_000_000, allow_hosts=[host]))

    def peak(prompt):
        tracemalloc.start()
        assert {source.status for source in workspace.expand(prompt).sources} <= {"whole"}
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    for name, make in cases.items():
        small, large = make(1), make(10)
        before, after = side_by_side(
            *(lambda prompt=prompt: workspace.expand(prompt) for prompt in (small, large)), rounds=5
        )
        report.at_most(f"ten times the {name}, × time", after / before, 15)
        report.at_most(f"ten times the {name}, × memory", peak(large) / peak(small), 15)


if __name__ == "__main__":
    ThreadingHTTPServer.request_queue_size = 64
    with (
        tempfile.TemporaryDirectory() as folder,
        ThreadingHTTPServer(("127.0.0.1", 0), Site) as site,
        Report() as report,
    ):
        threading.Thread(target=site.serve_forever, daemon=True).start()
        for benchmark in (growth, limits, worst_prompts):
            benchmark(Path(folder), f"127.0.0.1:{site.server_port}", report)
