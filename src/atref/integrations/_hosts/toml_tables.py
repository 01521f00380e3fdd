"""Edits a TOML array of tables, such as `[[hooks]]`, with the same three calls as `jsonc`. All else stays as it is.

`NamedTables` does so for a table in a table, such as `[mcp_servers.atref]`.
"""

import re
import tomllib
from typing import Any

import tomlkit

from atref.integrations._hosts.jsonc import Keys


def parse(text: str) -> dict[str, Any]:
    return tomllib.loads(text.removeprefix("\ufeff"))


def put(text: str, keys: Keys, value: Any) -> str:
    """Adds the array `(name,)` or the table `(name, index)`, or sets the value `(name, index, key)`."""
    name = str(keys[0])
    if len(keys) == 3 or (name in parse(text) and not _tables(text, _array(name))):
        return _edited(text, keys, value)
    return _appended(text, {name: value if len(keys) == 1 else [value]})


def delete(text: str, keys: Keys) -> str:
    """Removes the array `(name,)` or the table `(name, index)`."""
    tables = _tables(text, _array(str(keys[0])))
    if not tables:
        return _edited(text, keys, None)
    return _without(text, tables if len(keys) == 1 else [tables[int(keys[1])]])


class NamedTables:
    parse = staticmethod(parse)

    def put(self, text: str, keys: Keys, value: Any) -> str:
        """Adds the table `(outer,)` or `(outer, name)`, or sets the value `(outer, name, key)`."""
        if len(keys) == 3:
            return _edited(text, keys, value)
        return _appended(text, {str(keys[0]): value if len(keys) == 1 else {keys[1]: value}})

    def delete(self, text: str, keys: Keys) -> str:
        """Removes the table `(outer,)` or `(outer, name)`, with the tables in it."""
        tables = _tables(text, rf"\[{'[.]'.join(map(str, keys))}(?:[.][^\]\n]+)?\]")
        return _without(text, tables) if tables else _edited(text, keys, None)


def _appended(text: str, tables: dict[str, Any]) -> str:
    """tomlkit would put them beside the others, and so between a comment and the table that it is about."""
    newline = "\r\n" if "\r\n" in text else "\n"
    return text + (newline if text else "") + tomlkit.dumps(tables).replace("\n", newline)


def _without(text: str, tables: list[re.Match[str]]) -> str:
    """tomlkit counts the comments before the next table as part of this one, and would drop them."""
    for table in reversed(tables):
        before, after = text[: table.start()], text[table.end() :]
        if not after or re.search(r"\n\r?\n\Z", before):
            before = re.sub(r"\r?\n\Z", "", before)
        text = before + after
    return text


def _array(name: str) -> str:
    return rf"\[\[[ \t]*{name}[ \t]*\]\]"


def _tables(text: str, brackets: str) -> list[re.Match[str]]:
    """Each from its header to its last value."""
    header = rf"(?:^|(?<=\A\ufeff))[ \t]*{brackets}.*\n"
    return list(re.finditer(rf"{header}(?:(?:[ \t\r]*(?:#.*)?\n)*+[ \t]*[^\s#\[].*\n?)*", text, re.MULTILINE))


def _edited(text: str, keys: Keys, value: Any) -> str:
    body = text.removeprefix("\ufeff")
    document = tomlkit.parse(body)
    parent: Any = document
    for key in keys[:-1]:
        parent = parent[key]
    if value is None:
        del parent[keys[-1]]
    elif isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update(value)
        parent.append(table)
    else:
        parent[keys[-1]] = value
    return text.removesuffix(body) + tomlkit.dumps(document)
