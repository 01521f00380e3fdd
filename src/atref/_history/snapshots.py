"""What the model has of each source, and whether a new snapshot contradicts that."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from atref._envelope import is_context
from atref._history.elements import bytes_of, checked, elements_in
from atref._plan.context import Identity, attributes_of, digest, identity_of

_NUMBERED_ROW = re.compile(r"^ *(\d+)\D.*", re.MULTILINE)


@dataclass
class _Lines:
    """Of one file, whatever selectors they came under: each row by its number, and how many lines the file had."""

    rows: dict[str, str] = field(default_factory=dict)
    total: str | None = None

    def contradict(self, other: "_Lines") -> bool:
        if self.total and other.total and self.total != other.total:
            return True
        return any(self.rows.get(number, row) != row for number, row in other.rows.items())


class Snapshots:
    """`hashes` are those of the snapshots that still count: the latest of each source, unless a later one differs."""

    def __init__(self, messages: Sequence[object]) -> None:
        self.hashes: set[str] = set()
        self._identities: set[Identity] = set()
        self._files: dict[Identity, _Lines] = {}
        for one in reversed([one for one in elements_in(checked(messages)) if one.is_a_snapshot]):
            lines, later = _lines_in(one.text), self._files.setdefault(_file_of(one.identity), _Lines())
            if one.identity not in self._identities and not later.contradict(lines):
                self.hashes.add(digest(one.text, bytes_of(one.image)))
            self._identities.add(one.identity)
            later.total = later.total or lines.total
            for number, row in lines.rows.items():
                later.rows.setdefault(number, row)

    def is_replaced_by(self, element: str) -> bool:
        """Other passages of a file that has not changed replace nothing."""
        attributes = attributes_of(element)
        identity = identity_of(attributes)
        if _file_of(identity) not in self._files:
            return False
        lines = _lines_in(element)
        if lines.rows:
            return self._files[_file_of(identity)].contradict(lines)
        return identity in self._identities and "chosen" not in attributes


def _file_of(identity: Identity) -> Identity:
    return identity._replace(selector=None)


def _lines_in(element: str) -> _Lines:
    attributes = attributes_of(element)
    if not {"lines", "why"} & attributes.keys():
        return _Lines()
    # The outline that may follow the passages starts its rows with ranges.
    body = element.partition("\n[also in it")[0]
    return _Lines({row[1]: row[0] for row in _NUMBERED_ROW.finditer(body)}, attributes.get("of"))


def last_words(messages: Sequence[object]) -> str:
    """The user's own words in their last message that has any. A bare list of parts is a message of theirs."""
    for message in reversed(checked(messages)):
        if isinstance(message, Mapping) and message.get("role") == "user":
            body = message.get("content") or message.get("parts")
        else:
            body = message if isinstance(message, list) else []
        texts = map(_text_of, body if isinstance(body, list) else [body])
        if words := "\n".join(text for text in texts if isinstance(text, str) and not is_context(text)):
            return words
    return ""


def _text_of(part: object) -> object:
    """An attached document may have a `text` too, and is not the user's words."""
    if isinstance(part, Mapping):
        return part.get("text") if part.get("type", "text") in ("text", "input_text") else None
    # pydantic-ai's `TextContent`.
    return getattr(part, "content", None) if getattr(part, "kind", "") == "text-content" else part
