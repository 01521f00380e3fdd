"""A document as a source. Lines, searches and sections apply to the text that is taken from it."""

from dataclasses import replace
from typing import IO

from atref._errors import Refusal
from atref._sources.documents import notebook, office, pdf
from atref._sources.item import Item
from atref._sources.job import Job, too_large
from atref._sources.lines import Lines
from atref._sources.symbols.languages import definitions
from atref._sources.text import from_text
from atref._wording import say

MAX_BYTES = 50 << 20


def load_document(item: Item, form: str, file: IO[bytes], size: int, job: Job) -> Item:
    if size > MAX_BYTES:
        raise too_large(size, MAX_BYTES, say("split_document"))
    data = file.read(size)
    if form == "PDF":
        return pdf.load_pdf(item, data, job)
    text = office.to_markdown(data) if form == "Office" else notebook.to_markdown(data, job.settings.encoding)
    if not text.strip():
        raise Refusal("no_text", say("no_document_text"))
    loaded = from_text(item, text, job, lambda: definitions("markdown", text))
    if item.selector is None and isinstance(loaded.body, Lines):
        # These line numbers exist nowhere but here. They matter only to someone who asks for a part.
        mention = None if "://" in item.target else loaded.body.mention
        return replace(loaded, body=replace(loaded.body, line_format=None, mention=mention))
    return loaded
