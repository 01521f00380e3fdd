"""Text or bytes that the host passed along under a name, such as `@stdin`."""

from collections.abc import Mapping
from contextlib import suppress

from atref._errors import Refusal, UsageError
from atref._kinds.kind import Content, Found, Kind, Recognised, Ref
from atref._read.blob import Blob, opener
from atref._read.document import Document
from atref._read.lines import Lines
from atref._syntax.readings import readings
from atref._syntax.scan import Token, spell
from atref._text import byte_size, visible
from atref._wording import phrase

# Of a long attachment, this much of each end counts towards the question.
_END_CHARS = 100_000


class AttachmentKind(Kind):
    name = "attachment"

    def __init__(self, attachments: Mapping[str, str | bytes], max_bytes: int) -> None:
        for name, given in attachments.items():
            if not isinstance(given, str | bytes):
                raise UsageError(f"attachment {name!r} must be str or bytes, not {type(given).__name__}")
        self._attachments = attachments
        self._max_bytes = max_bytes
        # A space in a name is typed as two characters.
        self._reach = max((len(name) + name.count(" ") for name in attachments), default=0)

    def resolve(self, token: Token) -> Recognised | None:
        for reading in readings(token, self._reach) if self._attachments else ():
            if reading.path in self._attachments:
                return Recognised(Found(Ref(self, reading.path, reading.selector)), reading.path, reading.end)
        return None

    def all(self) -> list[Found]:
        return [Found(Ref(self, name)) for name in self._attachments]

    def named(self, name: str) -> Ref | None:
        return Ref(self, name) if name in self._attachments else None

    def load(self, ref: Ref) -> Content:
        given, mention = self._attachments[ref.target], visible(spell(ref.target))
        if len(given) > self._max_bytes:
            raise Refusal("too_large", phrase("attachment_too_large", limit=byte_size(self._max_bytes)))
        if isinstance(given, str):
            return Content(Blob(opener(given.encode("utf-8", "replace")), ref.target, mention, encoding="utf-8"))
        return Content(Blob(opener(given), ref.target, mention))

    def question_text(self, document: Document | None) -> str:
        """It is often the error in question. A log starts with what was run, and ends with how it failed."""
        if isinstance(document, Lines):
            return "\n".join(document.texts)
        first = last = ""
        with suppress(Refusal):
            for block in (document and document.stream) or ():
                first, last = first or block[:_END_CHARS], (last + block)[-_END_CHARS:]
        return f"{first}\n{last}"
