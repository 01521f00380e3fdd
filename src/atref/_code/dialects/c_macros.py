"""Hides the macros that annotate C and C++ declarations, at which a parser with no preprocessor loses its way.

A macro is told by its capitals, and an annotation by standing where the language allows no name.
"""

import re

from atref._code.dialects.preprocessor import blank, code_of

_CAPITALS = r"_*+[A-Z][A-Z0-9_]{2,}+\b"
_ARGUMENTS = r"\((?:[^();{}]|\((?:[^();{}]|\([^();{}]*+\))*+\))*+\)"
# Whatever its case, a word between a pointer's star and its name annotates it: `char* _Nullable name`.
_OF_A_POINTER = (
    rf"(?:(?<=\* )|(?<=\(\*))(?!const\b|volatile\b)\w++(?=\s++(?!{_CAPITALS}|__|const\b|and\b|or\b)[A-Za-z_])"
)
_MACRO = re.compile(rf"(?P<of_a_pointer>{_OF_A_POINTER})|\b{_CAPITALS}(?P<arguments>[ \t]*+{_ARGUMENTS})?")
_QUALIFIER = r"(?:(?:const|volatile|override|final)\b|noexcept\b(?:\([^;{}]*?\))?|&)"
_MORE_MACROS = rf"(?:\s*+{_CAPITALS}(?:{_ARGUMENTS})?){{0,5}}"
_TYPE = r"[\w:]++(?:<[^;{}()]{0,200}>(?:::\w++)?)?"
_KEYWORDS = frozenset(
    """
    auto bool case char class const constexpr delete do double else enum explicit extern float for friend goto if inline
    int long mutable namespace new operator register return short signed sizeof static struct switch throw typedef
    typename union unsigned using virtual void volatile while
    """.split()  # noqa: SIM905
)
_BUILT_IN_TYPES = ("bool", "char", "double", "float", "int", "long", "short", "void")
# No declaration is longer than this before its macro.
_LOOK_BACK = 2_000

# What comes after a macro in each of the places where one annotates.
_CLASS_NAME = re.compile(rf"{_MORE_MACROS}(?:\s*+\[\[[^\[\]]*+\]\])?\s++(?!final\b){_TYPE}\s*+(?:final\b|\{{|:(?!:))")
_END_OF_SIGNATURE = re.compile(
    rf"(?:\s*+(?:{_QUALIFIER}|{_CAPITALS}(?:{_ARGUMENTS})?)){{0,8}}\s*+(?:[{{;=:]|->|requires\b)"
)
_END_OF_VARIABLE = re.compile(rf"{_MORE_MACROS}\s*+[;={{,)]")
_TYPE_AND_NAME = re.compile(
    rf"\s++(?!operator\b|const\s++[*&]|\w++\s++{_CAPITALS}\([^;{{}}]*+;){_TYPE}[\s*&]++[A-Za-z_~]"
)
_FUNCTION_NAME = re.compile(r"\s++[A-Za-z_][\w:]*+\(")
_NEXT_STATEMENT = re.compile(r"[ \t]*+\n\s*+(?:[A-Za-z_~}\[]|\Z)")
_NO_NAME = re.compile(r"\s*+(?:\Z|(?:public|protected|private|template|namespace|class|struct|using|typedef)\b)")
_BLOCK_START, _BLOCK_END = re.compile(r"\s*+\{"), re.compile(r"\s*+\}")


def without_annotations(text: str) -> str:
    """Each becomes a comment on the same lines, so one on the line above a definition still belongs to it."""
    code = code_of(text)
    parts, done = [], 0
    # The end of the code before the macro in hand, without the annotations in it.
    before, seen = "", 0
    for macro in _MACRO.finditer(code):
        before = (before + code[seen : macro.start()])[-_LOOK_BACK:]
        seen = macro.end()
        if macro["of_a_pointer"] or _annotates(macro, before):
            parts += [text[done : macro.start()], f" /*{blank(macro[0])}*/"]
            done = seen
        elif _is_a_statement(macro, before):
            parts += [text[done : macro.start()], blank(macro[0])]
            done = seen
        else:
            before += macro[0]
    return "".join(parts) + text[done:]


