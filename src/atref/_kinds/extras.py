"""What a mention such as `@related` adds once the others have their room: lines of files, each with its reason."""

from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

from atref._kinds.kind import Found, Ref
from atref._kinds.load import Loaded
from atref._read.document import Excerpt
from atref._read.lines import Lines

if TYPE_CHECKING:
    from atref._rank.question import Question


class Others(NamedTuple):
    """The rest of the prompt. `sources` loads what was named, with the children of diffs and traces but no glob's.

    A page that is not fetched, as in a preview, is among them with no document. `named` are those that the prompt
    writes out. `fetch` loads further pages side by side.
    """

    sources: Callable[[], Sequence[Loaded]]
    question: "Question | None"
    has_related: bool
    named: Collection[Ref]
    fetch: Callable[[Sequence[Found]], Sequence[Loaded]]


class Piece(NamedTuple):
    """Some `numbers` of a source's `lines`, under the `headers` of what they lie in.

    One with an `essence`, such as a signature or the line of a call, shrinks to that before it goes. The pieces of
    one `source` are sent as one element.
    """

    source: Found
    lines: Lines
    numbers: Sequence[int]
    headers: Sequence[int]
    why: str
    essence: Sequence[int] = ()
    name: str = ""


class Extras(NamedTuple):
    """`pieces` come best first, and take at most `most_tokens` however much room there is.

    `summary` is given the pieces that are not sent, and says what the model should know of them.
    """

    pieces: Sequence[Piece]
    summary: Callable[[Sequence[Piece]], Excerpt | None]
    most_tokens: int | None = None
