"""Gives as much of a text as fits in some room."""

from collections.abc import Callable
from typing import Protocol, TypeVar

from atref._kinds.kind import Ref
from atref._lazy import cached_property
from atref._plan.forms import Forms
from atref._plan.outcome import Outcome, blaming
from atref._read.document import Text

# Less than this says nothing about a source.
_STUB_CHARS = 80
_SEARCH_STEPS = 8
# A little more than a token of code takes, so that the first try is most often just too long.
_CHARS_TO_TRY = 4.5
# More than any one passage or entry takes.
_AMPLY_MORE = 10_000


class _Sized(Protocol):
    @property
    def size(self) -> int: ...


Made = TypeVar("Made", bound=_Sized)


class Cutter:
    """`text` is a source itself, whose `whole` is then known, or what stands in for it: its passages or its digest."""

    def __init__(self, text: Text, tag: str, ref: Ref, forms: Forms, whole: Outcome | None) -> None:
        self._text = text
        self._tag = tag
        self._ref = ref
        self._forms = forms
        self._whole = whole
        self._cuts: dict[int, Outcome] = {}

    @cached_property
    def stub(self) -> Outcome:
        return self._keeping(_STUB_CHARS)

    def cut(self, room: int) -> Outcome:
        if room not in self._cuts:
            least = _STUB_CHARS, self.stub
            if self._whole:
                self._cuts[room] = longest_fitting(
                    self._keeping, least, (len(self._whole.text), self._whole.size), room
                )
            else:
                self._cuts[room] = most_that_fits(self._keeping, least, self._text.size, room)
        return self._cuts[room]

    def has_no_more_than(self, form: Outcome) -> bool:
        """Whether this cut is all of a digest, or every passage that is worth sending, so that more room is no use."""
        if self._whole or form not in self._cuts.values() or form.size > 0.9 * self._forms.room:
            return False
        return form.text == self._keeping(2 * len(form.text) + _AMPLY_MORE).text

    def _keeping(self, chars: int) -> Outcome:
        with blaming(self._ref):
            excerpt = self._text.cut(chars)
        form = self._forms.content(self._text.status_of_a_part, self._tag, self._ref, excerpt)
        return form._replace(reason="budget")


def longest_fitting(
    make: Callable[[int], Made], fitting: tuple[int, Made], too_long: tuple[int, int], room: int
) -> Made:
    """The longest `make(characters)` that fits, to within a hundredth. Size grows almost in step with length.

    `fitting` is a length with what it makes, and `too_long` is a length with its size.
    """
    (low, best), (high, high_size) = fitting, too_long
    for _ in range(_SEARCH_STEPS):
        if high - low < 2 or room - best.size <= room // 100 or high_size <= best.size:
            break
        keep = low + max(1, (high - low) * (room - room // 200 - best.size) // (high_size - best.size))
        made = make(keep)
        if made.size <= room:
            low, best = keep, made
        else:
            high, high_size = keep, made.size
    return best


def most_that_fits(make: Callable[[int], Made], fitting: tuple[int, Made], most: int, room: int) -> Made:
    """`longest_fitting` where no length is known to be too long. Past `most` there is nothing more to make."""
    keep = max(fitting[0] + 1, int(_CHARS_TO_TRY * room))
    while fitting[0] < most:
        made = make(min(keep, most))
        if made.size > room:
            return longest_fitting(make, fitting, (min(keep, most), made.size), room)
        fitting, keep = (keep, made), 2 * keep
    return fitting[1]