def _is_a_statement(macro: re.Match[str], before: str) -> bool:
    """`DEFINE_FLAG(int, port, 80);` at the margin, whose arguments are neither parameters nor expressions."""
    is_at_margin = before[-1:] in ("", "\n") and before.rstrip()[-1:] in ("", ";", "{", "}")
    return is_at_margin and bool(macro["arguments"]) and macro.string.startswith(";", macro.end())


def _annotates(macro: re.Match[str], before: str) -> bool:
    def is_followed_by(pattern: re.Pattern[str]) -> bool:
        return pattern.match(macro.string, macro.end()) is not None

    rest, word = _last_word(before)
    if word in ("class", "struct", "union", "enum"):
        return is_followed_by(_CLASS_NAME)
    if _ends_a_signature(before):
        # One that starts a line starts something new, as `TEST(a, b) {` does.
        return not before.endswith("\n") and is_followed_by(_END_OF_SIGNATURE)
    if not word and rest[-1:] in ("", ";", "{", "}", ":") and not rest.endswith("::"):
        if is_followed_by(_TYPE_AND_NAME):
            return True
        if macro["arguments"]:
            return is_followed_by(_NEXT_STATEMENT)
        # Not the base in `class Cart : BASE {`, nor the only member in `enum { ONE }`.
        is_try = not rest.endswith(":") and is_followed_by(_BLOCK_START)
        return is_try or is_followed_by(_NO_NAME) or (not rest.endswith("{") and is_followed_by(_BLOCK_END))
    if word in _BUILT_IN_TYPES or (word and word not in _KEYWORDS) or (not word and rest[-1:] in "*&>"):
        if is_followed_by(_TYPE_AND_NAME) or (not rest.endswith(">") and is_followed_by(_FUNCTION_NAME)):
            return True
        return _is_a_variable(rest, word) and is_followed_by(_END_OF_VARIABLE)
    if word == "explicit":
        return is_followed_by(_FUNCTION_NAME)
    return word in ("static", "inline", "extern", "virtual", "constexpr") and is_followed_by(_TYPE_AND_NAME)


def _last_word(code: str) -> tuple[str, str]:
    """What stands before the last word, and the word, which is empty if the code ends in punctuation."""
    code = code.rstrip()
    start = len(code)
    while start and (code[start - 1].isalnum() or code[start - 1] == "_"):
        start -= 1
    return code[:start].rstrip(), code[start:]


def _is_a_variable(before: str, word: str) -> bool:
    """Whether the word is the name in `int count`, and not the type in `static Status`."""
    if not word or word in _KEYWORDS:
        return False
    type_name = _last_word(before)[1]
    if not type_name:
        return before.endswith(("*", "&", ">"))
    return type_name in _BUILT_IN_TYPES or type_name not in _KEYWORDS or before.endswith(("* const", "*const"))


def _ends_a_signature(code: str) -> bool:
    """Whether it ends in a function's parameters and qualifiers, and not in a cast or a condition."""
    rest, word = _last_word(code.rstrip().rstrip("&"))
    while word in ("const", "volatile", "noexcept", "override", "final"):
        rest, word = _last_word(rest.rstrip("&"))
    if word or not rest.endswith(")"):
        return False
    opening, closing = rest.rfind("("), len(rest) - 1
    while opening >= 0 and (closing := rest.rfind(")", 0, closing)) > opening:
        opening = rest.rfind("(", 0, opening)
    if opening < 0:
        return False
    name = _last_word(rest[:opening])[1]
    return (bool(name) and name not in _KEYWORDS) or "operator" in rest[max(0, opening - 20) : opening]
