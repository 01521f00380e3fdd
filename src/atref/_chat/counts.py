"""What a provider's token counts tell: how its tokenizer compares with our estimate, or that it cut the prompt."""

from collections.abc import Sequence
from typing import NamedTuple

from atref._wording import phrase

# A chat template's fixed cost would skew a ratio of small counts, so both sides start from this.
_PRIOR_TOKENS = 500
# One odd count must not double the budget, nor take most of it away.
_RATIO_BOUNDS = 0.75, 3.0
# No tokenizer is taken to need less than this part of our estimate.
_LEAST_PART = 0.6
# Windows are powers of two, so a count within a few tokens of one is suspect from this part down.
_LEAST_PART_AT_A_WINDOW = 0.9
_NEAR_A_WINDOW = 8
# No window is smaller than this, and a server that ignores the tools' definitions counts up to this much less.
_SMALL_TOKENS = 1000


class Usage(NamedTuple):
    """One request's input tokens, by our estimate and by the provider's count, which is 0 if it gave none.

    Of the estimate, `images` is for those, and `newest` is for the text that no earlier request had. Of the count,
    `cached` were read from the provider's cache.
    """

    estimated: int
    images: int
    newest: int
    counted: int
    output: int
    cached: int

    @property
    def text(self) -> int:
        """Prices of images differ tenfold among models, so only this can be held against a count."""
        return self.estimated - self.images

    @property
    def is_low(self) -> bool:
        window = 1 << round(self.counted * 0.75).bit_length()
        if self.counted > _SMALL_TOKENS and abs(self.counted - window) <= _NEAR_A_WINDOW:
            return self.counted < _LEAST_PART_AT_A_WINDOW * self.text
        return self.counted < _LEAST_PART * self.text

    @property
    def is_far_off(self) -> bool:
        return self.counted > 0 and self.is_low and max(self.counted, self.text - self.counted) > _SMALL_TOKENS

    @property
    def may_leave_out_a_cache(self) -> bool:
        """Whether it is too small for a window, or about as much as was new."""
        is_the_newest = _LEAST_PART * self.newest <= self.counted <= 1.5 * self.newest + _SMALL_TOKENS
        return self.counted < _SMALL_TOKENS or (is_the_newest and 2 * self.newest < self.text)


class Calibration:
    """For one model."""

    def __init__(self) -> None:
        self._estimated = self._counted = _PRIOR_TOKENS
        self._has_told_of_a_cache = False

    @property
    def ratio(self) -> float:
        """The provider's tokens for each of ours, to the nearest twentieth so that cuts, and caches, stay put."""
        low, high = _RATIO_BOUNDS
        return round(20 * min(high, max(low, self._counted / self._estimated))) / 20

    def learn(self, usages: Sequence[Usage]) -> str | None:
        """Takes in one turn's requests. Returns a warning, if the server seems not to have read all of one."""
        for usage in usages:
            if not (usage.is_low or usage.images):
                self._estimated += usage.estimated
                self._counted += usage.counted
        suspects = [usage for usage in usages if usage.is_far_off]
        for usage in suspects:
            if not usage.may_leave_out_a_cache:
                return phrase("prompt_cut", counted=usage.counted, sent=usage.text)
        if suspects and not self._has_told_of_a_cache:
            # A server that counts so does it on every turn.
            self._has_told_of_a_cache = True
            return phrase("prompt_cut_or_cached", counted=suspects[-1].counted, sent=suspects[-1].text)
        return None
