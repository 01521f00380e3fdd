"""Every limit, and the count of the work that one call has done.

Limits count work and not seconds, so a busy machine gives the same bytes as an idle one. Only what waits on someone
else has a deadline: the network, git, a host's storage and loaders, and the parsers of documents.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from atref._errors import Refusal
from atref._lazy import cached_property
from atref._wording import phrase

MB = 1 << 20
# Few texts take more bytes than this for a token, so a larger file cannot fit.
BYTES_PER_TOKEN = 6
# A cut that hides more than nine tenths misleads more than it tells.
TOO_LARGE = 10
CANCEL_POLL_S = 0.05
# An image that every provider takes. Qwen refuses a side of 10 pixels, and the least here is one whole patch.
MIN_IMAGE_SIDE = 32
MAX_IMAGE_SIDE = 1568
# Anthropic takes 5 MB, counted as base64.
MAX_SENT_IMAGE_BYTES = 5_000_000 * 3 // 4 - 3


class Limits(NamedTuple):
    # One prompt
    prompt_bytes: int = 5 * MB
    mentions: int = 1_000
    # Only a long run of text with no space and hundreds of mentions in it comes near this.
    resolving_steps: int = 250_000_000
    # About five seconds on a small machine.
    reading_steps: int = 450_000_000
    # The text that is held at once, unless ten budgets are more.
    held_chars: int = 12 * MB
    # Anthropic takes 100 images and 32 MB in a request, and resellers take less. Base64 adds a third to the bytes.
    prompt_images: int = 20
    prompt_image_bytes: int = 12 * MB

    # Files
    # The least that `max_file_bytes` is when it follows the budget.
    file_bytes: int = 200_000
    attachment_bytes: int = 100 * MB
    # Up to this size a file is read at once, which outlines and symbols need. A larger one is streamed.
    parsed_bytes: int = 2 * MB
    # Parsers take time and memory by the line, and few real files of 2 MB have more.
    parsed_lines: int = 80_000

    # Walks
    glob_matches: int = 100_000
    brace_alternatives: int = 1_000
    # No budget holds more names than this, and counting further would take seconds.
    listed_entries: int = 100_000
    # The search for a bare name goes shallow first, and this takes about a second on a slow disk.
    searched_entries: int = 200_000
    # Of a glob or a diff with up to this many files, each is tried for the room that is left.
    weighed_files: int = 100
    # In a larger one, the search for a file that still fits ends after this many.
    passed_over_files: int = 100

    # Focus
    # What a question or a digest may look through, in one file and in all of a prompt's globs.
    scanned_bytes: int = 1024 * MB
    ranked_bytes: int = 2048 * MB
    # Less than this is quicker to read again than to keep an index of.
    saved_index_bytes: int = 2 * MB
    # The best files that are divided into passages. Looking at more of them found no more answers.
    focused_files: int = 50
    focused_bytes: int = 800_000
    # The person waits for search words before anything is sent.
    search_words_seconds: float = 5

    # Symbols anywhere
    symbol_searches: int = 50
    # What one search may parse, of the files that seem to define the name.
    symbol_parsed_bytes: int = 8 * MB
    # A name with no `#` is as often prose, so it is looked for only in a tree that takes a moment.
    bare_name_entries: int = 50_000
    bare_name_bytes: int = 100 * MB
    offered_symbols: int = 500_000

    # A trace: the lines that are read for it, how much of them may look like frames, the frames that are taken from
    # them, and of those the distinct ones that are looked for, and that are placed in our files.
    trace_lines: int = 500_000
    trace_chars: int = 3 * MB
    trace_frames: int = 20_000
    trace_paths: int = 1_000
    trace_places: int = 300

    # Images and documents
    # One conversion's memory and processor time. They are several times what a sound file within the other limits
    # takes, and so end only a parser that has lost its way.
    conversion_bytes: int = 1536 * MB
    conversion_seconds: float = 20
    conversion_seconds_per_mb: float = 5
    image_bytes: int = 30 * MB
    image_megapixels: int = 64
    document_bytes: int = 50 * MB
    pdf_pages: int = 2_000
    # What a search or a range of lines may look through.
    pdf_chars: int = 10_000_000
    archive_members: int = 10_000
    unpacked_bytes: int = 200 * MB
    # What is read to list an archive or to give a database's schema. It takes a second or two.
    listing_bytes: int = 20 * MB
    # Parsed XML takes dozens of times its size in memory, where pictures take only their own.
    xml_bytes: int = 10 * MB
    # A workbook's sheets and shared text are streamed. A million rows of ten columns come to about this much.
    sheets_bytes: int = 600 * MB
    shared_strings_bytes: int = 100 * MB
    # Its merged cells and repeats can say much in few bytes.
    workbook_cells: int = 12_000_000
    workbook_chars: int = 120_000_000
    # How many times its packed size a streamed part of over `xml_bytes` may be. Real sheets stay below 30.
    unpacking_ratio: int = 100
    rtf_control_words: int = 2_000_000

    # Storage that is not the local disk: one answer's entries, and how long typing goes on using a listing.
    storage_entries: int = 1_000_000
    listing_seconds: float = 10

    # The network, storage, loaders and git
    remote_seconds: float = 15
    completion_seconds: float = 2
    custom_children: int = 200
    page_bytes: int = 5 * MB
    redirects: int = 5
    git_seconds: float = 8
    git_output_bytes: int = 20 * MB
    changed_files: int = 1_000
    # A summary of more rows than this would leave no room for the changes themselves.
    summary_rows: int = 200

    # What one workspace keeps of converted documents and parsed files.
    cache_bytes: int = 64 * MB


class Steps:
    """What each piece of work counts as. One step is a byte of text that is read and searched.

    These are rough ratios of measured times. Work counts the same when a cache spares it, or a cache would change
    the answer.
    """

    SOURCE = 15_000
    CHILD = 5_000
    WALKED_FOLDER = 3_000
    WALKED_NAME = 100
    FILTERED_PATH = 200
    MENTION_CHAR = 180
    TRIED_READING = 8_000
    PARSED_BYTE = 50
    RANKED_BYTE = 20
    TABLE_BYTE = 4
    RANKED_PASSAGE = 1_500
    TRACE_LINE = 300
    XML_BYTE = 8
    HTML_TAG = 1_000
    PACKAGE_PART = 15_000
    PDF_PAGE = 150_000
    PIXEL = 2
    GIT_COMMAND = 400_000


class Cancelled(BaseException):
    """Unwinds the worker of a call that nobody waits for any more."""


class Work:
    """The steps taken so far. A thousand sources that are each within their limits can add up to too much."""

    def __init__(self, allowed: int, cancelled: threading.Event | None = None) -> None:
        self._allowed = allowed
        self._cancelled = cancelled or threading.Event()
        self.spent = self._largest = 0
        self._is_over = False

    def spend(self, steps: int = 0) -> None:
        """Also the moment at which a cancelled call stops."""
        if self._cancelled.is_set():
            raise Cancelled
        self.spent += steps

    @property
    def is_used_up(self) -> bool:
        # One huge log may take what it takes, and must not cost the files after it.
        return self._is_over or self.spent - self._largest > self._allowed

    def check_total(self) -> None:
        """For sources that wait their turn side by side. Each would count the others' work as its own largest."""
        if self.spent > self._allowed:
            self._is_over = True
            raise Refusal("too_large", phrase("too_much_work"))

    @contextmanager
    def holding(self, lock: threading.Lock) -> Iterator[None]:
        """Takes a lock. A call that is cancelled while it waits for it leaves the queue."""
        while not lock.acquire(timeout=CANCEL_POLL_S):
            self.spend()
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def on_a_source(self) -> Iterator[None]:
        """Refuses to start once the allowance is used up. What has started is finished."""
        if self.is_used_up:
            raise Refusal("too_large", phrase("too_much_work"))
        before = self.spent
        try:
            self.spend(Steps.SOURCE)
            yield
        finally:
            self._largest = max(self._largest, self.spent - before)


class Deadline:
    """The time that all the URLs and loaders of one prompt share. It starts when it is first looked at."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._has_ended = False
        # For each open connection, what closes it from another thread.
        self.hang_ups: dict[object, Callable[[], None]] = {}

    @cached_property
    def _ends_at(self) -> float:
        return time.monotonic() + self._seconds

    def seconds_left(self) -> float:
        return 0 if self._has_ended else max(0, self._ends_at - time.monotonic())

    def end(self) -> None:
        """Frees the workers that still wait."""
        self._has_ended = True
        for hang_up in self.hang_ups.copy().values():
            with suppress(OSError):
                hang_up()
