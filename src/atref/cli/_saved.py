"""The commands of `atref chat` that work on saved conversations."""

import os
import time
from collections.abc import Callable

from atref import UsageError
from atref._chat.export import as_markdown, file_name
from atref._chat.journal import Journal
from atref._chat.store import Head, Store
from atref._text import harmless, visible
from atref._wording import phrase

_LISTED = 30


class Saved:
    """Each method returns what to tell the person. A conversation is given by its place in the list, from 1."""

    def __init__(self, store: Store, agrees: Callable[[str], bool]) -> None:
        self._store = store
        self._agrees = agrees
        # A number means what the person last saw under it, whatever other windows have done since.
        self._listed: list[Head] | None = None

    def listing(self, words: str, current: Journal) -> str:
        heads = [head for head in self._store.heads() if words.lower() in head.title.lower()]
        self._listed = heads[:_LISTED]
        for number, head in enumerate(self._listed, 1):
            day = time.strftime("%Y-%m-%d %H:%M", time.localtime(head.updated))
            print(f"{'*' if head.name == current.name else ' '}{number:>3}  {day}  {visible(head.title)}")
        if len(heads) > _LISTED:
            return phrase("more_chats", count=len(heads) - _LISTED)
        return phrase("resume_hint") if heads else phrase("no_chats")

    def chosen(self, number: str) -> Head:
        """With no number, the latest."""
        heads = self._listed if number and self._listed is not None else self._store.heads()
        place = int(number) if number.isdecimal() else 0 if number else 1
        head = self._store.head(heads[place - 1].name) if 1 <= place <= len(heads) else None
        if head is None:
            raise UsageError(phrase("no_such_chat_listed"))
        return head

    def delete(self, name: str, title: str) -> bool:
        if not self._agrees(phrase("really_delete", title=visible(title))):
            return False
        self._store.delete(name)
        return True


def rename(journal: Journal, title: str) -> str:
    if not (journal.turns and title):
        raise UsageError(phrase("rename_how") if journal.turns else phrase("no_turns_yet"))
    journal.rename(" ".join(title.split()))
    return phrase("renamed")


def export(journal: Journal, path: str, lang: str) -> str:
    if not journal.turns:
        raise UsageError(phrase("no_turns_yet"))
    path = os.path.expanduser(path.strip("\"'“”")) or file_name(journal.title)
    try:
        with open(path, "x", encoding="utf-8") as file:
            file.write(as_markdown(journal.title, journal.turns, lang))
    except (OSError, ValueError) as error:
        raise UsageError(phrase("not_exported", path=path, cause=getattr(error, "strerror", error))) from None
    return phrase("exported", path=path)


def show_sent(journal: Journal, words: str) -> None:
    """What the model got in a turn, or for one source of it."""
    number, _, target = words.partition(" ")
    if not number.isdecimal():
        number, target = str(len(journal.turns)), words
    if not 1 <= int(number) <= len(journal.turns):
        raise UsageError(phrase("no_such_turn", count=len(journal.turns)))
    result, target = journal.turns[int(number) - 1].expansion, target.strip().removeprefix("@")
    contents = [one.content for one in result.sources if target in (one.target, one.target + (one.selector or ""))]
    shown = "\n".join(contents) if target else f"{result.context}\n\n{result.prompt}".lstrip()
    if not shown:
        raise UsageError(phrase("not_in_that_turn", name=target, number=number))
    print(harmless(shown))
