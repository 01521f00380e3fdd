"""Which files are being worked on: git says so where there is a repository, and elsewhere their times do."""

import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from atref._errors import Refusal
from atref._files.storage import is_on_disk
from atref._limits import Limits, Work
from atref._picker import bits
from atref._picker.offered import Offered
from atref._picker.tree import Snapshot

# Every keystroke ranks each of them.
_MAX_FILES = 100
# Work that is older than a month says little about today's.
_LATELY_S = 30 * 24 * 3600
_MAX_COMMITS = 200
# A commit counts half as much as one that is this many newer, so a file that keeps changing outranks a one-off.
_HALF_LIFE = 10
# More files than this in one commit or one moment were written by a tool: a checkout, an archive or a formatter.
_BULK = 50
# Files whose times are this close to the next were written in one moment.
_MOMENT_S = 2.0
# Each look reads the times of at most this many files: in a repository of its changes, and elsewhere of the shallowest.
_MAX_CHANGES, _MAX_SCANNED = 2_000, 100_000


class _Edit(NamedTuple):
    """Sorts as the list does, backwards. `weight` is a time if it is not committed, and otherwise counts commits."""

    is_uncommitted: bool
    weight: float
    root: str
    path: str


def edited_files(
    roots: Sequence[str], snapshots: Sequence[Snapshot], stopped: Callable[[], bool]
) -> tuple[tuple[str, str], ...]:
    """(root, path) pairs of indexed files: uncommitted edits, newest first, and then what recent commits changed."""
    edits: list[_Edit] = []
    for root, snapshot in zip(roots, snapshots, strict=True):
        if stopped():
            break
        if not is_on_disk(root):
            continue
        try:
            edits += _in_git(root, Offered(snapshot))
        except Refusal:
            # No git, no repository, or one that is too slow or is someone else's.
            edits += _on_disk(root, snapshot, stopped)
    edits.sort(reverse=True)
    return tuple(dict.fromkeys((edit.root, edit.path) for edit in edits))[:_MAX_FILES]


def _in_git(root: str, offered: Offered) -> list[_Edit]:
    from atref._files.git import Repository

    # A look is a fixed few commands, each with its own deadline, so nothing reads the work that they add up to.
    repository = Repository([root], Limits(), Work(0))
    below_top = os.path.relpath(root, repository.top).replace(os.sep, "/")
    prefix = "" if below_top == "." else below_top + "/"
    # Looking into a submodule would run git under a configuration that `Repository` has not seen.
    common = "-z", "--no-renames", "--ignore-submodules=all"
    only_root = "--", f":(literal){below_top}"

    status = repository.names("status", "--porcelain", "--untracked-files=all", *common, *only_root)
    # Each line is two letters, a space and a path. Tracked files come first.
    codes = {line[3:].removeprefix(prefix): line[:2] for line in status}
    times = list(_times(root, islice(filter(offered.has_file, codes), _MAX_CHANGES)))
    tracked = [(written, path) for written, path in times if codes[path] != "??"]
    untracked = _by_hand([(written, path) for written, path in times if codes[path] == "??"], _BULK)
    edits = [_Edit(True, written, root, path) for written, path in tracked + untracked]

    log: list[str] = []
    # A new repository has no commit to start from.
    with suppress(Refusal):
        # A first commit, like the oldest of a shallow clone, lists the whole tree.
        recent = "--min-parents=1", "--no-merges", f"-{_MAX_COMMITS}", f"--max-age={int(time.time() - _LATELY_S)}"
        layout = "--format=tformat:/", "--name-only", "--no-relative", "--no-follow", "--no-color"
        log = repository.names("log", *recent, *layout, *common, *only_root)
    committed = [_Edit(False, weight, root, path.removeprefix(prefix)) for path, weight in _weights(log).items()]
    committed.sort(reverse=True)
    return edits + list(islice((edit for edit in committed if offered.has_file(edit.path)), _MAX_FILES))


def _weights(log: list[str]) -> dict[str, float]:
    """`log` has a slash for each commit, newest first, and then its paths, with a newline before the first."""
    commits: list[list[str]] = []
    for field in log:
        if field == "/":
            commits.append([])
        elif commits:
            commits[-1].append(field.removeprefix("\n"))
    weights: dict[str, float] = defaultdict(float)
    for age, paths in enumerate(commits):
        if len(paths) > _BULK:
            continue
        for path in paths:
            weights[path] += 0.5 ** (age / _HALF_LIFE)
    return weights


def _on_disk(root: str, snapshot: Snapshot, stopped: Callable[[], bool]) -> list[_Edit]:
    times = list(_times(root, islice(_shallow_first(snapshot, stopped), _MAX_SCANNED)))
    # In a small tree, a moment that wrote most of it is how the tree arrived.
    edited = _by_hand(times, min(_BULK, len(times) // 2))
    return [_Edit(True, written, root, path) for written, path in edited]


def _by_hand(times: list[tuple[float, str]], most_at_once: int) -> list[tuple[float, str]]:
    """Those that were written lately, and not in one moment with many others."""
    since = time.time() - _LATELY_S
    moments: list[list[tuple[float, str]]] = []
    for written, path in sorted(one for one in times if one[0] > since):
        if not moments or written - moments[-1][-1][0] > _MOMENT_S:
            moments.append([])
        moments[-1].append((written, path))
    return [one for moment in moments if len(moment) <= most_at_once for one in moment]


def _shallow_first(snapshot: Snapshot, stopped: Callable[[], bool]) -> Iterator[str]:
    for depth in range(max((len(part.shard.levels) for part in snapshot.parts), default=0)):
        for part in snapshot.parts:
            if stopped():
                return
            files = bits.without(part.live, part.shard.folders)
            yield from part.paths(bits.equal_to(part.shard.planes.depth, depth, files))


def _times(root: str, paths: Iterable[str]) -> Iterator[tuple[float, str]]:
    prefix = os.path.join(root, "")
    for path in paths:
        with suppress(OSError):
            yield os.lstat(prefix + path).st_mtime, path
