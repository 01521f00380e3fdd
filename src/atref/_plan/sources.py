"""The sources of one prompt, each once: those that were mentioned, and their children as the plan comes to them."""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from copy import copy
from functools import partial
from itertools import count
from typing import NamedTuple

from atref._errors import Refusal
from atref._kinds.call import Call
from atref._kinds.kind import Found, Ref
from atref._kinds.load import Loaded
from atref._limits import CANCEL_POLL_S, Cancelled, Deadline, Steps, Work
from atref._plan.candidate import Candidate, PlanState, is_only_pointed_at
from atref._read.document import Document, unreadable_for
from atref._types import Tier
from atref._wording import phrase

# Enough for the links of one prompt to arrive together, and few enough not to flood one site.
_WORKERS = 10


class Mentioned(NamedTuple):
    """A source that the prompt names. It has no `loaded` if it is refused, pending, only pointed at, or loads last."""

    found: Found
    loaded: Loaded | None = None
    is_pending: bool = False


def load_mentioned(mentioned: Iterable[Found], call: Call, is_preview: bool) -> list[Mentioned]:
    """Each once, in order of first mention, without those that the policy leaves out. A preview fetches nothing."""
    distinct: dict[Ref, Found] = {}
    for found in mentioned:
        first = distinct.setdefault(found.ref, found)
        distinct[found.ref] = first._replace(unread_suffix=first.unread_suffix or found.unread_suffix)
    vetted = (found if _loads_last(found) else call.policy.vetted(found, "named") for found in distinct.values())
    kept = list(filter(None, vetted))

    wanted = [found for found in kept if not (found.refusal or is_only_pointed_at(found.ref, call.settings.mode))]
    local = [found for found in wanted if found.ref.kind.timing() == "first"]
    remote = [found for found in wanted if found.ref.kind.timing() == "remote"]
    call.read_ahead.of_vetted(local)
    loaded = _load_side_by_side(local, [] if is_preview else remote, call)
    pending = {found.ref for found in remote if is_preview}
    return [Mentioned(found, loaded.get(found.ref), found.ref in pending) for found in kept]


def load_further(remote: Sequence[Found], call: Call) -> list[Loaded]:
    """Pages that the mentioned ones lead to. The deadline of those is over, so these share a new one."""
    call.deadline = Deadline(call.limits.remote_seconds)
    try:
        batch = _Batch(remote, partial(call.remote_loader.load_to_keep, tier="derived"), call.deadline)
        return [batch.result(found, call.work) for found in remote]
    finally:
        call.deadline.end()


def documents_of(mentioned: Iterable[Mentioned]) -> dict[Ref, Document | None]:
    return {(one.loaded or one.found).ref: one.loaded.document if one.loaded else None for one in mentioned}


class SourceSet:
    def __init__(self, mentioned: Sequence[Mentioned], state: PlanState) -> None:
        self.state = state
        self._mentioned = [one.found for one in mentioned]
        self._known: dict[Ref, Candidate] = {}
        self._groups: dict[Candidate, Group] = {}
        for found, loaded, is_pending in mentioned:
            if not _loads_last(found):
                candidate = Candidate(found, "named", state, loaded, is_pending)
                # Loading can show two spellings to be one source.
                self._known[found.ref] = self._known.setdefault(candidate.ref, candidate)

    def written_out(self) -> list[Candidate]:
        """The mentioned sources, without those that load last."""
        known = (self.get(found.ref) for found in self._mentioned if not _loads_last(found))
        return list(dict.fromkeys(filter(None, known)))

    def without_globs(self) -> "SourceSet":
        """The very same set if it has none. Either way, the two share their candidates."""
        others = copy(self)
        others._mentioned = [found for found in self._mentioned if found.ref.kind.name != "glob"]
        return self if len(others._mentioned) == len(self._mentioned) else others

    def codebase(self) -> Ref | None:
        """`@codebase` with no selector, if it is mentioned."""
        globs = (found.ref for found in self._mentioned if found.ref.kind.name == "glob")
        return next((ref for ref in globs if ref.label == "codebase"), None)

    def mentioned(self) -> Iterator[Candidate]:
        """All of them. A glob is walked when this first comes to it."""
        done = set()
        for found in self._mentioned:
            if found.ref not in self._known and (last := self._add(found, "named")):
                last.load()
            candidate = self.get(found.ref)
            if candidate and candidate not in done:
                done.add(candidate)
                yield candidate

    def group_of(self, parent: Candidate) -> "Group | None":
        if parent not in self._groups and parent.loaded and parent.loaded.children:
            # A parent with content of its own needs a second row under the same name.
            rest = parent if parent.document is None else Candidate(Found(parent.ref), parent.tier, self.state)
            self._groups[parent] = Group(parent, rest, self._adopt)
        return self._groups.get(parent)

    def get(self, ref: Ref) -> Candidate | None:
        """A source that was mentioned. None if the policy leaves it out."""
        candidate = self._known.get(ref)
        return candidate if candidate and candidate.tier == "named" else None

    def refuse(self, refs: Collection[Ref], refusal: Refusal) -> None:
        failed = (one for one in self._known.values() if one.ref in refs)
        refused = {one: Candidate(Found(one.ref, refusal), one.tier, self.state) for one in failed}
        self._known |= {ref: refused[one] for ref, one in self._known.items() if one in refused}
        self._groups.clear()

    def replace(self, group: "Group", loaded: Loaded) -> Candidate:
        """Its mention is from now on this one source, and has no children."""
        found = group.parent.found
        self._known[found.ref] = Candidate(found, "named", self.state, loaded)
        self._groups.clear()
        return self._known[found.ref]

    def close(self) -> None:
        """A group points back at this set, so without this all that was read would wait for the cycle collector."""
        self._groups.clear()
        self.state.settled.clear()
        self.state.extras.clear()
        self.state.kept_images.clear()

    def _adopt(self, child: Found) -> Candidate | None:
        self.state.call.work.spend(Steps.CHILD)
        return self._known.get(child.ref) or self._add(child, "derived")

    def _add(self, found: Found, tier: Tier) -> Candidate | None:
        if vetted := self.state.call.policy.vetted(found, tier):
            self._known[found.ref] = Candidate(vetted, tier, self.state)
        return self._known.get(found.ref)


