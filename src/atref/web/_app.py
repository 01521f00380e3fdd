"""The routes."""

import asyncio
import os
from collections.abc import AsyncIterable, Awaitable, Iterable, Mapping
from contextlib import aclosing
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from atref import UsageError, Workspace
from atref._chat.pasted import unused_mentions
from atref._chat.store_file import StoreFailed, StoreFile
from atref._text import clip
from atref._wording import localise, phrase
from atref.web import _contract as wire
from atref.web import _markdown, _saved, _settings, _views
from atref.web._chats import Chats
from atref.web._guard import Guard, is_a_host_pattern
from atref.web._uploads import Uploads

_STATIC = Path(__file__).parent / "static"
# Each row costs the browser time on every key, and people type on long before they scroll this far.
_MENU_ROWS = 25
_PROBLEMS: dict[int | str, dict[str, Any]] = {"4XX": {"model": wire.Problem, "description": "`detail` names the cause"}}
_BYTES = {"requestBody": {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}}

T = TypeVar("T")


def create_app(
    workspaces: Workspace | Mapping[str, Workspace],
    *,
    token: str | None,
    hosts: Iterable[str] = (),
    settings: _settings.Policy = "fixed",
    tools: bool = True,
    conversations: str | os.PathLike[str] | None = None,
) -> FastAPI:
    """The page, the composer's files and its API. A lone workspace is named `default`.

    With `token=None` anyone who reaches the app can read the roots: mount it behind your own authentication.
    It answers to loopback names, and to `hosts` such as `app.example.com` or `*.example.com`, on any port.
    `settings` says whether a browser's changes are refused, applied, or applied and saved. `conversations` is the
    file to save those in, where everyone who reaches the app can read them.
    """
    named = {"default": workspaces} if isinstance(workspaces, Workspace) else dict(workspaces)
    if not named or token == "" or settings not in get_args(_settings.Policy):
        raise UsageError("create_app takes a workspace, a token that is None or not empty, and fixed, live or saved")
    names = list(hosts)
    if isinstance(hosts, str) or not all(map(is_a_host_pattern, names)):
        raise UsageError('hosts is a list of names with no scheme or port, like ["app.example.com", "*.example.com"]')
    app = FastAPI(title="atref", version="1", docs_url=None, redoc_url=None)
    app.add_middleware(Guard, token=token, hosts=names, page=_STATIC / "index.html")
    app.add_exception_handler(UsageError, _problem)
    app.add_exception_handler(StoreFailed, _store_problem)
    app.add_exception_handler(RequestValidationError, _problem)
    chats = Chats(tools, StoreFile(os.path.abspath(conversations)) if conversations else None)
    app.include_router(_routes(named, settings, chats), prefix="/api", responses=_PROBLEMS)
    app.mount("/static", _Files(directory=_STATIC))
    app.add_route("/", lambda _: FileResponse(_STATIC / "index.html"), include_in_schema=False)
    return app


