"""What the framework adapters share."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace

from atref import Expansion, Image, Settings, Workspace, is_context

Place = Workspace | str | os.PathLike[str]
OnReceipt = Callable[[Expansion], object]


class Adapter:
    def __init__(self, place: Place, on_receipt: OnReceipt | None, read_tool: bool, fetch_urls: bool) -> None:
        usual = Settings(mode="auto" if read_tool else "inject")
        self.workspace = place if isinstance(place, Workspace) else Workspace(place, settings=usual)
        self._on_receipt = on_receipt
        self._fetch_urls = fetch_urls

    def before(self, texts: Sequence[str], earlier: Sequence[str]) -> list[str | Image]:
        """What to put before a user's message with these texts. Nothing, if it has a context already.

        `earlier` are the texts of the user's message before it, which a follow-up such as "and why?" leans on.
        """
        text = _scanned(texts)
        return self._parts(self.workspace.expand(text, settings=self._settings, question=_question(text, earlier)))

    async def abefore(self, texts: Sequence[str], earlier: Sequence[str]) -> list[str | Image]:
        text = _scanned(texts)
        result = await self.workspace.aexpand(text, settings=self._settings, question=_question(text, earlier))
        return self._parts(result)

    @property
    def _settings(self) -> Settings:
        settings = self.workspace.settings
        return settings if self._fetch_urls else replace(settings, offline=True)

    def _parts(self, result: Expansion) -> list[str | Image]:
        if result.mentions and self._on_receipt:
            self._on_receipt(result)
        return [result.context, *(one.image for one in result.sources if one.image)] if result.context else []


def _question(text: str, earlier: Sequence[str]) -> list[str]:
    return [text, *(one for one in earlier if not is_context(one))]


def _scanned(texts: Sequence[str]) -> str:
    return "" if any(map(is_context, texts)) else "\n\n".join(texts)
