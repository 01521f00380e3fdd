"""The frozen values that callers receive."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from atref._errors import Reason

Kind = Literal[
    "file",
    "directory",
    "glob",
    "url",
    "image",
    "document",
    "git",
    "attachment",
    "custom",
    "symbol",
    "trace",
    "related",
    "uses",
]
Tier = Literal["named", "derived"]
Status = Literal["whole", "cut", "outline", "marker", "dropped", "refused", "pending"]
Ranges = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Mention:
    """An `@…` in the prompt. `sources` are indexes into the expansion's sources; prose has none.

    One with no sources may have a `message`, such as what an exclusion left out. `kind` is what it was read as, which
    for a glob is not the kind of its sources.
    """

    text: str
    span: tuple[int, int]
    sources: tuple[int, ...]
    message: str = ""
    kind: Kind | None = None


@dataclass(frozen=True)
class Image:
    """An image that every provider accepts."""

    media_type: str
    width: int
    height: int
    data: bytes = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Source:
    """One thing that a mention resolved to, and what became of it.

    `content` is its element exactly as it stands in the context, and `marker` can replace that in an old turn. In a
    preview, the one source that stands for a glob's unsent files has the first of their `names`, and part of a file
    that a mention brought in has the names of its `definitions`. One that came with a follow-up, and that this prompt
    does not mention, has the open mention that it was `carried_from`.
    """

    target: str
    selector: str | None
    root: str | None
    kind: Kind
    tier: Tier
    status: Status
    reason: Reason | None
    message: str
    ranges: Ranges
    count: int
    encoding: str | None
    chars: int
    tokens: int
    sha256: str | None
    content: str = field(repr=False)
    marker: str = field(repr=False)
    image: Image | None = None
    names: tuple[str, ...] = field(default=(), repr=False)
    carried_from: str = field(default="", repr=False)
    definitions: tuple[str, ...] = field(default=(), repr=False)


@dataclass(frozen=True)
class Item:
    """What a host's loader may return in place of a bare text or bytes.

    `name` is a file name, which tells the language or the format. `children` are further arguments of the same kind,
    such as a ticket's attachments, which are sent along while there is room.
    """

    content: str | bytes = field(repr=False)
    name: str = ""
    children: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class Request:
    """What a policy is asked about, before anything is read."""

    kind: Kind
    target: str
    selector: str | None
    tier: Tier
    root: str | None