class Group:
    """The children of one mention, such as a glob or a diff. They are pulled one at a time, since few may be needed.

    `rest` has the row that stands for those that are not sent. `adopt` gives the candidate for a child, or None if the
    policy leaves it out.
    """

    def __init__(self, parent: Candidate, rest: Candidate, adopt: Callable[[Found], Candidate | None]) -> None:
        assert parent.loaded
        children = parent.loaded.children
        self.parent = parent
        self.rest = rest
        # Whether each child was asked for, and is in its place already, as the functions of a trace are.
        self.is_chosen = parent.loaded.are_children_chosen
        self.size = len(children)
        self.children = children
        self.pulled: list[Candidate] = []
        # Whether the question has put the children in order, and what ranking them had to leave out.
        self.is_ranked = False
        self.remark = ""
        self._adopt = adopt
        self._adopted: dict[int, Candidate | None] = {}
        self._next = 0
        self._is_member: dict[Candidate, bool] = {}
        self._pulled: set[Candidate] = set()

    @property
    def shares_a_row(self) -> bool:
        """Whether one row stands for all the children that are not sent. A diff lists them, unless it was ranked."""
        return self.parent.document is None or self.is_ranked

    @property
    def unpulled(self) -> int:
        return self.size - len(self._adopted)

    def at(self, index: int) -> Candidate | None:
        """Pulls a child out of turn."""
        if index not in self._adopted:
            child = self._adopted[index] = self._adopt(self.children[index])
            # Two links can lead to one file.
            if child and child not in self._pulled:
                self._pulled.add(child)
                self.pulled.append(child)
        return self._adopted[index]

    def choose_all(self) -> None:
        """Its children all fit, and from now on get their room before a glob's."""
        assert self.parent.loaded
        self.parent.loaded = self.parent.loaded._replace(are_children_chosen=True)
        self.is_chosen = True

    def put_first(self, best: Iterable[Candidate]) -> None:
        self.pulled = list(dict.fromkeys([*(child for child in best if child in self._pulled), *self.pulled]))
        self.is_ranked = True

    def __iter__(self) -> Iterator[Candidate]:
        for index in count():
            if index == len(self.pulled) and not self._pull():
                return
            yield self.pulled[index]

    def among_the_unpulled(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        """Those that another mention brought in, and that this group would come to."""
        others = [one for one in candidates if one not in self._pulled] if self.unpulled else []
        for one in others:
            if one not in self._is_member:
                self._is_member[one] = one.found in self.children
        return [one for one in others if self._is_member[one]]

    def _pull(self) -> bool:
        before = len(self.pulled)
        while self._next < self.size and len(self.pulled) == before:
            self.at(self._next)
            self._next += 1
        return len(self.pulled) > before


def _loads_last(found: Found) -> bool:
    return found.ref.kind.timing() == "last"


def _load_side_by_side(local: Sequence[Found], remote: Sequence[Found], call: Call) -> dict[Ref, Loaded]:
    """The local ones are read while the remote ones are on their way."""
    try:
        load_remote = partial(call.remote_loader.load_to_keep, tier="named")
        batch = _Batch(remote, load_remote, call.deadline) if remote else None
        loaded = {found.ref: call.loader.load_to_keep(found, "named") for found in local}
        if batch:
            loaded |= {found.ref: batch.result(found, call.work) for found in remote}
        return loaded
    finally:
        if remote:
            call.deadline.end()


class _Batch:
    """Loads URLs and hosts' own kinds side by side, under one deadline."""

    def __init__(self, wanted: Sequence[Found], load: Callable[[Found], Loaded], deadline: Deadline) -> None:
        from atref._calls import background_thread

        self._waiting = deque(wanted)
        self._load = load
        self._deadline = deadline
        self._done: dict[Ref, Loaded] = {}
        self._error: Exception | None = None
        self._workers = [background_thread("atref-fetch", self._work) for _ in wanted[:_WORKERS]]
        for worker in self._workers:
            worker.start()

    def result(self, found: Found, work: Work) -> Loaded:
        """Waits for it, until the deadline or until the call is cancelled."""
        for worker in self._workers:
            while worker.is_alive() and self._deadline.seconds_left():
                work.spend()
                worker.join(CANCEL_POLL_S)
        if self._error:
            raise self._error
        return self._done.get(found.ref) or Loaded(
            found.ref, unreadable_for(Refusal("fetch_failed", phrase("timed_out")))
        )

    def _work(self) -> None:
        while self._deadline.seconds_left():
            try:
                found = self._waiting.popleft()
            except IndexError:
                return
            try:
                self._done[found.ref] = self._load(found)
            except Cancelled:
                return
            except Exception as error:  # noqa: BLE001 - raised again in the caller's thread
                self._error = error
