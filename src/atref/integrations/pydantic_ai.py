"""`Agent(model, capabilities=[Mentions()])`."""

from dataclasses import replace
from typing import Any

from atref._chat import tools as _tools
from atref._wording import needs
from atref.integrations import _adapter

with needs("pydantic-ai"):
    from pydantic_ai import BinaryContent, FunctionToolset, RunContext
    from pydantic_ai import messages as wire
    from pydantic_ai.capabilities import AbstractCapability

__all__ = ["Mentions"]


class Mentions(AbstractCapability[Any]):
    """Puts the context before the prompt of each run. `on_receipt` gets the `Expansion` of a prompt with mentions."""

    def __init__(
        self,
        workspace: _adapter.Place = ".",
        *,
        on_receipt: _adapter.OnReceipt | None = None,
        read_tool: bool = False,
        fetch_urls: bool = False,
    ) -> None:
        super().__init__()
        self._adapter = _adapter.Adapter(workspace, on_receipt, read_tool, fetch_urls)
        self._toolset = FunctionToolset[Any]([_tools.read_tool(self._adapter.workspace)]) if read_tool else None

    def get_toolset(self) -> FunctionToolset[Any] | None:
        return self._toolset

    async def process_history(self, ctx: RunContext[Any], messages: list[wire.ModelMessage]) -> list[wire.ModelMessage]:
        # Later steps carry what tools returned, which can take the form of a user's part too.
        if ctx.run_step > 1 or not isinstance(request := messages[-1], wire.ModelRequest):
            return messages
        has_tool_output, earlier = _has_tool_output(request), _earlier(messages[:-1])
        parts = [
            await self._expanded(part, earlier)
            if isinstance(part, wire.UserPromptPart) and (not has_tool_output or part.content == ctx.prompt)
            else part
            for part in request.parts
        ]
        return [*messages[:-1], replace(request, parts=parts)]

    async def _expanded(self, part: wire.UserPromptPart, earlier: list[str]) -> wire.UserPromptPart:
        theirs = [part.content] if isinstance(part.content, str) else part.content
        ours = [
            one
            if isinstance(one, str)
            else BinaryContent(one.data, media_type=one.media_type, vendor_metadata={"detail": "high"})
            for one in await self._adapter.abefore(_texts(part), earlier)
        ]
        return replace(part, content=[*ours, *theirs]) if ours else part


def _has_tool_output(request: wire.ModelRequest) -> bool:
    return any(isinstance(part, wire.ToolReturnPart | wire.RetryPromptPart) for part in request.parts)


def _earlier(messages: list[wire.ModelMessage]) -> list[str]:
    """The texts of the user's last message among these."""
    for message in reversed(messages):
        if isinstance(message, wire.ModelRequest) and not _has_tool_output(message):
            parts = [part for part in message.parts if isinstance(part, wire.UserPromptPart)]
            if parts:
                return _texts(parts[-1])
    return []


def _texts(part: wire.UserPromptPart) -> list[str]:
    theirs = [part.content] if isinstance(part.content, str) else part.content
    return [one if isinstance(one, str) else one.content for one in theirs if isinstance(one, str | wire.TextContent)]
