"""The tools as a model sees them: their definitions in each provider's format, and the answers to its calls."""

import json
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from atref._errors import AtrefError, UsageError
from atref._expand import tools
from atref._expand.messages import checked_api
from atref._expand.tools import search
from atref._kinds.call import Call
from atref._text import clip, well_formed

_MAX_PATHS = 200
_MAX_LINES = 2_000
_MAX_HITS = 100


class _Parameter(NamedTuple):
    """One with no `default` is required, and is a text."""

    description: str
    default: str | int | None = None


class _Tool(NamedTuple):
    description: str
    parameters: dict[str, _Parameter]
    answer: Callable[..., str]


def _read_file(call: Call, path: str, offset: int, limit: int) -> str:
    return tools.read(path, offset, min(limit, _MAX_LINES), call) or "[empty]"


def _glob(call: Call, pattern: str) -> str:
    notes: list[str] = []
    found = tools.glob(pattern, call, notes)
    more = [f"[… {len(found) - _MAX_PATHS:,} more; narrow the pattern]"] if found[_MAX_PATHS:] else []
    return "\n".join(found[:_MAX_PATHS] + more + notes) or "[no file matches]"


def _grep(call: Call, text: str, pattern: str) -> str:
    return tools.grep(text, pattern, _MAX_HITS, call) or "[no line matches]"


def _search(call: Call, question: str, pattern: str) -> str:
    return search(question, pattern, call) or "[nothing matches; try words that the files are likely to use]"


def _uses(call: Call, name: str) -> str:
    return tools.uses(name, call)


_FILES = _Parameter("Which files to look in.", "**/*")
_QUESTION = _Parameter(
    "It matches words, not meaning. Pass 5 to 8 words that the code itself would use, in English whatever the user's "
    "language: for `how long does it wait?`, `timeout default seconds deadline connect`."
)
_TOOLS = {
    "read_file": _Tool(
        "Read numbered lines of a file or document, or list a folder.",
        {
            "path": _Parameter("From the top of the workspace. For pages, add `#page=3-5`."),
            "offset": _Parameter("The first line.", 1),
            "limit": _Parameter("How many lines.", 200),
        },
        _read_file,
    ),
    "glob": _Tool("List the files that match a pattern.", {"pattern": _Parameter("Such as `src/**/*.py`.")}, _glob),
    "grep": _Tool(
        "Find the lines that hold a text.",
        {"text": _Parameter("Literal, in any case. No regex."), "pattern": _FILES},
        _grep,
    ),
    "search": _Tool(
        "Get the passages that best answer a question, when you do not know the file or the exact text.",
        {"question": _QUESTION, "pattern": _FILES},
        _search,
    ),
    "uses": _Tool(
        "Get every use of a function, class or constant, through aliases, and without its namesakes or comments.",
        {"name": _Parameter("Such as `Cart.total` or `shop/tax.py#apply_tax`. A path alone gives its importers.")},
        _uses,
    ),
}


def definitions(api: str) -> list[dict[str, Any]]:
    checked_api(api)
    key = "input_schema" if api == "anthropic" else "parameters"
    plain = [{"name": name, "description": tool.description, key: _schema(tool)} for name, tool in _TOOLS.items()]
    if api == "openai":
        return [{"type": "function", "function": one} for one in plain]
    if api == "openai-responses":
        # A strict tool can have no optional parameter.
        return [{"type": "function", **one, "strict": False} for one in plain]
    return [{"function_declarations": plain}] if api == "gemini" else plain


def answer(name: str, arguments: str | Mapping[str, Any] | None, call: Call) -> str:
    """A model's mistake is told to the model, which can then correct it."""
    try:
        if name not in _TOOLS:
            raise UsageError(f"there is no such tool; use one of: {', '.join(_TOOLS)}")
        return well_formed(_TOOLS[name].answer(call, **_values(_TOOLS[name], arguments)))
    except AtrefError as error:
        return well_formed(f"[error: {error}]")


def _schema(tool: _Tool) -> dict[str, Any]:
    properties: dict[str, dict[str, Any]] = {}
    for name, (description, default) in tool.parameters.items():
        properties[name] = {"type": "integer" if isinstance(default, int) else "string", "description": description}
        if default is not None:
            properties[name]["default"] = default
    required = [name for name, parameter in tool.parameters.items() if parameter.default is None]
    return {"type": "object", "properties": properties, "required": required}


def _values(tool: _Tool, arguments: str | Mapping[str, Any] | None) -> dict[str, Any]:
    try:
        given = json.loads(arguments or "{}") if isinstance(arguments, str) else arguments or {}
    except (ValueError, RecursionError) as error:
        raise UsageError(f"the arguments are not valid JSON: {error}") from None
    if not isinstance(given, Mapping):
        raise UsageError("the arguments must be a JSON object")
    for name in given:
        if name not in tool.parameters:
            raise UsageError(f"{clip(str(name), 40)}: there is no such argument; use {', '.join(tool.parameters)}")
    return {name: _value(name, given.get(name), parameter.default) for name, parameter in tool.parameters.items()}


def _value(name: str, given: object, default: str | int | None) -> str | int:
    if given is None:
        if default is None:
            raise UsageError(f"{name}: this argument is required")
        return default
    if isinstance(default, int):
        # Small models write numbers as texts, and Gemini writes them as floats.
        digits = str(given).removesuffix(".0")
        if not (digits.isdecimal() and len(digits) < 16):
            raise UsageError(f"{name}: must be a whole number")
        return int(digits)
    if not isinstance(given, str):
        raise UsageError(f"{name}: must be a text")
    return given
