"""Whether the ignore rules hide one path, for a file that was reached by its name and not by a walk."""

import os
import unicodedata
from typing import NamedTuple

from atref._errors import Refusal
from atref._files.gate import unreadable
from atref._files.ignore import AGENT_IGNORE_FILES, Rules
from atref._files.walk import Walker
from atref._wording import phrase


class _Verdict(NamedTuple):
    """What hides a path or a folder above it. `agent_file` is the name of a coding agent's ignore file."""

    is_ignored: bool = False
    agent_file: str = ""


class Ignored:
    """Serves one call, in which it reads each folder's rules once. Paths are real. A root is never hidden."""

    def __init__(self, walker: Walker) -> None:
        self._walker = walker
        self._gate = walker.gate
        self._folders: dict[str, tuple[Rules, _Verdict]] = {}
        self._names: dict[str, frozenset[str]] = {}

    def remark(self, path: str, is_folder: bool) -> str:
        """For the row of a source that the user reached all the same."""
        if not self._is_below_a_root(path):
            return ""
        verdict = self._judged(*os.path.split(path), is_folder)[1]
        if verdict.agent_file:
            return phrase("ignored_by", file=verdict.agent_file)
        return phrase("ignored") if verdict.is_ignored else ""

    def refusal_for_a_model(self, path: str, is_folder: bool) -> Refusal | None:
        if not self._is_below_a_root(path):
            return None
        folder, name = os.path.split(path)
        rules, above = self._inside(folder)
        if rules.failure:
            return unreadable(rules.failure)
        file = above.agent_file or _agent_file(rules, self._as_listed(folder, rules, name), is_folder)
        return Refusal("denied", phrase("hidden_from_models", file=file)) if file else None

    def may_be_offered(self, root: str, path: str, is_folder: bool) -> bool:
        """To a model, for a path as the picker gives it, which may have links in it."""
        real = self._gate.files.real_path(path if path.startswith(root + os.sep) else os.path.join(root, path))
        return self.refusal_for_a_model(real, is_folder) is None

    def _is_below_a_root(self, path: str) -> bool:
        return path not in self._gate.roots and self._gate.place(path)[0] is not None

    def _inside(self, folder: str) -> tuple[Rules, _Verdict]:
        """The rules for a folder's names, and the verdict on the folder itself."""
        unknown, here = [], folder
        while here not in self._folders and self._is_below_a_root(here):
            unknown.append(here)
            here = os.path.dirname(here)
        if here not in self._folders:
            self._folders[here] = self._walker.with_own(here, self._walker.inherited(here) or Rules()), _Verdict()
        for path in reversed(unknown):
            rules, verdict = self._judged(*os.path.split(path), is_folder=True)
            self._folders[path] = self._walker.with_own(path, rules), verdict
        return self._folders[folder]

    def _judged(self, folder: str, name: str, is_folder: bool) -> tuple[Rules, _Verdict]:
        """With the rules that go on below that name."""
        rules, above = self._inside(folder)
        name = self._as_listed(folder, rules, name)
        left_out, rules = self._walker.left_out(folder, rules, *_files_and_folders(name, is_folder))
        agent_file = above.agent_file or _agent_file(rules, name, is_folder)
        return rules.entering(name), _Verdict(above.is_ignored or bool(left_out), agent_file)

    def _as_listed(self, folder: str, rules: Rules, name: str) -> str:
        """Many disks open `SECRET.txt` for `secret.txt`, and another spelling must not get past an agent's rule."""
        if not any(file in AGENT_IGNORE_FILES for file, _ in rules.others):
            return name
        if folder not in self._names:
            try:
                self._names[folder] = frozenset().union(*self._gate.files.list(folder))
            except OSError:
                self._names[folder] = frozenset()
        listed = self._names[folder]
        return name if name in listed else next((one for one in sorted(listed) if _key(one) == _key(name)), name)


def _agent_file(rules: Rules, name: str, is_folder: bool) -> str:
    names = _files_and_folders(name, is_folder)
    return next((file for file, own in rules.others if file in AGENT_IGNORE_FILES and own.ignored(*names)), "")


def _files_and_folders(name: str, is_folder: bool) -> tuple[list[str], list[str]]:
    return ([], [name]) if is_folder else ([name], [])


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
