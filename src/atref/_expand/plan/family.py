"""The children of a glob or a diff. They are pulled one at a time, so a huge family costs only what is looked at."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count

from atref._expand.plan.candidate import Candidate
from atref._kinds.kind import Found

# The candidate for a child: one that is known already, a new one, or None if the policy leaves it out.
Adopt = Callable[[Found], Candidate | None]


class Family:
    def __init__(self, parent: Candidate, children: Sequence[Found], adopt: Adopt) -> None:
        self.parent = parent
        self.size = len(children)
        self.pulled: list[Candidate] = []
        self._children = children
        self._adopt = adopt
        self._next = 0
        self._is_member: dict[Candidate, bool] = {}
        self._pulled: set[Candidate] = set()

    @property
    def shares_a_row(self) -> bool:
        """With no content of its own, the parent's row stands for all the children that are not sent."""
        return self.parent.document is None

    @property
    def unpulled(self) -> int:
        return self.size - self._next

    def __iter__(self) -> Iterator[Candidate]:
        for index in count():
            if index == len(self.pulled) and not self._pull():
                return
            yield self.pulled[index]

    def among_the_unpulled(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        """Those that another mention brought in, and that this family would come to."""
        others = [one for one in candidates if one not in self._pulled] if self.unpulled else []
        for one in others:
            if one not in self._is_member:
                self._is_member[one] = one.found in self._children
        return [one for one in others if self._is_member[one]]

    def _pull(self) -> bool:
        while self.unpulled:
            self._next += 1
            child = self._adopt(self._children[self._next - 1])
            # Two links can lead to one file.
            if child and child not in self._pulled:
                self._pulled.add(child)
                self.pulled.append(child)
                return True
        return False
