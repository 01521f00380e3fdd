"""Reads past the `#if` of C, C++ and C#, which their grammars allow only around whole statements."""

import re
from itertools import pairwise

_NOT_CODE = re.compile(
    r"""//.*|/\*(?s:.*?)(?:\*/|\Z)|R"(\w{0,16})\((?s:.*?)(?:\)\1"|\Z)|"(?:[^"\\\n]|\\(?s:.))*+"?"""
    r"""|(?<!\w)'(?:[^'\\\n]|\\.){1,10}'|^[ \t]*+\#(?:\\\n|//.*|"[^"\n]*+"|/\*(?s:.*?)(?:\*/|\Z)|.)*""",
    re.MULTILINE,
)
_CONDITIONAL = re.compile(r"[ \t]*#[ \t]*(if|el|endif)")
_NEVER = re.compile(r"[ \t]*#[ \t]*if[ \t]+(?:0|false)\b")
# Each level is read again by the one around it.
_MAX_NESTING = 10
# What a statement may follow, and end in. The empty string is the start of the file, or a branch with no code.
_BOUNDARIES = ("", ";", "{", "}", ":")


def code_of(text: str) -> str:
    """The text with spaces in place of its comments, strings and directives."""
    return _NOT_CODE.sub(lambda found: blank(found[0]), text)


def blank(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n"))


def without_split_statements(text: str) -> str:
    """Where an `#if` cuts through a statement, one branch is kept, and the rest of it is left blank."""
    lines, code = text.split("\n"), code_of(text).split("\n")
    # For each `#if` that is open: the last character of code before it, and the lines of its directives.
    unclosed: list[tuple[str, list[int]]] = []
    last_character = ""
    for index, line in enumerate(lines):
        directive = _CONDITIONAL.match(line)
        if not directive:
            last_character = code[index].rstrip()[-1:] or last_character
        elif directive[1] == "if":
            unclosed.append((last_character, [index]))
        elif unclosed:
            unclosed[-1][1].append(index)
            if directive[1] == "endif":
                before, directives = unclosed.pop()
                if len(unclosed) >= _MAX_NESTING:
                    continue
                for hidden in _to_hide(before, directives, lines, code):
                    # As a comment, the `#if` keeps a definition joined to the comments above it.
                    lines[hidden] = "//" if hidden == directives[0] else ""
                    code[hidden] = ""
    return "\n".join(lines)


def _to_hide(before: str, directives: list[int], lines: list[str], code: list[str]) -> list[int]:
    spans = [range(start + 1, stop) for start, stop in pairwise(directives)]
    branches = ["".join(code[span.start : span.stop]).strip() for span in spans]
    if not any(branches):
        return []
    is_balanced = all(one.count("{") == one.count("}") and one.count("(") == one.count(")") for one in branches)
    is_between_statements = is_balanced and before in _BOUNDARIES
    if is_between_statements and all(one[-1:] in _BOUNDARIES and not one.startswith("else") for one in branches):
        return []
    hidden = []
    for index in directives:
        hidden.append(index)
        while lines[hidden[-1]].endswith("\\") and hidden[-1] + 1 < len(lines):
            hidden.append(hidden[-1] + 1)
    # Branches that hold statements of their own can be read one after the other.
    if is_balanced and before not in ("(", ")", "=") and all(";" in one for one in branches if one):
        return hidden
    kept = 1 if _NEVER.match(lines[directives[0]]) else 0
    return hidden + [index for place, span in enumerate(spans) if place != kept for index in span]
