"""`create_agent(model, middleware=[Mentions()])`."""

from base64 import b64encode
from itertools import takewhile
from typing import Any, TypeGuard

from atref import Image
from atref._chat import tools as _tools
from atref._wording import needs
from atref.integrations import _adapter

with needs("langchain"):
    from langchain.agents.middleware import AgentMiddleware, AgentState
    from langchain_core.messages import HumanMessage
    from langchain_core.tools import tool

__all__ = ["Mentions"]


class Mentions(AgentMiddleware):
    """Puts the context before each new user message. `on_receipt` gets the `Expansion` of one with mentions."""

    def __init__(
        self,
        workspace: _adapter.Place = ".",
        *,
        on_receipt: _adapter.OnReceipt | None = None,
        read_tool: bool = False,
        fetch_urls: bool = False,
    ) -> None:
        self._adapter = _adapter.Adapter(workspace, on_receipt, read_tool, fetch_urls)
        self.tools = [tool(_tools.read_tool(self._adapter.workspace))] if read_tool else []

    def before_agent(self, state: AgentState[Any], runtime: Any) -> dict[str, Any]:
        earlier = _earlier(state)
        return {"messages": [_with(self._adapter.before(_texts(one), earlier), one) for one in _new(state)]}

    async def abefore_agent(self, state: AgentState[Any], runtime: Any) -> dict[str, Any]:
        earlier = _earlier(state)
        return {"messages": [_with(await self._adapter.abefore(_texts(one), earlier), one) for one in _new(state)]}


def _earlier(state: AgentState[Any]) -> list[str]:
    """The texts of the last message of the user's that was answered."""
    theirs = [message for message in state["messages"] if _is_the_users(message)]
    answered = theirs[: len(theirs) - len(_new(state))]
    return _texts(answered[-1]) if answered else []


def _is_the_users(message: object) -> TypeGuard[HumanMessage]:
    """A summary is a `HumanMessage` too, and a model wrote it."""
    return isinstance(message, HumanMessage) and "lc_source" not in message.additional_kwargs


def _new(state: AgentState[Any]) -> list[HumanMessage]:
    """The user's messages since the last reply."""
    unanswered = takewhile(lambda message: message.type in ("human", "system"), reversed(state["messages"]))
    return [one for one in unanswered if _is_the_users(one)][::-1]


def _texts(message: HumanMessage) -> list[str]:
    return [block["text"] for block in message.content_blocks if block["type"] == "text"]


def _with(parts: list[str | Image], message: HumanMessage) -> HumanMessage:
    """It keeps its id, so it takes the place of the original."""
    ours = [
        {"type": "text", "text": part}
        if isinstance(part, str)
        else {"type": "image", "base64": b64encode(part.data).decode(), "mime_type": part.media_type}
        for part in parts
    ]
    theirs = [{"type": "text", "text": message.content}] if isinstance(message.content, str) else message.content
    return message.model_copy(update={"content": [*ours, *theirs]}) if ours else message
