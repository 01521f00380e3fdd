"""A line on the terminal while a question waits for the index."""

import sys
import time

from atref._wording import localise, phrase

_AFTER_S = 0.5


class IndexProgress:
    """For `on_index`. A quick build, or one whose stderr is no terminal, shows nothing."""

    def __init__(self, lang: str | None) -> None:
        self.is_wanted = sys.stderr.isatty()
        self._lang = lang or "auto"
        self._began = 0.0

    def __call__(self, done: int, total: int) -> None:
        if not done:
            self._began = time.monotonic()
        if self.is_wanted and time.monotonic() - self._began > _AFTER_S:
            line = localise(phrase("indexing_words", done=done, total=total), self._lang) if done < total else ""
            print(f"\r{line}\x1b[K", end="", file=sys.stderr, flush=True)
