"""The one walker, behind globs, listings, bare names and the picker. It opens ignore files only, and enters no link."""

import os
import re
from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

from atref._errors import Refusal
from atref._files import deny, skip
from atref._files.gate import Gate
from atref._files.ignore import IGNORE_FILE, Rules, repository_files, repository_top
from atref._files.storage import Files, exists
from atref._limits import Steps
from atref._settings.values import Settings


class Folder(NamedTuple):
    """One folder's names, unsorted. `links` lead to folders; `barred` names did not pass the gate."""

    path: str
    files: list[str]
    folders: list[str]
    links: list[str]
    barred: list[str]
    # Whatever is neither a plain file nor a plain folder, wherever it ended up.
    others: list[str]
    rules: Rules
    error: OSError | None = None

    @property
    def prefix(self) -> str:
        """What a name is added to, to give its path."""
        return self.path if self.path.endswith(os.sep) else self.path + os.sep

    @property
    def steps(self) -> int:
        """What listing it counts as."""
        return Steps.WALKED_FOLDER + Steps.WALKED_NAME * (len(self.files) + len(self.folders))

    def parts_below(self, top: str) -> list[str]:
        return list(filter(None, self.path[len(top) :].split(os.sep)))


class Walker:
    """With `filtered` off, ignore rules and skip lists are off too. The gate never is."""

    def __init__(self, gate: Gate, settings: Settings, filtered: bool = True) -> None:
        self.gate = gate
        self._settings = settings
        self._filtered = filtered
        built_in = settings.ignore_dirs is None
        self._skipped = (skip.ALWAYS if built_in else frozenset(settings.ignore_dirs or ())).union(
            settings.extend_ignore_dirs
        )
        self._skipped_uncurated = self._skipped | skip.UNLESS_CURATED if built_in else self._skipped
        self.hidden = file_filter(settings)

    def unfiltered(self) -> "Walker":
        return Walker(self.gate, self._settings, filtered=False)

    def walk(self, top: str, wanted: Callable[[Folder, str], bool] = lambda *_: True) -> Iterator[Folder]:
        """Shallow folders first, each level in name order. An ignored `top` yields nothing."""
        rules = self.inherited(top)
        queue = deque([(top, rules)] if rules is not None else [])
        while queue:
            folder = self.scan(*queue.popleft())
            yield folder
            for name in sorted(folder.folders):
                if wanted(folder, name):
                    queue.append((folder.prefix + name, folder.rules.entering(name)))

    def inherited(self, path: str) -> Rules | None:
        """The rules that reach a folder from above, or None if it is ignored. A root never is."""
        root = max((root for root in self.gate.roots if _holds(root, path)), key=len, default=path)
        rules, here = Rules(), repository_top(self.gate.files, root) or root
        for name in filter(None, path[len(here) :].split(os.sep)) if self._filtered else ():
            present = [mark for mark in (".git", IGNORE_FILE) if exists(self.gate.files, os.path.join(here, mark))]
            rules = _own_rules(self.gate.files, here, rules, present)
            if _holds(root, here) and self._left_out(rules, [], [name]):
                return None
            rules, here = rules.entering(name), os.path.join(here, name)
        return rules

    def scan(self, path: str, rules: Rules) -> Folder:
        try:
            files, folders, others = self.gate.files.list(path)
        except OSError as error:
            return Folder(path, [], [], [], [], [], rules, error)
        left_out: set[str] = set()
        if self._filtered:
            rules = _own_rules(self.gate.files, path, rules, files + folders)
            left_out = self._left_out(rules, files + others, folders)
        barred = [
            name
            for name in deny.denied_files(path.rpartition(os.sep)[2], files)
            if name not in left_out and not self.gate.allows(os.path.join(path, name))
        ]
        left_out.update(barred, filter(deny.denied_folder, folders))
        if left_out:
            files, folders = ([name for name in names if name not in left_out] for names in (files, folders))
        folder = Folder(path, files, folders, [], barred, others, rules)
        for name in others:
            if name not in left_out:
                self._sort_link(folder, name)
        return folder

    def _left_out(self, rules: Rules, files: list[str], folders: list[str]) -> set[str]:
        skipped = self._skipped if rules.files else self._skipped_uncurated
        return rules.ignored(files, folders).union(skipped.intersection(folders), self.hidden(files))

    def _sort_link(self, folder: Folder, name: str) -> None:
        try:
            if entry := self.gate.admit(os.path.join(folder.path, name)):
                (folder.links if entry.is_folder else folder.files).append(name)
        except Refusal:
            folder.barred.append(name)


def _own_rules(files: Files, path: str, rules: Rules, names: list[str]) -> Rules:
    if ".git" in names:
        # A nested repository answers to its own rules alone.
        rules = Rules()
        for file in repository_files(files, path):
            rules = rules.with_file(files, file)
    return rules.with_file(files, os.path.join(path, IGNORE_FILE)) if IGNORE_FILE in names else rules


def file_filter(settings: Settings) -> Callable[[list[str]], list[str]]:
    rules = settings.ignore_files + settings.extend_ignore_files
    exact = {rule.pattern for rule in rules if not rule.regex and rule.case_sensitive}
    any_case = {rule.pattern.lower() for rule in rules if not rule.regex and not rule.case_sensitive}
    regexes = [re.compile(rule.pattern, 0 if rule.case_sensitive else re.IGNORECASE) for rule in rules if rule.regex]

    def hidden(names: list[str]) -> list[str]:
        found = list(exact.intersection(names))
        if not any_case.isdisjoint(map(str.lower, names)):
            found += [name for name in names if name.lower() in any_case]
        for regex in regexes:
            found += filter(regex.search, names)
        return found

    return hidden


def _holds(folder: str, path: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))
