"""`@git:…` as a kind."""

from atref._files.gate import Gate
from atref._kinds.kind import Content, Ref
from atref._kinds.policy import Policy
from atref._kinds.prefixed import PrefixedKind
from atref._limits import Limits, Work


class GitKind(PrefixedKind):
    """A patch of one file may have `max_patch_bytes`, and is read in `encoding` if that is set."""

    name = "git"
    prefix = "git"

    def __init__(
        self, gate: Gate, policy: Policy, limits: Limits, work: Work, max_patch_bytes: int, encoding: str | None
    ) -> None:
        self._gate = gate
        self._policy = policy
        self._limits = limits
        self._work = work
        self._max_patch_bytes = max_patch_bytes
        self._encoding = encoding

    def load(self, ref: Ref) -> Content:
        from atref._kinds.git.changes import Diff
        from atref._kinds.git.repository import Repository
        from atref._kinds.git.revisions import comparison

        git = Repository(self._gate.roots, self._limits, self._work)
        diff = Diff(git, comparison(self.argument(ref), git), ref.target, self._max_patch_bytes, self._encoding)
        return diff.summary(self._gate, self._policy, self._limits)
