"""A conversation's turns, in step with the store. If saving fails, they go on in memory alone."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from atref._chat.store import BEAT_S, Store, StoreFailed
from atref._chat.turn import MovedOn, Turn, TurnFailed
from atref._secrets.finding import secrets_in
from atref._wording import phrase

_TITLE_CHARS = 60
_POLL_S = 0.1

T = TypeVar("T")


class Journal:
    """`revision` grows whenever a turn begins or ends, in any process. `problem` says why it is no longer saved."""

    def __init__(self, store: Store | None, name: str) -> None:
        self.name = name
        self.title = ""
        self.turns: list[Turn] = []
        self.revision = 0
        self.problem = ""
        self._store = store
        self._is_writing = False

    @property
    def is_saved(self) -> bool:
        return self._store is not None

    @property
    def is_running(self) -> bool:
        return bool(self.turns) and self.turns[-1].state == "running"

    def rename(self, title: str) -> None:
        """Raises `StoreFailed`."""
        title = _without_secrets(title)
        if self._store:
            self._store.rename(self.name, title)
        self.title = title

    def refresh(self) -> None:
        """Takes in what another process has done. It is quick when there is nothing."""
        if self._is_writing:
            return
        summary = self._stored(lambda store: store.summary(self.name))
        if self._store is None:
            return
        if summary is None:
            self.title, self.turns, self.revision = "", [], 0
        elif summary.revision == self.revision and not self.is_running:
            self.title = summary.title
        elif loaded := self._stored(lambda store: store.load(self.name)):
            self.title, self.revision, self.turns = loaded

    async def wait_until_idle(self) -> None:
        """A turn that seems to be running may be that of a process that was killed. Its beat tells, within seconds."""
        self.refresh()
        since = time.time()
        while self._store and self.is_running:
            summary = self._stored(lambda store: store.summary(self.name))
            if summary and summary.beat > since:
                raise TurnFailed(phrase("still_answering"))
            await asyncio.sleep(_POLL_S)
            self.refresh()

    @contextmanager
    def writing(self, turn: Turn, replacing: Turn | None) -> Iterator[None]:
        """The turn is saved as it begins, as it grows and as it ends. One that is still running by then was stopped."""
        if self._store and not self._store.is_wanted:
            self._store = None
        turn.number = self.revision + 1
        title = self.title or _title_for(turn.expansion.prompt)
        replaced = replacing.number if replacing else None
        if self._stored(lambda store: store.begin(self.name, title, turn, replaced)) is False:
            self.refresh()
            raise MovedOn(phrase("moved_on"))
        self.title, self.revision, self._is_writing = title, turn.number, True
        self.turns = [*(earlier for earlier in self.turns if earlier is not replacing), turn]
        beating = asyncio.create_task(self._beat(turn))
        try:
            yield
        finally:
            beating.cancel()
            if turn.state == "running":
                turn.state = "stopped"
            self._stored(lambda store: store.finish(self.name, turn, self.turns))
            self.revision, self._is_writing = self.revision + 1, False

    async def _beat(self, turn: Turn) -> None:
        while self._store:
            await asyncio.sleep(BEAT_S)
            self._stored(lambda store: store.beat(self.name, turn))

    def _stored(self, use: Callable[[Store], T]) -> T | None:
        try:
            return use(self._store) if self._store else None
        except StoreFailed as failure:
            self._store, self.problem = None, failure.args[0]
            for turn in self.turns:
                if turn.state == "running" and not self._is_writing:
                    turn.state = "stopped"
            return None


def _title_for(prompt: str) -> str:
    words = " ".join(_without_secrets(prompt)[: 10 * _TITLE_CHARS].split())
    return words if len(words) <= _TITLE_CHARS else words[: _TITLE_CHARS - 1] + "…"


def _without_secrets(text: str) -> str:
    """A title is on show in every list of conversations, and names an export's file, whatever `redact` is set to."""
    parts: list[str] = []
    done = 0
    for secret in secrets_in(text):
        parts += text[done : secret.start], "[REDACTED]"
        done = secret.end
    return "".join(parts) + text[done:]
