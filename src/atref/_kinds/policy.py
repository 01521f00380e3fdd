"""Asks the host's policy, once for each source."""

from collections.abc import Awaitable, Callable
from functools import partial

from atref._errors import Refusal, bare
from atref._kinds.kind import Found, Ref
from atref._limits import Work
from atref._types import Request, Tier
from atref._wording import phrase


class Policy:
    def __init__(self, ask: Callable[[Request], object] | None, seconds: float, work: Work) -> None:
        self._ask = ask
        self._seconds = seconds
        self._work = work
        self._answers: dict[Request, bool | Refusal] = {}

    @property
    def is_set(self) -> bool:
        return self._ask is not None

    def vetted(self, found: Found, tier: Tier) -> Found | None:
        """With the policy's refusal, if it has one. None if the policy leaves the source out without a word."""
        answer = True if found.refusal else self._answer(found.ref, tier)
        if isinstance(answer, Refusal):
            return found._replace(refusal=answer)
        return found if answer else None

    def permits(self, found: Found, tier: Tier) -> bool:
        vetted = self.vetted(found, tier)
        return vetted is not None and vetted.refusal is None

    def _answer(self, ref: Ref, tier: Tier) -> bool | Refusal:
        if self._ask is None:
            return True
        request = Request(kind=ref.kind.name, target=ref.target, selector=ref.selector_text, tier=tier, root=ref.root)
        if request not in self._answers:
            try:
                self._answers[request] = bool(self._decide(request))
            except Refusal as refusal:
                self._answers[request] = bare(refusal)
        return self._answers[request]

    def _decide(self, request: Request) -> object:
        assert self._ask
        answer = self._ask(request)
        # A coroutine would pass for a yes.
        if not isinstance(answer, Awaitable):
            return answer
        from atref._calls import HostCall, Stalled, awaited

        try:
            return HostCall(partial(awaited, answer, self._seconds), self._seconds).result(self._work)
        except Stalled:
            raise Refusal("denied", phrase("policy_stalled")) from None
