"""A file, an attachment or a download: hands it to the kind that its bytes show it to be."""

import io
import os
from dataclasses import replace
from typing import IO

from atref._errors import Refusal
from atref._sources.item import Item
from atref._sources.job import Job
from atref._sources.sniff import HEAD_BYTES, kind_of, sniff
from atref._sources.text import load_text
from atref._text import byte_size
from atref._wording import say

MAX_ATTACHMENT_BYTES = 100 << 20


def load_file(item: Item, job: Job) -> Item:
    assert item.entry
    with job.gate.open(item.entry) as file:
        size = os.fstat(file.fileno()).st_size
        return load_known_format(item, file, size, job) or load_text(item, file, size, job)


def load_attachment(item: Item, job: Job) -> Item:
    given = job.attachments[item.target]
    if len(given) > MAX_ATTACHMENT_BYTES:
        raise Refusal("too_large", say("attachment_too_large", limit=byte_size(MAX_ATTACHMENT_BYTES)))
    if isinstance(given, str):
        given = given.encode("utf-8", "replace")
        job = replace(job, settings=replace(job.settings, encoding="utf-8"))
    file = io.BytesIO(given)
    return load_known_format(item, file, len(given), job) or load_text(item, file, len(given), job)


def load_known_format(item: Item, file: IO[bytes], size: int, job: Job) -> Item | None:
    """An image or a document, or None. A refusal comes back as a value, so that it keeps its kind."""
    form = sniff(file.read(HEAD_BYTES), item.target)
    file.seek(0)
    if form is None:
        return None
    from atref._sources.documents.loading import load_document
    from atref._sources.images import load_image

    item = replace(item, kind=kind_of(form))
    try:
        return (load_image if item.kind == "image" else load_document)(item, form, file, size, job)
    except Refusal as refusal:
        return item.without_content("refused", refusal)