def _routes(named: dict[str, Workspace], policy: _settings.Policy, chats: Chats) -> APIRouter:
    keeper = _settings.SettingsKeeper(named.values(), policy)

    uploads = Uploads()

    async def find(workspace: str, request: Request) -> Workspace:
        if workspace not in named:
            raise HTTPException(404, "there is no workspace of that name; /api/workspaces lists them")
        keeper.follow()
        request.state.lang = named[workspace].settings.lang
        return named[workspace]

    Found = Annotated[Workspace, Depends(find)]
    api = APIRouter(generate_unique_id_function=lambda route: route.name)

    @api.get("/workspaces")
    def workspaces() -> list[str]:
        return list(named)

    @api.post("/{workspace}/complete")
    def complete(space: Found, caret: wire.Caret) -> wire.Completion | None:
        """The choices for the mention under the cursor. It never waits for the index."""
        return _views.completion(
            space.complete(caret.text, caret.cursor, limit=_MENU_ROWS, pasted=caret.pasted), caret, space.settings.mode
        )

    @api.post("/{workspace}/preview")
    async def preview(space: Found, draft: wire.Draft, request: Request) -> wire.Preview:
        """The cost so far, with no content. No URL is fetched."""
        attached = uploads.of(space, draft.attachments)
        previewing = chats.of(space, draft.conversation).preview(draft.text, draft.pasted, attached)
        shown = _views.preview(await _while_awaited(previewing, request), space.settings.enabled)
        shown.may_poll = all(map(os.path.isabs, space.roots))
        if draft.pasted:
            unused = await _while_awaited(unused_mentions(space, draft.text, draft.pasted, attached), request)
            shown.unused = [wire.Mention.model_validate(replace(mention, sources=())) for mention in unused]
        return shown

    @api.get("/{workspace}/indexing")
    async def indexing(space: Found) -> wire.Indexing | None:
        """How far the index is that a preview or a turn is waiting for."""
        progress = space.indexing
        return wire.Indexing(done=progress[0], total=progress[1]) if progress else None

    @api.post("/{workspace}/expand")
    async def expand(space: Found, draft: wire.Wanted) -> wire.Expansion:
        attached = uploads.of(space, draft.attachments)
        if draft.standalone and space.settings.mode == "auto":
            result = await space.aexpand(draft.text, pasted=draft.pasted, attachments=attached, mode="inject")
        else:
            result = await chats.of(space, draft.conversation).expand(draft.text, draft.pasted, attached)
        return _views.expansion(result, space.settings.enabled)

    @api.post("/{workspace}/source")
    async def source(space: Found, pointer: wire.Pointer) -> wire.Content:
        """Exactly what the model will get for one source. URLs are fetched only if it is one that is still pending."""
        conversation, attached = chats.of(space, pointer.conversation), uploads.of(space, pointer.attachments)
        shown = _views.content(await conversation.preview(pointer.text, pointer.pasted, attached), pointer)
        if shown.source.status != "pending":
            return shown
        return _views.content(await conversation.expand(pointer.text, pointer.pasted, attached), pointer)

    @api.post("/{workspace}/attachments", openapi_extra=_BYTES)
    async def attach(
        space: Found,
        request: Request,
        name: str,
        conversation: Annotated[str | None, Query(pattern=wire.CONVERSATION)] = None,
        taken: Annotated[list[str] | None, Query()] = None,
    ) -> wire.Attachment:
        """The body is the file. Its name will differ from those in the `conversation`, and from those `taken`."""
        in_use = {*(taken or ()), *chats.of(space, conversation).attached_names()}
        return uploads.add(space, name, await request.body(), in_use)

    @api.post("/{workspace}/chat")
    async def chat(space: Found, message: wire.Message) -> AsyncIterable[wire.Event]:
        """One turn, as JSON Lines. Hanging up stops it, and the conversation keeps what had come by then."""
        try:
            attached = uploads.of(space, message.attachments)
        except UsageError as error:
            yield wire.Event(type="error", text=str(error))
            return
        async with aclosing(chats.turn(space, message, attached)) as events:
            async for event in events:
                yield event

    @api.post("/{workspace}/markdown", response_model_exclude_defaults=True)
    def markdown(space: Found, replies: wire.Replies) -> list[list[list[wire.Piece]]]:
        """For each text, its blocks, each as pieces to build elements from. They hold no HTML."""
        return [_markdown.blocks(text) for text in replies.texts]

    @api.get("/{workspace}/settings")
    def settings(space: Found) -> wire.Settings:
        return keeper.shown(space)

    @api.patch("/{workspace}/settings")
    def change_settings(space: Found, change: wire.Change) -> wire.Settings:
        if policy == "fixed":
            raise HTTPException(403, localise(phrase("settings_fixed"), space.settings.lang))
        keeper.apply(change, space)
        return keeper.shown(space)

    _saved.add_routes(api, find, chats)
    return api


async def _while_awaited(work: Awaitable[T], request: Request) -> T:
    """A browser hangs up on a preview at the next key, and the work then stops too."""

    async def hung_up() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    working, waiting = asyncio.ensure_future(work), asyncio.ensure_future(hung_up())
    try:
        done, _ = await asyncio.wait([working, waiting], return_when=asyncio.FIRST_COMPLETED)
    finally:
        working.cancel()
        waiting.cancel()
    if working not in done:
        raise HTTPException(499, "the client hung up")
    return working.result()


class _Files(StaticFiles):
    def file_response(self, full_path: Any, *arguments: Any, **options: Any) -> Any:
        response = super().file_response(full_path, *arguments, **options)
        # Windows' registry often calls .js plain text, which a browser will not run as a module.
        if str(full_path).endswith(".js"):
            response.headers["content-type"] = "text/javascript; charset=utf-8"
        return response


def _store_problem(request: Request, error: Exception) -> JSONResponse:
    return JSONResponse(wire.Problem(detail=localise(error.args[0], request.state.lang)).model_dump(), 409)


def _problem(_: Request, error: Exception) -> JSONResponse:
    faults = error.errors()[:5] if isinstance(error, RequestValidationError) else []
    detail = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in faults) or str(error)
    return JSONResponse(wire.Problem(detail=clip(detail, 1000)).model_dump(), 422)
