"""The sources of one prompt, each once: those that were named, and the families of those that have children."""

from collections.abc import Collection, Iterable, Iterator
from functools import partial

from atref._errors import Refusal
from atref._kinds.kind import Found, Ref
from atref._kinds.load import Loader
from atref._kinds.policy import Policy
from atref._kinds.read_ahead import ReadAhead
from atref._limits import Deadline, Steps, Work
from atref._plan.candidate import Candidate
from atref._plan.family import Family
from atref._plan.focus import Focus
from atref._plan.forms import Forms


class Roster:
    def __init__(
        self, forms: Forms, policy: Policy, loader: Loader, work: Work, focus: Focus | None, read_ahead: ReadAhead
    ) -> None:
        self.focus = focus
        self._forms = forms
        self._policy = policy
        self._loader = loader
        self._work = work
        self._read_ahead = read_ahead
        self._known: dict[Ref, Candidate] = {}
        # What was mentioned, in order of first mention.
        self._mentioned: dict[Ref, Found] = {}
        self._families: dict[Candidate, Family] = {}

    def add_mentioned(self, mentioned: Iterable[Found], remote_loader: Loader | None, deadline: Deadline) -> None:
        """Loads each, but for globs. With no `remote_loader`, as in a preview, the remote ones are left pending."""
        for found in mentioned:
            first = self._mentioned.setdefault(found.ref, found)
            self._mentioned[found.ref] = first._replace(unread_suffix=first.unread_suffix or found.unread_suffix)
        sources = [found for found in self._mentioned.values() if found.ref.kind.timing() != "last"]
        vetted = (self._vetted(found, is_preview=remote_loader is None) for found in sources)
        candidates = list(filter(None, vetted))
        self._read_ahead.of_vetted([one.found for one in candidates if one.needs_loading])
        self._load(candidates, remote_loader, deadline)
        for candidate in candidates:
            # Loading can show two spellings to be one source.
            self._known[candidate.found.ref] = self._known.setdefault(candidate.ref, candidate)

    def written_out(self) -> list[Candidate]:
        """The mentioned sources that are not globs."""
        known = (self.get(ref) for ref in self._mentioned if ref.kind.timing() != "last")
        return list(dict.fromkeys(filter(None, known)))

    def mentioned(self) -> Iterator[Candidate]:
        """All of them. A glob is walked when this first comes to it."""
        done = set()
        for ref, found in self._mentioned.items():
            if ref.kind.timing() == "last" and ref not in self._known and (glob := self._vetted(found)):
                self._known[ref] = glob
                glob.load()
            candidate = self.get(ref)
            if candidate and candidate not in done:
                done.add(candidate)
                yield candidate

    def family_of(self, parent: Candidate) -> Family | None:
        if parent not in self._families and parent.loaded and parent.loaded.children:
            self._families[parent] = Family(parent, parent.loaded.children, self._adopt)
        return self._families.get(parent)

    def get(self, ref: Ref) -> Candidate | None:
        """A source that was mentioned. None if the policy leaves it out."""
        candidate = self._known.get(ref)
        return candidate if candidate and candidate.tier == "named" else None

    def refuse(self, refs: Collection[Ref], refusal: Refusal) -> None:
        refused = {
            old: Candidate(Found(old.ref, refusal), old.tier, self._forms, self._loader, self.focus)
            for old in self._known.values()
            if old.ref in refs
        }
        self._known = {ref: refused.get(one, one) for ref, one in self._known.items()}
        self._families.clear()

    def _vetted(self, found: Found, is_preview: bool = False) -> Candidate | None:
        vetted = self._policy.vetted(found, "named")
        is_pending = is_preview and found.ref.kind.timing() == "remote"
        return Candidate(vetted, "named", self._forms, self._loader, self.focus, is_pending) if vetted else None

    def _load(self, candidates: list[Candidate], remote_loader: Loader | None, deadline: Deadline) -> None:
        remote = [one for one in candidates if one.needs_loading and one.found.ref.kind.timing() == "remote"]
        if not remote or remote_loader is None:
            for candidate in candidates:
                candidate.load()
            return
        from atref._kinds.remote import Batch

        try:
            batch = Batch([one.found for one in remote], partial(remote_loader.load_to_keep, tier="named"), deadline)
            for candidate in candidates:
                if candidate.found.ref.kind.timing() != "remote":
                    candidate.load()
            for candidate in remote:
                candidate.loaded = batch.result(candidate.found, self._work)
        finally:
            deadline.end()

    def _adopt(self, found: Found) -> Candidate | None:
        self._work.spend(Steps.CHILD)
        if found.ref not in self._known:
            vetted = self._policy.vetted(found, "derived")
            if vetted is None:
                return None
            self._known[found.ref] = Candidate(vetted, "derived", self._forms, self._loader, self.focus)
        return self._known[found.ref]
