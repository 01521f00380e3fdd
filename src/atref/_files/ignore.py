"""Git's ignore rules, carried down a walk one folder at a time."""

import os
import re
import zlib
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from atref._files import patterns
from atref._files.storage import Files, exists
from atref._text import decode, split_lines

IGNORE_FILE = ".gitignore"
_MAX_RULE_BYTES = 1 << 20


class Rule(NamedTuple):
    """The matching rule with the highest `order` decides: a later line, or a deeper file."""

    order: int
    rest: patterns.Segments
    negated: bool
    folders_only: bool


class _Names:
    """Rules that can end in the current folder. Few names match any, so they are sifted in bulk first."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = rules
        finals = {rule.rest[-1] for rule in rules}
        self._literals = {final for final in finals if patterns.is_literal(final)}
        self._endings = tuple(final[1:] for final in finals if final[0] == "*" and patterns.is_literal(final[1:]))
        self._others = sorted(finals - self._literals - {"*" + ending for ending in self._endings})

    def suspects(self, names: list[str]) -> set[str]:
        found = self._literals.intersection(names)
        if endings := self._endings:
            found.update([name for name in names if name.endswith(endings)])
        if self._others:
            found.update(filter(patterns.compiled(*self._others).match, names))
        return found

    def deciding(self, name: str, is_folder: bool) -> Iterator[Rule]:
        for rule in reversed(self._rules):
            if (is_folder or not rule.folders_only) and patterns.matches(rule.rest[-1], name):
                yield rule
                return


_names = lru_cache(maxsize=256)(_Names)


class RuleFile(NamedTuple):
    path: str
    checksum: int


class Rules(NamedTuple):
    """The rules in force in one folder. `floating` ones match at any depth; `anchored` ones change on the way down.

    With no `files`, neither a repository nor an ignore file has spoken for this folder.
    """

    floating: tuple[_Names, ...] = ()
    anchored: tuple[Rule, ...] = ()
    size: int = 0
    files: tuple[RuleFile, ...] = ()

    def entering(self, folder: str) -> "Rules":
        if not self.anchored:
            return self
        inner = (rule._replace(rest=rest) for rule in self.anchored for rest in patterns.enter(rule.rest, folder))
        return self._replace(anchored=tuple(dict.fromkeys(inner)))

    def with_file(self, files: Files, path: str) -> "Rules":
        data = rule_bytes(files, path)
        rules = list(_parse(decode(data).text, self.size)) if data else []
        floating = tuple(rule for rule in rules if patterns.is_floating(rule.rest))
        return Rules(
            (*self.floating, _Names(floating)) if floating else self.floating,
            (*self.anchored, *sorted(set(rules).difference(floating))),
            self.size + len(rules),
            (*self.files, RuleFile(path, zlib.crc32(data))),
        )

    def ignored(self, files: list[str], folders: list[str]) -> set[str]:
        if not self.size:
            return set()
        here = tuple(rule for rule in self.anchored if patterns.final(rule.rest))
        sets = (*self.floating, _names(here)) if here else self.floating
        names = files + folders
        suspects = set().union(*(rules.suspects(names) for rules in sets))
        found = set()
        for name in suspects:
            deciding = [rule for rules in sets for rule in rules.deciding(name, name in folders)]
            if deciding and not max(deciding).negated:
                found.add(name)
        return found


def repository_files(files: Files, top: str) -> list[str]:
    """The files of rules that apply to a whole repository, weakest first."""
    config_home = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    git_folder = os.path.join(top, ".git")
    if pointer := re.match(r"gitdir: (.+)", _read(files, git_folder)):
        git_folder = os.path.join(top, pointer[1].strip())
        git_folder = os.path.join(git_folder, _read(files, os.path.join(git_folder, "commondir")).strip())
    personal = os.path.join(config_home, "git", "ignore")
    for config in (os.path.join(config_home, "git", "config"), os.path.expanduser("~/.gitconfig")):
        settings = _read(files, files.real_path(config))
        if named := re.search(r'(?im)^\s*excludesfile\s*=\s*"?([^"\r\n#;]+)', settings):
            personal = os.path.expanduser(named[1].strip())
    return [files.real_path(personal), files.real_path(os.path.join(git_folder, "info", "exclude"))]


def repository_top(files: Files, folder: str) -> str | None:
    while not exists(files, os.path.join(folder, ".git")):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return folder


def _parse(text: str, first_order: int) -> Iterator[Rule]:
    for line in split_lines(text):
        trimmed = line.rstrip(" ")
        line = trimmed + " " if trimmed.endswith("\\") and trimmed != line else trimmed
        pattern = line.removeprefix("!").removesuffix("/")
        rest = patterns.segments(pattern if "/" in pattern else f"**/{pattern}")
        # Git matches nothing with a `.` segment, so `./build` is a rule without effect.
        if pattern and rest and not line.startswith("#") and "." not in pattern.split("/"):
            yield Rule(first_order, rest, line.startswith("!"), line.endswith("/"))
            first_order += 1


def rule_bytes(files: Files, path: str) -> bytes:
    try:
        with files.open(path) as file:
            return file.read(_MAX_RULE_BYTES)
    except (OSError, ValueError):
        return b""


def _read(files: Files, path: str) -> str:
    """For git's own pointers and settings, which hold paths."""
    return os.fsdecode(rule_bytes(files, path))
