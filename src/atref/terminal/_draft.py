"""The draft, with its menu and its preview. Both are worked out off the event loop, so typing never waits."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from prompt_toolkit.buffer import Buffer
from prompt_toolkit.document import Document

from atref import AtrefError, Choice, Completion, Edit, Expansion
from atref._chat.conversation import Conversation
from atref.terminal._pasted import Pasted

_POLL_S = 0.1
_PROGRESS_S = 0.3
_PAUSE_BEFORE_PREVIEW_S = 0.08


class Draft:
    def __init__(self, conversation: Conversation) -> None:
        self.conversation = conversation
        self.pasted = Pasted()
        self.buffer = Buffer(on_text_changed=self._edited, on_cursor_position_changed=self._moved)
        self.preview: Expansion | None = None
        self.selected = 0
        self._completion: Completion | None = None
        self._completed: Document | None = None
        self._dismissed: int | None = None
        self._origin = ""
        self._previewing: asyncio.Task[Expansion] | None = None
        self._needs_menu, self._needs_preview = asyncio.Event(), asyncio.Event()

    @property
    def menu(self) -> Completion | None:
        """It may be a key behind: `settle` catches up."""
        return self._completion if self._completion and self._completion.span[0] != self._dismissed else None

    def settle(self) -> Choice | None:
        """The highlighted choice for the draft as it is now."""
        if self._completed != self.buffer.document or (self.menu and not self.menu.choices):
            self._show(self.buffer.document, self._complete(self.buffer.document, self.pasted.spans))
        return self.menu.choices[self.selected] if self.menu and self.menu.choices else None

    def move(self, step: int) -> None:
        if self.menu:
            self.selected = (self.selected + step) % len(self.menu.choices)

    def dismiss(self) -> None:
        self._dismissed = self._completion.span[0] if self._completion else None
        self._needs_preview.set()

    def apply(self, edit: Edit, origin: str = "completion") -> None:
        text = self.buffer.text
        self._origin = origin
        self.buffer.document = Document(text[: edit.start] + edit.text + text[edit.end :], edit.cursor)
        self._origin = ""

    def restart(self, text: str) -> None:
        """`text` is a draft that was kept, or empty."""
        self.buffer.reset(Document(text))
        self._completion = self._completed = self.preview = None
        self._edited(self.buffer)

    async def follow_menu(self, redraw: Callable[[], None]) -> None:
        while await self._needs_menu.wait():
            self._needs_menu.clear()
            document = self.buffer.document
            completion = await asyncio.to_thread(self._complete, document, self.pasted.spans)
            if document == self.buffer.document:
                self._show(document, completion)
                redraw()
            if completion and completion.building:
                asyncio.get_running_loop().call_later(_POLL_S, self._needs_menu.set)

    async def follow_preview(self, redraw: Callable[[], None]) -> None:
        while await self._needs_preview.wait():
            self._needs_preview.clear()
            await asyncio.sleep(_PAUSE_BEFORE_PREVIEW_S)
            # A half-typed name is a miss, and looking for what it might have meant walks the whole tree.
            if self._needs_preview.is_set() or self._is_half_typed():
                continue
            self._previewing = asyncio.create_task(self.conversation.preview(self.buffer.text, self.pasted.spans))
            try:
                while not self._previewing.done():
                    await asyncio.wait([self._previewing], timeout=_PROGRESS_S)
                    if self.conversation.workspace.indexing:
                        redraw()
            finally:
                self._previewing.cancel()
            if not self._previewing.cancelled():
                with suppress(AtrefError):
                    self.preview = self._previewing.result()
                    redraw()

    def _is_half_typed(self) -> bool:
        menu = self.menu
        return bool(menu and menu.choices and all(choice.match.path != menu.query for choice in menu.choices))

    def _complete(self, document: Document, pasted: list[tuple[int, int]]) -> Completion | None:
        return self.conversation.workspace.complete(document.text, document.cursor_position, pasted=pasted)

    def _show(self, document: Document, completion: Completion | None) -> None:
        if document != self._completed or not completion or self.selected >= len(completion.choices):
            self.selected = 0
        if not completion:
            self._dismissed = None
        self._completed, self._completion = document, completion
        self._needs_preview.set()

    def _edited(self, buffer: Buffer) -> None:
        if self._previewing:
            self._previewing.cancel()
        self.pasted.follow(buffer.text, buffer.cursor_position, self._origin)
        self._needs_menu.set()
        self._needs_preview.set()

    def _moved(self, _: Buffer) -> None:
        self._needs_menu.set()
