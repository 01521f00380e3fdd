"""The MCP server."""

import sys
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from atref import AtrefError, Workspace
from atref._text import slashed
from atref._wording import localise, needs, say

with needs("mcp"):
    from mcp.server.mcpserver import MCPServer
    from mcp.server.mcpserver.exceptions import ToolError
    from mcp.types import CallToolResult, ContentBlock, ImageContent, TextContent, ToolAnnotations

_MAX_PATHS = 200


def server(workspace: Workspace) -> MCPServer:
    settings = workspace.settings
    made = MCPServer("atref", log_level="WARNING")
    local = ToolAnnotations(read_only_hint=True, open_world_hint=False)

    @contextmanager
    def answering() -> Iterator[None]:
        try:
            if not settings.enabled:
                raise ToolError(localise(say("disabled"), settings.lang))
            yield
        except AtrefError as error:
            raise ToolError(str(error)) from None

    @made.tool(annotations=ToolAnnotations(read_only_hint=True, open_world_hint=not settings.offline))
    async def expand(
        text: str, mode: Literal["inject", "auto", "reference"] | None = None, budget: int | None = None
    ) -> CallToolResult:
        """Get all that the @ mentions in a user's message point at, within a budget of tokens.

        Like @file, @file:10-40, @file#Class.method, @doc.pdf#page=3-5, @app.log#/text/, @dir/, @**/*.py, @git:diff.
        Of what does not fit you get the passages that match the rest of the text. So to find something without knowing
        its file, ask: "@codebase where are failed uploads retried?", in words that the code is likely to use.
        """
        with answering():
            result = await workspace.aexpand(text, mode=mode, budget=budget and min(budget, settings.budget))
        content: list[ContentBlock] = [TextContent(text=result.context or "The text mentions nothing.")]
        images = (source.image for source in result.sources if source.image)
        content += [ImageContent(data=b64encode(one.data).decode(), mime_type=one.media_type) for one in images]
        # Most hosts hand all content to the model, whoever it is marked for. They keep `_meta`, and log stderr.
        receipt = result.receipt()
        print(receipt, file=sys.stderr, flush=True)
        return CallToolResult(content=content, _meta={"atref/receipt": receipt})

    @made.tool(annotations=local, structured_output=False)
    def find(query: str, limit: int = 20) -> str:
        """Find paths by part of a name, an abbreviation, or dir/name. One a line, best first; a folder ends in /."""
        with answering():
            found = workspace.find(query, limit=min(limit, _MAX_PATHS))
        rows = [slashed(match.path, match.kind) for match in found.matches]
        return "\n".join([*(rows or ["[nothing matches]"]), *(["[the index is capped]"] if found.truncated else [])])

    @made.tool(annotations=local, structured_output=False)
    def read(path: str, offset: int = 1, limit: int = 200) -> str:
        """Read `limit` numbered lines of a file or document from line `offset`, or list a folder."""
        with answering():
            return workspace.read(path, offset, limit)

    return made
