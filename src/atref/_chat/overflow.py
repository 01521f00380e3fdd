"""Makes the next request smaller, after the server has refused one as too long."""

from dataclasses import replace

from atref import Workspace, estimate_tokens
from atref._chat.history import History
from atref._chat.turn import Turn
from atref._wording import joined, phrase

# The rest of the window is for the reply, and for the error in our estimate.
_PART_OF_THE_WINDOW = 0.75
# About what the instructions and the tools' definitions take.
_FIXED_TOKENS = 400
# With less than these, a source or a tool's answer would tell nothing.
_LEAST_CONTEXT_TOKENS = 500
_LEAST_ANSWER_CHARS = 500


class Room:
    """What one model is known to have room for, in our tokens."""

    def __init__(self) -> None:
        self.history_tokens = float("inf")
        self.answer_chars: int | None = None
        # Turns with a lower number are not sent at all.
        self.first_turn = 0

    def make(self, workspace: Workspace, earlier: list[Turn], turn: Turn, window: float | None) -> str:
        """Aims at the window if the server named it, and else at half the request. Returns what to tell the person."""
        words = _FIXED_TOKENS + estimate_tokens(turn.expansion.prompt)
        if window and words > window:
            return phrase("shorten_message")
        answers = sum(step.tokens() for step in turn.steps)
        context = _FIXED_TOKENS + turn.tokens() - answers - words
        before = _tokens(earlier)
        total = words + context + answers + before
        target = total / 2
        if window and total > window * _PART_OF_THE_WINDOW:
            target = window * _PART_OF_THE_WINDOW
            self.history_tokens = target / 2
        room = max(0, target - words)
        # One huge message must not cost the whole history, which does not come back.
        changes = [self._shrink_history(earlier, max(room - context - answers, room / 2))]
        room -= _tokens([one for one in earlier if one.number >= self.first_turn])
        if context + answers > room:
            part = max(0, room) / max(1, context + answers)
            changes += [_lower_budget(workspace, turn, part), self._shorten_answers(turn, part)]
        if any(changes):
            return phrase("made_room", changes=joined(changes))
        return phrase("shorten_message")

    def _shrink_history(self, earlier: list[Turn], limit: float) -> str:
        before = _tokens(earlier)
        History(earlier).shrink(limit)
        sizes = [one.tokens() for one in earlier]
        left = sum(sizes)
        if left <= limit:
            return phrase("set_aside_context") if left < before else ""
        # Only the person's own words are left, and even they are too many.
        for one, size in zip(earlier, sizes, strict=True):
            if left > limit:
                left -= size
                self.first_turn = one.number + 1
        return phrase("set_aside_turns")

    def _shorten_answers(self, turn: Turn, part: float) -> str:
        longest = max((len(call.answer) for step in turn.steps for call in step.calls), default=0)
        chars = max(_LEAST_ANSWER_CHARS, int(longest * part))
        if chars >= min(longest, self.answer_chars or longest):
            return ""
        self.answer_chars = chars
        return phrase("shortened_answers", chars=chars)


def _lower_budget(workspace: Workspace, turn: Turn, part: float) -> str:
    expansion, settings = turn.expansion, workspace.settings
    if expansion.tokens <= _LEAST_CONTEXT_TOKENS or expansion.budget.used > settings.budget:
        # The second is a retry whose attachments are kept only as they were sent, so no budget bears on it.
        return ""
    budget = int(expansion.budget.used * max(part, _LEAST_CONTEXT_TOKENS / expansion.tokens))
    workspace.configure(replace(settings, budget=budget))
    return phrase("lowered_budget", budget=budget)


def _tokens(turns: list[Turn]) -> int:
    return sum(turn.tokens() for turn in turns)
