"""The rules in the user's settings that hide files and folders, by name or by path."""

import fnmatch
import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from atref._files import patterns
from atref._files.gate import Gate
from atref._settings.values import FileRule, Settings

# A sound regex takes a few millionths of a second on a name, and one that backtracks can take years.
_SECONDS_A_NAME = 0.0002
# For a regex's second tries, all together, so that a busy machine does not change what a sound one hides.
_SPARE_SECONDS = 0.5


class UserRules:
    def __init__(self, gate: Gate, settings: Settings) -> None:
        self._gate = gate
        given = settings.ignore_files + settings.extend_ignore_files
        rules = [replace(rule, pattern=patterns.composed(rule.pattern)) for rule in given]
        self._is_ascii = all(rule.pattern.isascii() for rule in rules)
        globs = [rule for rule in rules if not rule.regex]
        self._names = _NameRules([rule for rule in globs if not _has_a_slash(rule)])
        self._paths = [_PathRule(rule) for rule in globs if _has_a_slash(rule)]
        self._regexes = [_regex_rule(rule) for rule in rules if rule.regex]
        self._needs_paths = bool(self._paths) or any(rule.sees_paths for rule in self._regexes)

    def hidden(self, folder: str, files: list[str], folders: list[str]) -> set[str]:
        """Those to hide among the names in a folder, which is given by its real path."""
        target = self._gate.place(folder)[1] if self._needs_paths else "."
        prefix = "" if target == "." else target + "/"
        if self._is_ascii:
            return self._matching(folder, prefix, files, folders)
        typed = patterns.composed
        found = self._matching(typed(folder), typed(prefix), list(map(typed, files)), list(map(typed, folders)))
        return {name for name in files + folders if typed(name) in found}

    def _matching(self, folder: str, prefix: str, files: list[str], folders: list[str]) -> set[str]:
        found = set(self._names.matching(files + folders))
        for path_rule in self._paths:
            found.update(path_rule.matching(folder, prefix, files, folders))
        for regex_rule in self._regexes:
            found.update(regex_rule.matching(prefix, files, folders))
        return found


def _has_a_slash(rule: FileRule) -> bool:
    return "/" in rule.pattern or "\\" in rule.pattern


def _with_plain_brackets(pattern: str) -> str:
    """`[id].tsx` is a common name."""
    return pattern.replace("[", "[[]")


class _NameRules:
    """Most have no wildcard, and are looked up all at once. `fnmatch` writes regexes that never backtrack far."""

    def __init__(self, rules: Sequence[FileRule]) -> None:
        wild = [rule for rule in rules if "*" in rule.pattern or "?" in rule.pattern]
        plain = set(rules).difference(wild)
        self._exact = {rule.pattern for rule in plain if rule.case_sensitive}
        self._any_case = {rule.pattern.lower() for rule in plain if not rule.case_sensitive}
        self._wild = [
            re.compile(fnmatch.translate(_with_plain_brackets(rule.pattern)), 0 if rule.case_sensitive else re.I)
            for rule in wild
        ]

    def matching(self, names: list[str]) -> Iterator[str]:
        yield from self._exact.intersection(names)
        if not self._any_case.isdisjoint(map(str.lower, names)):
            yield from (name for name in names if name.lower() in self._any_case)
        for compiled in self._wild:
            yield from filter(compiled.match, names)


class _PathRule:
    """As in .gitignore, a slash at the end asks for a folder, and any other ties the pattern to the top of a root."""

    def __init__(self, rule: FileRule) -> None:
        self._fold: Callable[[str], str] = str if rule.case_sensitive else str.lower
        written = os.path.expanduser(rule.pattern)
        self._may_be_absolute = os.path.isabs(written)
        pattern = self._fold(_with_plain_brackets(written.replace("\\", "/")))
        self._folders_only = pattern.endswith("/")
        self._segments = patterns.segments(pattern if "/" in pattern.rstrip("/") else f"**/{pattern}")

    def matching(self, folder: str, prefix: str, files: list[str], folders: list[str]) -> Iterator[str]:
        finals = self._finals(prefix)
        if self._may_be_absolute:
            finals |= self._finals(folder.replace(os.sep, "/"))
        names = folders if self._folders_only else files + folders
        for final in finals:
            yield from (name for name in names if patterns.matches(final, self._fold(name)))

    def _finals(self, path: str) -> set[str]:
        rests = frozenset([self._segments] if self._segments else [])
        for name in filter(None, self._fold(path).split("/")):
            rests = patterns.enter_all(rests, name)
        return set(filter(None, map(patterns.final, rests)))


class _RegexRule:
    """It sees files' names. One with a slash sees paths too, where a folder's ends in a slash."""

    def __init__(self, rule: FileRule) -> None:
        import regex

        # `[^/]` asks for no slash.
        self.sees_paths = "/" in re.sub(r"\[\^[^]]*\]", "", rule.pattern)
        self._compiled = regex.compile(rule.pattern, 0 if rule.case_sensitive else regex.IGNORECASE)
        self._spare_seconds = _SPARE_SECONDS

    def matching(self, prefix: str, files: list[str], folders: list[str]) -> Iterator[str]:
        yield from filter(self._matches, files)
        if self.sees_paths:
            yield from (name for name in files if self._matches(prefix + name))
            yield from (name for name in folders if self._matches(f"{prefix}{name}/"))

    def _matches(self, text: str) -> bool:
        """A regex backtracks without end where it cannot match, so to run out of time counts as that."""
        found = self._search(text, _SECONDS_A_NAME)
        if found is None and (spare := self._spare_seconds) > 0:
            started = time.thread_time()
            found = self._search(text, spare)
            self._spare_seconds -= time.thread_time() - started
        return bool(found)

    def _search(self, text: str, seconds: float) -> bool | None:
        try:
            return self._compiled.search(text, concurrent=False, timeout=seconds) is not None
        except TimeoutError:
            return None


# Each walk would otherwise give a slow regex its spare time anew.
_regex_rule = lru_cache(maxsize=256)(_RegexRule)
