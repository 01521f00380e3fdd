"""The routes for conversations that have been held, and for the draft."""

from collections.abc import Awaitable, Callable
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Path

from atref import Workspace
from atref._chat.export import as_markdown, file_name
from atref._chat.journal import Journal
from atref._chat.records import Written
from atref._wording import localise, phrase
from atref.web import _contract as wire
from atref.web import _views
from atref.web._chats import Chats

Name = Annotated[str, Path(pattern=wire.CONVERSATION)]


def add_routes(api: APIRouter, find: Callable[..., Awaitable[Workspace]], chats: Chats) -> None:
    Found = Annotated[Workspace, Depends(find)]

    def held(space: Workspace, name: str) -> Journal:
        journal = chats.of(space, name).journal
        if not journal.turns:
            raise HTTPException(404, localise(phrase("no_such_chat"), space.settings.lang))
        return journal

    @api.get("/{workspace}/conversations")
    def conversations(space: Found) -> wire.Conversations:
        """The saved ones, the latest first."""
        store = chats.store(space)
        heads = [wire.Head.model_validate(head) for head in store.heads()] if store else []
        return wire.Conversations(saving=bool(store and store.is_wanted), conversations=heads)

    @api.get("/{workspace}/conversations/{name}")
    async def conversation(space: Found, name: Name, since: int | None = None) -> wire.Conversation:
        """One that has had no turn is empty. `turns` is null if nothing has happened `since` that revision."""
        journal, settings = chats.of(space, name).journal, space.settings
        is_same = since == journal.revision and not journal.is_running
        return wire.Conversation(
            title=journal.title,
            revision=journal.revision,
            problem=localise(journal.problem, settings.lang),
            turns=None if is_same else [_views.turn(turn) for turn in journal.turns],
        )

    @api.patch("/{workspace}/conversations/{name}", status_code=204)
    async def rename(space: Found, name: Name, change: wire.Title) -> None:
        held(space, name).rename(" ".join(change.title.split()))

    @api.delete("/{workspace}/conversations/{name}", status_code=204)
    async def delete(space: Found, name: Name) -> None:
        if store := chats.store(space):
            store.delete(name)
        chats.forget(space, name)

    @api.get("/{workspace}/conversations/{name}/export")
    async def export(space: Found, name: Name) -> wire.Export:
        journal = held(space, name)
        markdown = as_markdown(journal.title, journal.turns, space.settings.lang)
        return wire.Export(file_name=file_name(journal.title), markdown=markdown)

    @api.get("/{workspace}/conversations/{name}/turns/{number}/sources/{index}")
    async def sent_source(space: Found, name: Name, number: int, index: int) -> wire.Content:
        """Exactly what the model got in that turn, whatever has become of the file."""
        results = [turn.expansion for turn in held(space, name).turns if turn.number == number]
        if not results or not 0 <= index < len(results[0].sources):
            raise HTTPException(404, f"the conversation has no turn {number} with a source {index}")
        return _views.sent(results[0], index, space.settings.mode)

    @api.get("/{workspace}/draft")
    def draft(space: Found, conversation: str | None = None) -> wire.Draft | None:
        """That conversation's, or else the one that was saved last."""
        store = chats.store(space)
        found = store.draft(conversation) if store and store.is_wanted else None
        return wire.Draft(conversation=found[0], **found[1]._asdict()) if found else None

    @api.put("/{workspace}/draft", status_code=204)
    def keep_draft(space: Found, draft: wire.Draft) -> None:
        store = chats.store(space)
        if store and draft.conversation:
            store.keep_draft(draft.conversation, Written(draft.text, draft.pasted, draft.attachments))
