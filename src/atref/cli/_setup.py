"""`atref setup`."""

import argparse
import difflib
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from atref import Settings, UsageError
from atref._text import harmless, visible
from atref._wording import localise, needs, phrase
from atref.cli import _options
from atref.integrations._hosts import settings_file
from atref.integrations._hosts.entries import Unmergeable
from atref.integrations._hosts.folders import user_folder
from atref.integrations._hosts.places import PLACES, Place

_DECLINED = 1
_UNUSABLE = ValueError, OSError, RecursionError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("host", nargs="?", choices=list(PLACES), help="the agent; without one, those found here are listed")
    add("--project", action="store_true", help="for this repository or folder only (default: for the user)")
    add("--remove", action="store_true", help="take atref's entry out again")
    add("--yes", action="store_true", help="make the change without asking")


def run(arguments: argparse.Namespace) -> int:
    if arguments.host is None:
        if arguments.project or arguments.remove or arguments.yes:
            raise UsageError(_shown(phrase("setup_which", hosts=", ".join(PLACES))))
        print(*_survey(), sep="\n")
        return 0
    place = PLACES[arguments.host]
    files = _files(place)
    if arguments.project and not place.project_file:
        raise UsageError(_shown(phrase("setup_no_project", host=arguments.host)))
    if place.extra and not arguments.remove:
        with needs(place.extra):
            import_module(place.extra)
    file = files[-1] if arguments.project else files[0]
    try:
        if not _change(place, file, arguments):
            return _DECLINED
    except UsageError:
        raise
    except _UNUSABLE as error:
        if not arguments.remove:
            print(_shown(phrase("paste_into", place=file)), file=sys.stderr)
            print(place.entry.snippet(()), end="", flush=True)
        raise UsageError(_shown(phrase("setup_untouched", file=file, cause=_cause(error)))) from None
    for other in files:
        with suppress(*_UNUSABLE):
            if other != file and place.entry.is_in(settings_file.read(other)):
                _tell(["setup_elsewhere"], other)
    return 0


def _change(place: Place, file: Path, arguments: argparse.Namespace) -> bool:
    """False if the user says no."""
    before = settings_file.read(file)
    after = place.entry.removed_from(before) if arguments.remove else place.entry.added_to(before)
    if after == before:
        _tell(["setup_absent"] if arguments.remove else ["setup_present", place.advice], file)
        return True
    settings_file.check_writable(file)
    # Such a file held nothing but the entry. A link is the user's own doing, and stays.
    is_spent = after == place.entry.removed_from(place.entry.snippet(())) and not file.is_symlink()
    print(*_difference(file, before, "" if is_spent else after), sep="\n", flush=True)
    if not (arguments.yes or _agrees()):
        _tell(["setup_declined"], file)
        return False
    if is_spent:
        settings_file.delete(file, before)
        _tell(["setup_removed"], file)
    else:
        settings_file.replace(file, before, after)
        _tell(["setup_removed", place.parting] if arguments.remove else ["setup_written", place.advice], file)
    return True


def _difference(file: Path, before: str, after: str) -> Iterator[str]:
    """With no lines around the change, which in these files may hold keys."""
    name = visible(os.path.realpath(file))
    for line in difflib.unified_diff(before.splitlines(), after.splitlines(), name, name, n=0, lineterm=""):
        yield harmless(line)


def _agrees() -> bool:
    if not (sys.stdin and sys.stdin.isatty()):
        raise UsageError(_shown(phrase("setup_needs_yes")))
    print(_shown(phrase("setup_ask")), end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes", "是")


def _survey() -> list[str]:
    found = {
        host: place
        for host, place in PLACES.items()
        if shutil.which(place.program) or user_folder(place.agent).exists() or any(map(Path.exists, _files(place)))
    }
    if not found:
        return [_shown(phrase("setup_none_found", hosts=", ".join(PLACES)))]
    width = max(map(len, found))
    return [f"{host:{width}}  {_shown(state)}" for host, place in found.items() for state in _states(host, place)]


def _states(host: str, place: Place) -> list[str]:
    states: list[str] = []
    for file in _files(place):
        try:
            text = settings_file.read(file)
            if place.entry.is_in(text):
                is_current = place.entry.added_to(text) == text
                states.append(phrase("setup_is_current" if is_current else "setup_is_stale", file=file))
        except _UNUSABLE as error:
            states.append(phrase("setup_is_unknown", file=file, cause=_cause(error)))
    return states or [phrase("setup_is_not", host=host)]


def _files(place: Place) -> list[Path]:
    """The user's, then the project's."""
    project = [Path(_options.roots(None)[-1], place.project_file)] if place.project_file else []
    return list(dict.fromkeys([place.user_file, *project]))


def _cause(error: Exception) -> str:
    if isinstance(error, Unmergeable):
        return error.message
    return (error.strerror or str(error)) if isinstance(error, OSError) else phrase("setup_unparsable", cause=error)


def _tell(keys: list[str | None], file: Path) -> None:
    for key in filter(None, keys):
        print(_shown(phrase(key, file=file)))


def _shown(message: str) -> str:
    return visible(localise(message, Settings.load().lang))
