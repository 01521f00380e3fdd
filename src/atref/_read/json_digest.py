"""JSON: its shape, and the value at a path such as `a.b.0`."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import get_close_matches
from itertools import islice
from typing import Any, NamedTuple

from atref._code.definition import Definition
from atref._errors import Refusal
from atref._read.digest import Digest, Part
from atref._read.json_stream import KEPT_MEMBERS, Scanner, Skimmed, TooLongError
from atref._syntax.selectors import Symbol
from atref._text import clip, visible, well_formed
from atref._wording import phrase

_MAX_KEYS = 40
# An object with more keys than that is a table by id, and a few of its entries show what they are all like.
_KEYS_OF_A_TABLE = 5
_MAX_DEPTH = 8
_MAX_PATHS = 600
_SAMPLE_CHARS = 80
_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "number", float: "number"}


class Value(NamedTuple):
    name: str
    line: int
    text: str


def json_digest(blocks: Iterable[str]) -> Digest | None:
    """None if it is not JSON after all."""
    try:
        top = _top(blocks)
    except ValueError:
        return None
    parts = [Part(len(path), _row(path, values)) for path, values in islice(_paths((), [top]), _MAX_PATHS)]
    what = f"shape, from up to {KEPT_MEMBERS} items of each array; add #path to the mention for a value"
    return Digest(parts, what, phrase("json_digest"))


def keys(text: str) -> list[Definition]:
    """The paths to offer in completion. They have no lines, since `value_at` finds those."""
    try:
        paths = islice(_paths((), [_top([text])], max_keys=_MAX_PATHS), 1, _MAX_PATHS)
        return [Definition(path, 1, 1, path[-1], len(path) - 1, minor=True, role="key") for path, _ in paths]
    except ValueError as error:
        raise Refusal("unreadable", phrase("not_parsed", cause=error)) from None


def value_at(
    symbol: Symbol, read: Callable[[], Iterable[str]], has_records: bool, max_chars: int, instead: str
) -> Value:
    """`instead` is what to suggest if there is none, and no key is near."""
    near: list[str] = []
    try:
        for name in symbol.shortenings():
            scanner = Scanner(read())
            if _seek(scanner, scanner.records() if has_records else scanner.members(), "", name, near):
                return Value(name, *scanner.source(max_chars))
    except TooLongError:
        raise Refusal("too_large", phrase("selection_too_large")) from None
    except ValueError as error:
        raise Refusal("unreadable", phrase("not_parsed", cause=error)) from None
    close = get_close_matches(symbol.likely, dict.fromkeys(near), 3, 0.75)
    next_step = phrase("did_you_mean", names=", ".join(close)) if close else instead
    raise Refusal("no_symbol", phrase("no_symbol", name=symbol.likely, next=next_step))


def _seek(scanner: Scanner, members: Iterator[str], above: str, wanted: str, passed: list[str]) -> bool:
    """Leaves the scanner at the value. A key may itself hold dots."""
    for key in members:
        path = above + key
        if path == wanted:
            return True
        if len(passed) < _MAX_PATHS:
            passed.append(path)
        if wanted.startswith(path + ".") and scanner.is_at_container():
            if _seek(scanner, scanner.members(), path + ".", wanted, passed):
                return True
        else:
            scanner.skim()
    return False


def _top(blocks: Iterable[str]) -> Any:
    records = Scanner(blocks).skim_records()
    if not records.length or not isinstance(records.members, list) or _members(records.members[0]) is None:
        raise ValueError("it has no array or object")
    return records.members[0] if records.length == 1 else records


def _members(value: Any) -> list[Any] | dict[str, Any] | None:
    members = value.members if isinstance(value, Skimmed) else value
    return members if isinstance(members, list | dict) else None


def _paths(
    path: tuple[str, ...], values: Sequence[Any], max_keys: int = _MAX_KEYS
) -> Iterator[tuple[tuple[str, ...], Sequence[Any]]]:
    """Each path with the values that are found at it. The items of an array all count as its item 0."""
    yield path, values
    if len(path) >= _MAX_DEPTH:
        return
    inside: dict[str, list[Any]] = {}
    for members in map(_members, values[:KEPT_MEMBERS]):
        if isinstance(members, list) and members:
            inside.setdefault("0", []).extend(members[:KEPT_MEMBERS])
        elif isinstance(members, dict):
            for key, value in islice(members.items(), _MAX_PATHS):
                inside.setdefault(key, []).append(value)
    is_table = len(inside) > max_keys and all(_members(some[0]) is not None for some in inside.values())
    for key in islice(inside, _KEYS_OF_A_TABLE if is_table else 2 * max_keys):
        yield from _paths((*path, key), inside[key], max_keys)


def _type_name(value: Any) -> str:
    if isinstance(value, Skimmed):
        value = value.members
    return _TYPES.get(type(value), "null")


def _row(path: tuple[str, ...], values: Sequence[Any]) -> str:
    types = dict.fromkeys(map(_type_name, values))
    lengths = [one.length if isinstance(one, Skimmed) else len(one) for one in values if _members(one) is not None]
    scalars = (json.dumps(one, ensure_ascii=False) for one in values if _members(one) is None and one is not None)
    samples = [clip(one, _SAMPLE_CHARS) for one in islice(dict.fromkeys(islice(scalars, 20)), 3)]
    row = f"{clip('.'.join(path), 200) or '(top)'}: {' or '.join(types)}"
    if lengths:
        row += f" of {min(lengths):,}"
        if max(lengths) > min(lengths):
            row += f" to {max(lengths):,}"
    if samples:
        row += (" = " if len(values) == 1 else ", such as ") + ", ".join(samples)
    return visible(well_formed(row))
