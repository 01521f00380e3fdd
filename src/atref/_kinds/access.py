"""What a kind that finds files by itself must go through."""

from collections.abc import Callable
from typing import NamedTuple

from atref._files.gate import Gate
from atref._files.walk import Walker
from atref._kinds.exclusion import ExclusionKind
from atref._kinds.kind import Found
from atref._kinds.path import PathKind
from atref._kinds.policy import Policy
from atref._kinds.read_ahead import ReadAhead
from atref._limits import Limits
from atref._read.document import Document


class Access(NamedTuple):
    """`read` is the one load, for a look at a source. `selected_chars` is the most that a part of one may hold."""

    gate: Gate
    walker: Walker
    policy: Policy
    paths: PathKind
    exclusions: ExclusionKind
    read: Callable[[Found], Document | None]
    limits: Limits
    selected_chars: int
    encoding: str | None
    read_ahead: ReadAhead
