"""`Agent(model, capabilities=[Mentions()])`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from atref._wording import needs
from atref.integrations import _adapter

with needs("pydantic-ai"):
    from pydantic_ai import BinaryContent, FunctionToolset, RunContext
    from pydantic_ai import messages as wire
    from pydantic_ai.capabilities import AbstractCapability
    from pydantic_ai.direct import model_request
    from pydantic_ai.models import Model, ModelRequestContext

__all__ = ["Mentions"]

_PART_MAKERS = _adapter.PartMakers(
    str, lambda image: BinaryContent(image.data, media_type=image.media_type, vendor_metadata={"detail": "high"})
)


class Mentions(AbstractCapability[Any]):
    """Puts the context before the prompt of each run. `on_receipt` gets the `Expansion` of a prompt with mentions.

    With `search_words=True`, the run's model is asked for those where they help. It may also be a function.
    """

    def __init__(
        self,
        workspace: _adapter.WorkspaceOrRoot = ".",
        *,
        on_receipt: _adapter.OnReceipt | None = None,
        read_tool: bool = False,
        fetch_urls: bool = False,
        follow_up: bool = False,
        search_words: bool | _adapter.AskModel = False,
    ) -> None:
        super().__init__()
        self._adapter = _adapter.Adapter(workspace, on_receipt, read_tool, fetch_urls, follow_up, _PART_MAKERS)
        self._search_words = search_words
        self._toolset = FunctionToolset[Any]([self._adapter.read_tool()]) if read_tool else None

    def get_toolset(self) -> FunctionToolset[Any] | None:
        return self._toolset

    async def process_history(self, ctx: RunContext[Any], messages: list[wire.ModelMessage]) -> list[wire.ModelMessage]:
        # Later steps carry what tools returned, which can take the form of a user's part too.
        if ctx.run_step > 1 or not isinstance(request := messages[-1], wire.ModelRequest):
            return messages
        earlier = _prompts(messages[:-1])
        new = _prompts([request]) or [part for part in _user_parts(request) if part.content == ctx.prompt]
        contents = self._adapter.shrunk([_parts(part) for part in earlier])
        for part in new:
            contents.append(await self._adapter.aexpanded(_parts(part), contents, self._ask(ctx)))
        return _with_contents(messages, [*earlier, *new], contents)

    async def prepare_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        prompts = _prompts(request_context.messages)
        contents, words = _adapter.repaired([_parts(part) for part in prompts])
        if words:
            contents[-1] = await self._adapter.aexpanded(words, contents[:-1], self._ask(ctx))
        request_context.messages = _with_contents(request_context.messages, prompts, contents)
        return request_context

    def _ask(self, ctx: RunContext[Any]) -> _adapter.AskModel | None:
        async def ask(request: str) -> str:
            assert isinstance(ctx.model, Model)
            messages = [wire.ModelRequest([wire.UserPromptPart(request)])]
            response = await model_request(ctx.model, messages, model_settings={"thinking": False})
            ctx.usage.incr(response.usage)
            return response.text or ""

        if isinstance(self._search_words, bool):
            return ask if self._search_words else None
        return self._search_words


def _prompts(messages: Sequence[wire.ModelMessage]) -> list[wire.UserPromptPart]:
    """Beside a tool's output, a user's part may be the tool's too."""
    requests = (message for message in messages if isinstance(message, wire.ModelRequest))
    return [part for request in requests if not _has_tool_output(request) for part in _user_parts(request)]


def _user_parts(request: wire.ModelRequest) -> list[wire.UserPromptPart]:
    return [part for part in request.parts if isinstance(part, wire.UserPromptPart)]


def _has_tool_output(request: wire.ModelRequest) -> bool:
    return any(isinstance(part, wire.ToolReturnPart | wire.RetryPromptPart) for part in request.parts)


def _parts(prompt: wire.UserPromptPart) -> _adapter.Parts:
    return [prompt.content] if isinstance(prompt.content, str) else list(prompt.content)


def _with_contents(
    messages: Sequence[wire.ModelMessage], prompts: Sequence[wire.UserPromptPart], contents: Sequence[_adapter.Parts]
) -> list[wire.ModelMessage]:
    pairs = zip(prompts, contents, strict=True)
    changed = {id(prompt): replace(prompt, content=parts) for prompt, parts in pairs if parts != _parts(prompt)}
    return [
        replace(message, parts=[changed.get(id(part), part) for part in message.parts])
        if isinstance(message, wire.ModelRequest) and any(id(part) in changed for part in message.parts)
        else message
        for message in messages
    ]
