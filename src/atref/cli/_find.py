"""`atref find`."""

import argparse
import sys
import time

from atref import Workspace
from atref._text import slashed
from atref._wording import localise, phrase
from atref.cli import _options

_PROGRESS_AFTER_S = 0.5
_PROGRESS_EVERY_S = 0.02


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("query", nargs="?", default="", metavar="QUERY", help="part of a name, dir/name, or dir/")
    _options.add_roots(parser)
    add("--limit", type=_options.amount, default=50, metavar="N", help="the most paths to print (default: 50)")
    add("--active-first", action="store_true", help="let files that are changed or were edited lately win ties")
    add("--format", choices=["text", "json"], default="text", help="one path a line, or the full result")


def run(arguments: argparse.Namespace) -> int:
    with _options.workspace(arguments) as workspace:
        if sys.stderr.isatty():
            _show_progress(workspace)
        found = workspace.find(arguments.query, limit=arguments.limit, active_first=arguments.active_first)
        if arguments.format == "json":
            import json
            from dataclasses import asdict

            print(json.dumps({"schema": 1, **asdict(found)}, ensure_ascii=False))
        else:
            sys.stdout.writelines(slashed(match.path, match.kind) + "\n" for match in found.matches)
        sys.stdout.flush()
        if found.truncated:
            print(localise(phrase("index_capped", count=found.indexed), workspace.settings.lang), file=sys.stderr)
    return 0


def _show_progress(workspace: Workspace) -> None:
    began, shown = time.monotonic(), ""
    while (found := workspace.find("", limit=1, wait=False)).building:
        if time.monotonic() - began > _PROGRESS_AFTER_S:
            shown = localise(phrase("indexing", count=found.indexed), workspace.settings.lang)
            print("\r" + shown, end="", file=sys.stderr, flush=True)
        time.sleep(_PROGRESS_EVERY_S * (5 if shown else 1))
    if shown:
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)
