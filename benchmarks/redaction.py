"""What redaction adds to a prompt's time, and all that it would redact in some folders, to be read for false alarms.

usage: scripts/bench redaction FOLDER...      The first is a Python project, and is also timed.
"""

import argparse
import random
import tempfile
import uuid
from collections import Counter
from pathlib import Path

from measure import BIN, Report, command, side_by_side

from atref._secrets.finding import secrets_in

LOG_BYTES = 100 << 20


def compare(report, name, prompt, root, rounds):
    words = BIN / "atref", "expand", prompt, "--no-focus"
    ours, plain = side_by_side(command(*words, cwd=root), command(*words, "--no-redact", cwd=root), rounds=rounds)
    report.at_most(f"{name}, × --no-redact", ours / plain, 1.1, f"{ours:.2f} s, {plain:.2f} s")


def write_log(path, with_ids):
    chance = random.Random(0)
    with path.open("w", encoding="utf-8") as file:
        while file.tell() < LOG_BYTES:
            for number in range(1000):
                request = uuid.UUID(int=chance.getrandbits(128)) if with_ids else chance.randrange(10**6)
                level = "INFO" if number else "ERROR"
                file.write(f"2026-03-01 10:00:{number % 60:02} {level} request {request} took {number} ms\n")


def findings(folder):
    files = size = 0
    found = Counter()
    for path in folder.rglob("*"):
        if path.is_file() and not {".git", "site-packages"} & set(path.relative_to(folder).parts):
            data = path.read_bytes()
            if b"\0" not in data[:4096]:
                files, size, text = files + 1, size + len(data), data.decode(errors="replace")
                name = path.relative_to(folder).as_posix()
                found.update((one.kind, name) for one in secrets_in(text, name) if one.is_new)
    print(f"     {folder.name}: {found.total()} in {files:,} files of {size / 2**20:.0f} MB")
    for (kind, path), count in found.items():
        print(f"       {count} {kind} in {path}")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("folders", type=Path, nargs="+")
    folders = parser.parse_args().folders
    with Report() as report, tempfile.TemporaryDirectory() as scratch:
        compare(report, "a glob that fills the budget", "@**/*.py", folders[0], rounds=15)
        for name, with_ids in (("a search of a 100 MB log", False), ("the same with a UUID on each line", True)):
            write_log(Path(scratch, "app.log"), with_ids)
            compare(report, name, "@app.log#/ERROR/", scratch, rounds=5)
        for folder in folders:
            findings(folder)


if __name__ == "__main__":
    main()
