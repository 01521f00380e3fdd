"""Whether the memory of `atref web` levels off over many mixed calls: keystrokes, previews, symbols and questions.

usage: scripts/bench web_memory FOLDER [--calls N]      A Python project, such as Django.
"""

import argparse
import os
import random
import re
import subprocess
import tempfile
from pathlib import Path

import httpx2
from measure import BIN, Report, command

SAMPLES = 10


def calls(root):
    """The route and the text of each, without end."""
    chance = random.Random(0)
    files = sorted(path for path in root.rglob("*.py") if "def " in path.read_text(errors="replace"))
    while True:
        file = chance.choice(files)
        path = file.relative_to(root).as_posix()
        name = chance.choice(re.findall(r"def (\w+)", file.read_text(errors="replace")) or ["main"])
        typed = [("complete", f"@{file.stem[:4]}"), ("complete", f"@{path}#"), ("complete", f"@#{name[:5]}")]
        asked = [("preview", f"@{path}"), ("preview", f"@{path}#{name}"), ("expand", f"@#{name}")]
        question = "expand", f"how does {name.replace('_', ' ')} work? @codebase"
        yield from chance.choices([*typed, *asked, question], weights=[20, 10, 10, 25, 25, 8, 2])


def megabytes_over_time(root, url, pid, count):
    address = httpx2.URL(url)
    with httpx2.Client(timeout=120) as http:
        (workspace,) = http.get(address.copy_with(path="/api/workspaces")).json()
        for done, (route, text) in zip(range(1, count + 1), calls(root), strict=False):
            body = {"text": text, "cursor": len(text)} if route == "complete" else {"text": text}
            http.post(address.copy_with(path=f"/api/{workspace}/{route}"), json=body).raise_for_status()
            if done % (count // SAMPLES) == 0:
                yield int(command("ps", "-o", "rss=", "-p", str(pid))()) / 1024


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--calls", type=int, default=10_000)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Report() as report:
        env = os.environ | {"XDG_DATA_HOME": folder, "XDG_CACHE_HOME": folder}
        words = BIN / "atref", "web", "--no-open", "--root", given.folder
        with subprocess.Popen(words, env=env, stdout=subprocess.PIPE, text=True) as server:
            try:
                sizes = list(
                    megabytes_over_time(given.folder, server.stdout.readline().strip(), server.pid, given.calls)
                )
            finally:
                server.terminate()
        detail = "MB at each tenth: " + " ".join(f"{size:.0f}" for size in sizes)
        report.at_most("memory at the end, × halfway", sizes[-1] / sizes[SAMPLES // 2 - 1], 1.05, detail)
