"""`@related`: what the prompt's other mentions need and affect. A failing test brings the same by itself."""

from functools import partial

from atref._kinds.call import Call
from atref._kinds.kind import Content, Extras, Found, Kind, Others, Recognised, Ref
from atref._syntax.readings import plain_reading
from atref._syntax.scan import Token

RELATED = "related"


class RelatedKind(Kind):
    name = "related"

    def __init__(self, call: Call) -> None:
        self._call = call

    def guess(self, token: Token) -> Recognised | None:
        reading = plain_reading(token)
        if reading.path != RELATED or reading.selector:
            return None
        return Recognised(Found(Ref(self, RELATED)), RELATED, reading.end)

    def load(self, ref: Ref) -> Content:
        from atref._follow.related import related

        return Content(extras=partial(related, self._call, RELATED))


def code_under_test(call: Call, test: Found, others: Others) -> Extras:
    from atref._follow.related import under_test

    return under_test(call, test, others)
