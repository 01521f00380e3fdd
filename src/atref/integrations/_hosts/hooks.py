"""Each host's prompt hook: where the user's words are in its call, the answer that it reads, and its cap.

Every prompt pays for importing this, mention or not.
"""

import re
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from atref import UsageError
from atref._text import clip
from atref.integrations._hosts.caps import CLAUDE_CODE_HOOK, CODEX_HOOK, Cap, Divider

Json = dict[str, Any]

# Claude Code caps the message for the person as it does the context.
_MAX_RECEIPT = 5_000
# The elements in which a host hands its hook what an agent or a service wrote.
_CLAUDE_CODE_RELAYS = "task-notification|teammate-message|agent-message|cross-session-message|channel(?= source=)"
_COPILOT_RELAYS = "system_notification"


class Hook(NamedTuple):
    """`words` is empty for a prompt that a model wrote. `reply` takes the context and the receipt.

    It and `failure` give the objects to print, one a line.
    """

    words: Callable[[Any], str]
    reply: Callable[[str, str], list[Json]]
    failure: Callable[[str], list[Json]]
    cap: Cap | None = None
    divider: Callable[[str, str, str], Divider] = Divider


def text_field(call: Any, name: str) -> str:
    if not isinstance(call, dict) or not isinstance(value := call.get(name), str):
        raise UsageError(f"stdin must be a JSON object with the text `{name}`")
    return value


def _parts(call: Any, name: str) -> list[Json]:
    parts = call.get(name) if isinstance(call, dict) else None
    if not isinstance(parts, list) or not all(isinstance(part, dict) for part in parts):
        raise UsageError(f"stdin must be a JSON object with a list of parts in `{name}`")
    return parts


def _typed(parts: list[Json]) -> str:
    typed = (part for part in parts if part.get("type") == "text" and not part.get("synthetic"))
    return "\n\n".join(text_field(part, "text") for part in typed)


def _prompt(call: Any) -> str:
    """Hosts call the hook for what a model asks of a subagent too, and then name that agent."""
    prompt = text_field(call, "prompt")
    return "" if call.get("agent_id") or call.get("parentAgentId") else prompt


def _prompt_without(relays: str, call: Any) -> str:
    """An element runs to its last closing tag, since what a model wrote may have one too."""
    prompt = _prompt(call)
    return re.sub(rf"(?ms)^<({relays})[ >](?:.*</\1>|.*)", "", prompt) if "<" in prompt else prompt


def _claude_code_divider(prompt: str, cwd: str, lang: str) -> Divider:
    from atref.integrations._hosts.claude_share import ClaudeDivider

    return ClaudeDivider(prompt, cwd, lang)


def _opencode_words(call: Any) -> str:
    """A path that was chosen in opencode's picker comes with a part of its own, which has the file."""
    parts = _parts(call, "parts")
    words = _typed(parts)
    for part in parts:
        if picked := part.get("source", {}).get("text", {}).get("value"):
            words = re.sub(rf"{re.escape(picked)}(?![\w/#-]|[.:]+\w)", "", words, count=1, flags=re.ASCII)
    return words


def _prompt_submit_reply(context: str, receipt: str) -> list[Json]:
    reply: Json = {"systemMessage": clip(receipt, _MAX_RECEIPT)}
    if context:
        reply["hookSpecificOutput"] = {"hookEventName": "UserPromptSubmit", "additionalContext": context}
    return [reply]


def _copilot_reply(context: str, receipt: str) -> list[Json]:
    return [{"type": "progress", "message": receipt}, {"additionalContext": context} if context else {}]


def _kimi_reply(context: str, receipt: str) -> list[Json]:
    """Its one message goes to the model and the person alike, so there is no place for a receipt."""
    return [{"message": context}] if context else []


def _plugin_reply(context: str, receipt: str) -> list[Json]:
    return [{"context": context, "receipt": receipt}]


def _under(key: str) -> Callable[[str], list[Json]]:
    return lambda message: [{key: message}]


HOOKS = {
    "claude-code": Hook(
        partial(_prompt_without, _CLAUDE_CODE_RELAYS),
        _prompt_submit_reply,
        _under("systemMessage"),
        CLAUDE_CODE_HOOK,
        _claude_code_divider,
    ),
    "codex": Hook(_prompt, _prompt_submit_reply, _under("systemMessage"), CODEX_HOOK),
    "copilot": Hook(
        partial(_prompt_without, _COPILOT_RELAYS), _copilot_reply, lambda message: _copilot_reply("", message)
    ),
    "kimi": Hook(lambda call: _typed(_parts(call, "prompt")), _kimi_reply, _under("message")),
    "opencode": Hook(_opencode_words, _plugin_reply, _under("error")),
    "dsh": Hook(_prompt, _plugin_reply, _under("error")),
}
