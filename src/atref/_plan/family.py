"""The children of a glob or a diff. They are pulled one at a time, so a huge family costs only what is looked at."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count

from atref._kinds.kind import Found
from atref._lazy import cached_property
from atref._plan.candidate import Candidate

# The candidate for a child: one that is known already, a new one, or None if the policy leaves it out.
Adopt = Callable[[Found], Candidate | None]


class Family:
    def __init__(self, parent: Candidate, children: Sequence[Found], adopt: Adopt) -> None:
        self.parent = parent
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
    def is_chosen(self) -> bool:
        """Whether each child was asked for, and is in its place already, as the functions of a trace are."""
        return bool(self.parent.loaded and self.parent.loaded.are_children_chosen)

    @cached_property
    def rest(self) -> Candidate:
        """Whose row that is."""
        return self.parent if self.parent.document is None else self.parent.without_content()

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

    def put_first(self, best: Iterable[Candidate]) -> None:
        self.pulled = list(dict.fromkeys([*(child for child in best if child in self._pulled), *self.pulled]))
        self.is_ranked = True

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
                self._is_member[one] = one.found in self.children
        return [one for one in others if self._is_member[one]]

    def _pull(self) -> bool:
        before = len(self.pulled)
        while self._next < self.size and len(self.pulled) == before:
            self.at(self._next)
            self._next += 1
        return len(self.pulled) > before
