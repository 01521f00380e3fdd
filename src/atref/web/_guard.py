"""Checks each request's token, `Host`, `Origin` and size before any route sees it."""

import hmac
import re
from collections.abc import Callable, Collection
from pathlib import Path

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from atref.web._uploads import MAX_UPLOAD_BYTES

# A prompt at its 5 MB limit, with room for JSON's escapes.
MAX_BODY_BYTES = 16 << 20
_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")
_NAME = r"[\w-]+(?:\.[\w-]+)*|\[[0-9a-f:.]+\]"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' data:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def is_a_host_pattern(text: object) -> bool:
    return isinstance(text, str) and re.fullmatch(rf"(?:\*\.)?(?:{_NAME})", text.lower(), re.ASCII) is not None


class Guard:
    """With no token the host's own authentication is trusted. `lang` is for the page that tells of a wrong one."""

    def __init__(
        self, app: ASGIApp, token: str | None, hosts: Collection[str], page: Path, lang: Callable[[], str]
    ) -> None:
        self._hosts = {*_LOOPBACK, *map(str.lower, hosts)}
        self._app = app
        self._page = page
        self._lang = lang
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        received = 0
        limit = MAX_UPLOAD_BYTES if scope["path"].endswith("/attachments") else MAX_BODY_BYTES

        async def limited() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise HTTPException(413, f"the request is over {limit >> 20} MB")
            return message

        async def hardened(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._objection(HTTPConnection(scope)) or self._app)(scope, limited, hardened)

    def _answers_to(self, host: str) -> bool:
        found = re.fullmatch(rf"({_NAME})(?::\d+)?", host.lower(), re.ASCII)
        if found is None:
            return False
        return any(found[1].endswith(one[1:]) if one[0] == "*" else found[1] == one for one in self._hosts)

    def _objection(self, request: HTTPConnection) -> Response | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        # Any other name means that a stranger's domain has been pointed at this machine.
        if not self._answers_to(host):
            detail = "the Host header must be 127.0.0.1, localhost or a name in create_app's hosts"
            return JSONResponse({"detail": detail}, 403)
        if origin is not None and origin.partition("://")[2] != host:
            return JSONResponse({"detail": "the Origin header names another site"}, 403)
        # A module's own imports cannot carry a token, and these files are the same for everyone.
        path = request.scope["path"].removeprefix(request.scope.get("root_path", ""))
        is_static = path.startswith("/static/")
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        given = bearer or request.query_params.get("token", "")
        if self._token and not is_static and not hmac.compare_digest(given.encode(), self._token.encode()):
            headers = {"WWW-Authenticate": "Bearer", "Content-Language": self._lang()}
            # The page holds nothing private, and tells a person what to do.
            if path == "/" and "text/html" in request.headers.get("accept", ""):
                return FileResponse(self._page, 401, headers)
            detail = "the token is missing or wrong; open the address that `atref web` printed"
            return JSONResponse({"detail": detail}, 401, headers)
        return None
