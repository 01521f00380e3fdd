"""The keys of YAML and TOML files, as definitions."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from atref._code.definition import Definition
from atref._errors import Refusal
from atref._wording import phrase

_MAX_DEPTH = 30
# A shorter or deeper key is quicker to read than to list.
_OUTLINED_LINES, _OUTLINED_DEPTH = 5, 2

Path = tuple[str, ...]


@dataclass
class _Open:
    """A mapping or a sequence that is being read. `key` is set between a mapping's key and the end of its value."""

    is_mapping: bool
    items: int = 0
    key: str | None = None
    first: int = 0


def yaml_keys(lines: list[str]) -> list[Definition]:
    """From the parser's events, so that no alias is expanded and no tag is run."""
    import yaml

    # YAML ends a line at these too, and our numbering does not.
    text = re.sub("[\x85\u2028\u2029]", " ", "\n".join(lines))
    found, last = [], 0
    stack: list[_Open] = []
    try:
        for event in yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            assert event.start_mark and event.end_mark
            if isinstance(event, yaml.NodeEvent) and stack and stack[-1].key is None:
                around = stack[-1]
                around.first = event.start_mark.line + 1
                around.items += 1
                around.key = str(getattr(event, "value", "?") if around.is_mapping else around.items - 1)
                if around.is_mapping and not isinstance(event, yaml.CollectionStartEvent):
                    last = around.first
                    continue
            if isinstance(event, yaml.CollectionStartEvent):
                if len(stack) == _MAX_DEPTH:
                    raise Refusal("unreadable", phrase("not_parsed", cause="nested too deeply"))
                stack.append(_Open(isinstance(event, yaml.MappingStartEvent)))
                continue
            if isinstance(event, yaml.CollectionEndEvent):
                stack.pop()
            # The end of an indented block is an empty event, which stands where the next key does.
            if event.end_mark.index > event.start_mark.index:
                last = event.end_mark.line + bool(event.end_mark.column)
            if stack and isinstance(event, yaml.NodeEvent | yaml.CollectionEndEvent):
                found.append(_key(tuple(str(one.key) for one in stack), stack[-1].first, max(last, stack[-1].first)))
                stack[-1].key = None
    except yaml.YAMLError as error:
        raise Refusal("unreadable", phrase("not_parsed", cause=" ".join(str(error).split())[:120])) from None
    return sorted(found, key=lambda one: (one.first, one.depth))


def toml_keys(lines: list[str]) -> list[Definition]:
    """A value inside an inline table or an array has the lines of its whole statement."""
    try:
        tomllib.loads("\n".join(lines))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise Refusal("unreadable", phrase("not_parsed", cause=error)) from None
    spans: list[tuple[Path, int, int]] = []
    # For each path whose lines have not yet been broken by another's, its place in `spans`.
    running: dict[Path, int] = {}
    repeats: dict[Path, int] = {}
    table: Path = ()
    for first, last, parsed in _statements(lines):
        if lines[first - 1].lstrip().startswith("["):
            table = _table_path(parsed, repeats)
            parsed = {}
        paths = [*(table[:depth] for depth in range(1, len(table) + 1)), *_paths_in(parsed, table)]
        running = {path: running.get(path, -1) for path in paths}
        for path, place in running.items():
            if place < 0:
                running[path] = len(spans)
                spans.append((path, first, last))
            else:
                spans[place] = path, spans[place][1], last
    return [_key(*span) for span in spans]


def _statements(lines: list[str]) -> Iterator[tuple[int, int, dict[str, Any]]]:
    """A statement is the fewest lines that parse by themselves."""
    first = 1
    for last, line in enumerate(lines, 1):
        if last > first and not re.search(r"""(?:[\]}]|"{3}|'{3})\s*(?:#.*)?$""", line):
            continue
        try:
            parsed = tomllib.loads("\n".join(lines[first - 1 : last]))
        except tomllib.TOMLDecodeError:
            continue
        if parsed:
            yield first, last, parsed
        first = last + 1


def _table_path(header: Any, repeats: dict[Path, int]) -> Path:
    """`[[a]]` is the next item of `a`, and `[a.b]` after it lies in that item."""
    path: Path = ()
    while header:
        ((key, header),) = header.items()
        path = (*path, key)
        if isinstance(header, list):
            repeats[path], header = repeats.get(path, -1) + 1, None
        if path in repeats:
            path = (*path, str(repeats[path]))
    return path


def _paths_in(value: Any, above: Path) -> Iterator[Path]:
    members: Iterable[tuple[Any, Any]] = ()
    if isinstance(value, dict):
        members = value.items()
    elif isinstance(value, list):
        members = enumerate(value)
    for key, inner in members:
        yield (*above, str(key))
        yield from _paths_in(inner, (*above, str(key)))


def _key(path: Path, first: int, last: int) -> Definition:
    minor = len(path) > _OUTLINED_DEPTH or last - first + 1 < _OUTLINED_LINES
    return Definition(tuple(".".join(path).split(".")), first, last, path[-1], len(path) - 1, minor, "key")
