"""What a walk needs to know of a repository: where its rules are, how it compares names, and what it tracks.

Git is asked, and as seldom as can be. Where it is missing or will not answer, nothing counts as tracked, and the rules
in the usual places still apply.
"""

import os
import zlib
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from atref._errors import Refusal
from atref._files.git import NO_REPOSITORY, Git, Setting, tracked_in_copy
from atref._files.patterns import composed
from atref._files.repositories import git_folders, is_repository, named_path
from atref._files.storage import Storage, exists, is_on_disk, linked_bytes, stamp_at
from atref._lazy import cached_property

# An index of about four million paths.
_MAX_INDEX_BYTES = 512 << 20
# Far more repositories than one project has. A server that goes through more starts afresh.
_MAX_REMEMBERED = 1_000
# A configuration could name any number of files, and the picker reads each one every few seconds.
_MAX_WATCHED = 100


class _Configuration(NamedTuple):
    """What git's settings mean for a walk. It holds while each of the `watched` files has the same checksum."""

    excludes_file: str | None
    folds_case: bool
    composes: bool
    watched: dict[str, int]


# By the top of the repository and the environment. It spares a preview from starting git at each keystroke.
_remembered: dict[tuple[str, ...], _Configuration] = {}


class Checkout:
    """A repository, a worktree or a submodule, as it was when first asked. What it tracks is asked only if needed."""

    def __init__(self, files: Storage, top: str) -> None:
        self.top = top
        self._files = files
        self._git_folder, self._common_folder = git_folders(top, files)
        configuration = self._configuration()
        self.folds_case, self.composes = configuration.folds_case, configuration.composes
        excludes = [path for path in (configuration.excludes_file, self._shared("info", "exclude")) if path]
        contents = {path: linked_bytes(files, path) for path in excludes}
        # Each file's real path and content, weakest first.
        self.excludes = [(files.real_path(path), contents[path]) for path in excludes]
        # The checksums of the files whose change may change the rules.
        self.watched = configuration.watched | {path: zlib.crc32(data) for path, data in contents.items()}
        self.index_path = self._own("index")
        # Taken before the index is read, so that a change in between leaves it out of date.
        self.index_stamp = stamp_at(files, self.index_path)

    def tracked(self, folder: str, names: Iterable[str]) -> frozenset[str]:
        """Those of a folder's names that are tracked, or are folders with something tracked in them."""
        paths, prefix = self.paths, self._prefix(folder)
        start, end = self._span(prefix)
        found = []
        for name in names if start < end else ():
            path = prefix + self._key(name)
            at, below = bisect_left(paths, path, start, end), bisect_left(paths, path + b"/", start, end)
            if (at < end and paths[at] == path) or (below < end and paths[below].startswith(path + b"/")):
                found.append(name)
        return frozenset(found)

    def checksum(self, folder: str) -> int:
        """Of all that is tracked under a folder."""
        start, end = self._span(self._prefix(folder))
        return zlib.crc32(b"\0".join(self.paths[start:end]))

    @cached_property
    def paths(self) -> list[bytes]:
        """All that is tracked, sorted."""
        try:
            paths = self._ask_what_is_tracked()
        except (Refusal, OSError):
            # Git may answer next time, so nobody must take this for what the index holds.
            self.index_stamp = None
            return []
        return sorted(map(bytes.lower, paths)) if self.folds_case else paths

    def _ask_what_is_tracked(self) -> list[bytes]:
        index = self._files.stat(self._files.real_path(self.index_path))
        if index is None or index.kind != "file" or index.size > _MAX_INDEX_BYTES:
            return []
        if is_on_disk(self.top):
            return Git(self.top).tracked(_MAX_INDEX_BYTES)
        with self._files.open(self.index_path) as file:
            return tracked_in_copy(file, _MAX_INDEX_BYTES)

    def _configuration(self) -> _Configuration:
        if not is_on_disk(self.top):
            return _Configuration(None, self._storage_folds_case(), False, {})
        variables = (name for name in os.environ if name.startswith("GIT_") or name in ("HOME", "XDG_CONFIG_HOME"))
        key = self.top, *(f"{name}={os.environ.get(name)}" for name in variables)
        known = _remembered.get(key)
        # Read before git is asked, so that a change in between leaves the answer out of date.
        watched = self._checksums([*self._usual_files(), *(known.watched if known else ())])
        if known and known.watched == watched:
            return known
        try:
            configuration = self._ask_for_configuration(watched)
        except Refusal:
            return self._users_configuration(watched)
        if len(_remembered) >= _MAX_REMEMBERED:
            _remembered.clear()
        _remembered[key] = configuration
        return configuration

    def _ask_for_configuration(self, watched: dict[str, int]) -> _Configuration:
        git = Git(self.top, environment={} if is_repository(self.top, self._files) else NO_REPOSITORY)
        values = {setting.key: setting.value for setting in git.settings}
        named = list(dict.fromkeys(filter(None, self._files_named_by(git.settings))))[:_MAX_WATCHED]
        folds_case = _is_true(values["core.ignorecase"]) if "core.ignorecase" in values else self._storage_folds_case()
        return _Configuration(
            self._excludes_file(git),
            folds_case,
            _is_true(values.get("core.precomposeunicode", "")),
            self._checksums(named) | watched,
        )

    def _users_configuration(self, watched: dict[str, int]) -> _Configuration:
        """For a repository whose own cannot be read. What the user hides everywhere must stay hidden."""
        excludes_file: str | None = os.path.expanduser(_personal_file("ignore"))
        with suppress(Refusal):
            excludes_file = self._excludes_file(Git(self.top, environment=NO_REPOSITORY))
        return _Configuration(excludes_file, self._storage_folds_case(), False, watched)

    def _excludes_file(self, git: Git) -> str | None:
        usual = _personal_file("ignore")
        # On Windows, only git knows where its home is.
        if usual.startswith("~") or any(setting.key == "core.excludesfile" for setting in git.settings):
            [path] = git.names("config", "-z", "--type=path", f"--default={usual}", "--get", "core.excludesfile")
            return named_path(path, self.top)
        return usual

    def _usual_files(self) -> list[str]:
        """Git does not name a file of settings that is empty or is not there yet."""
        return [
            os.environ.get("GIT_CONFIG_SYSTEM", "/etc/gitconfig"),
            os.environ.get("GIT_CONFIG_GLOBAL", os.path.expanduser("~/.gitconfig")),
            os.path.expanduser(_personal_file("config")),
            os.path.join(self.top, ".git"),
            self._shared("config"),
            self._own("commondir"),
            self._own("config.worktree"),
        ]

    def _files_named_by(self, settings: list[Setting]) -> Iterator[str | None]:
        for file, key, value in settings:
            origin, path = named_path(file, self.top), value.removeprefix(":(optional)")
            yield origin
            if key == "core.excludesfile":
                yield named_path(path, self.top)
            elif key.startswith(("include.", "includeif.")):
                yield named_path(path, os.path.dirname(origin) if origin else self.top)
            if key.startswith("includeif.onbranch:"):
                yield from (self._own("HEAD"), self._own("reftable", "tables.list"))

    def _storage_folds_case(self) -> bool:
        """What `git init` would find, for when git does not say."""
        return exists(self._files, os.path.join(self.top, ".GIT"))

    def _checksums(self, paths: Iterable[str]) -> dict[str, int]:
        return {path: zlib.crc32(linked_bytes(self._files, path)) for path in dict.fromkeys(paths)}

    def _own(self, *names: str) -> str:
        return os.path.join(self._git_folder, *names)

    def _shared(self, *names: str) -> str:
        return os.path.join(self._common_folder, *names)

    def _span(self, prefix: bytes) -> tuple[int, int]:
        if not prefix:
            return 0, len(self.paths)
        # `0` is the byte after the slash.
        return bisect_left(self.paths, prefix), bisect_left(self.paths, prefix[:-1] + b"0")

    def _prefix(self, folder: str) -> bytes:
        below = folder[len(self.top) :].strip(os.sep).replace(os.sep, "/")
        return self._key(below + "/") if below else b""

    def _key(self, name: str) -> bytes:
        key = os.fsencode(composed(name) if self.composes else name)
        return key.lower() if self.folds_case else key


def _personal_file(name: str) -> str:
    folder = os.environ.get("XDG_CONFIG_HOME") or os.environ.get("HOME", "~") + "/.config"
    return f"{folder}/git/{name}"


def _is_true(value: str) -> bool:
    return value.lower() not in ("", "false", "no", "off", "0")
