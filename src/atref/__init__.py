"""The @ in an LLM prompt box. These names are the public API; everything else is private."""

from typing import TYPE_CHECKING

from atref._errors import AtrefError, Refusal, UsageError

if TYPE_CHECKING:
    from atref._envelope import is_context
    from atref._expand.expansion import Budget, Expansion
    from atref._files.storage import FileInfo, Files
    from atref._history.shrinking import shrink
    from atref._picker.completion import Choice, Completion, Edit
    from atref._picker.results import Found, Match
    from atref._settings.values import FileRule, Settings
    from atref._tokens import estimate_tokens
    from atref._types import Image, Item, Mention, Request, Source
    from atref._workspace import Workspace, expand

__all__ = [
    "AtrefError",
    "Budget",
    "Choice",
    "Completion",
    "Edit",
    "Expansion",
    "FileInfo",
    "FileRule",
    "Files",
    "Found",
    "Image",
    "Item",
    "Match",
    "Mention",
    "Refusal",
    "Request",
    "Settings",
    "Source",
    "UsageError",
    "Workspace",
    "estimate_tokens",
    "expand",
    "is_context",
    "shrink",
]

# Loaded on first use: hooks and `atref find` start once per keystroke or prompt, and need few of these.
_LAZY = {
    "estimate_tokens": "atref._tokens",
    "is_context": "atref._envelope",
    "shrink": "atref._history.shrinking",
    **dict.fromkeys(("FileRule", "Settings"), "atref._settings.values"),
    **dict.fromkeys(("Workspace", "expand"), "atref._workspace"),
    **dict.fromkeys(("FileInfo", "Files"), "atref._files.storage"),
    **dict.fromkeys(("Choice", "Completion", "Edit"), "atref._picker.completion"),
    **dict.fromkeys(("Found", "Match"), "atref._picker.results"),
    **dict.fromkeys(("Budget", "Expansion"), "atref._expand.expansion"),
    **dict.fromkeys(("Image", "Item", "Mention", "Request", "Source"), "atref._types"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name not in _LAZY:
            raise AttributeError(f"module 'atref' has no attribute {name!r}")
        return getattr(import_module(_LAZY[name]), name)
