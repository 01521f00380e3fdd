"""Every setting, its default and what it accepts."""

import math
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, Literal, get_args

from atref._errors import UsageError
from atref._settings.store import EXTENDING, StrPath, locked, stored, write
from atref._text import is_encoding

Mode = Literal["inject", "auto", "reference"]
COUNTERS = ("estimate", "chars", "o200k", "cl100k")
# Compiling a regex writes out each counted repeat, and `((a{999}){999}){999}` would fill the memory.
_MAX_REPEATS = 100_000


def _flag(value: object) -> bool:
    return isinstance(value, bool)


@dataclass(frozen=True)
class FileRule:
    """Hides files and folders from the picker, globs and listings, by name, or with a slash by path.

    `*` and `?` are wildcards. A regex may match anywhere in a file's name, or with a slash anywhere in a path.
    """

    pattern: str
    regex: bool = False
    case_sensitive: bool = False

    def __post_init__(self) -> None:
        if not (self.pattern and isinstance(self.pattern, str) and _flag(self.regex) and _flag(self.case_sensitive)):
            raise UsageError(f"ignore_files: {self!r} needs a pattern, and true or false for the rest")
        if self.regex and (fault := _regex_fault(self.pattern)):
            raise UsageError(f"ignore_files: {self.pattern!r} is not a valid regex: {fault}")


def _regex_fault(pattern: str) -> str:
    import regex

    counts = [(after_group, int(count)) for after_group, count in re.findall(r"(\)?)\{(\d{1,20})", pattern)]
    of_groups = math.prod(max(1, count) for after_group, count in counts if after_group)
    if of_groups * max((count for after_group, count in counts if not after_group), default=1) > _MAX_REPEATS:
        return "it repeats more often than any path is long"
    try:
        regex.compile(pattern)
    except (regex.error, ValueError, OverflowError, RecursionError) as error:
        return str(error)
    return ""


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How mentions are expanded. Change one with `dataclasses.replace`; a bad value raises `UsageError`."""

    enabled: bool = True
    mode: Mode = "inject"
    budget: int = 32_000
    counter: str | Callable[[str], int] = "estimate"
    images: bool = True
    line_format: str = "{number}\t{text}"
    lang: str = "auto"
    encoding: str | None = None
    max_file_bytes: int | None = None
    offline: bool = False
    allow_files: tuple[str, ...] = ()
    allow_hosts: tuple[str, ...] = ()
    ignore_dirs: tuple[str, ...] | None = None
    extend_ignore_dirs: tuple[str, ...] = ()
    ignore_files: tuple[FileRule, ...] = (FileRule(".DS_Store"), FileRule("Thumbs.db"), FileRule("desktop.ini"))
    extend_ignore_files: tuple[FileRule, ...] = ()
    max_indexed: int = 2_000_000
    pasted_mentions: bool = False
    model: str | None = None
    base_url: str | None = None
    history_budget: int = 100_000
    focus: bool = True
    other_ignore_files: bool = True
    redact: bool = True
    save_chats: bool = True
    search_words: bool = True
    fill: bool = False

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if isinstance(value, list | tuple):
                value = tuple(map(_file_rule, value) if field.name.endswith("ignore_files") else value)
                object.__setattr__(self, field.name, value)
            accepts, expected = _CHECKS[field.name]
            is_unset = value is None and field.default is None
            if not is_unset and not accepts(value):
                without_password = re.sub("//[^/]*@", "//…@", repr(value))
                raise UsageError(f"{field.name} must be {expected}, not {without_password}")

    @classmethod
    def load(cls, workspace: StrPath | None = None, *, path: StrPath | None = None) -> "Settings":
        """The stored settings: the global ones, overridden by those of `workspace` and the folders above it.

        The lists whose names start with `extend_` add up instead.
        """
        return cls(**{key: value for key, (value, _) in stored(workspace, path or Settings.path(), _check).items()})

    @staticmethod
    def origins(workspace: StrPath | None = None, *, path: StrPath | None = None) -> dict[str, str]:
        """For each stored setting that `load` would use: `global`, or the folder whose table gave it."""
        return {key: origin for key, (_, origin) in stored(workspace, path or Settings.path(), _check).items()}

    @staticmethod
    def path() -> str:
        """The settings file: `ATREF_CONFIG`, or `config.toml` in the user's config folder."""
        if named := os.environ.get("ATREF_CONFIG"):
            return os.path.expanduser(named)
        import platformdirs

        return os.path.join(platformdirs.user_config_dir("atref", appauthor=False), "config.toml")

    def save(self, *keys: str, workspace: StrPath | None = None, path: StrPath | None = None) -> None:
        """Stores the named settings, or else all that differ from the stored ones. The rest of the file stays."""
        if not keys:
            current = self.load(workspace, path=path)
            keys = tuple(key for key in _CHECKS if getattr(self, key) != getattr(current, key))
        values = {key: getattr(self, key) for key in map(known, keys)}
        with locked(path or self.path()) as file:
            values = {key: _storable(_own_part(key, value, workspace, file)) for key, value in values.items()}
            write(values, workspace, file)

    @classmethod
    def edit(
        cls,
        key: str,
        change: Callable[[Any], Any],
        *,
        workspace: StrPath | None = None,
        path: StrPath | None = None,
    ) -> None:
        """Stores `change(value)` in place of the value that the file has now. No other writer comes between.

        Of a list that adds up, that is the workspace's own part.
        """
        with locked(path or cls.path()) as file:
            value = getattr(cls.load(workspace, path=file), known(key))
            changed = cls(**{key: change(_own_part(key, value, workspace, file))})
            write({key: _storable(getattr(changed, key))}, workspace, file)

    @staticmethod
    def forget(*keys: str, workspace: StrPath | None = None, path: StrPath | None = None) -> None:
        """Removes stored settings, so that the global value or the default applies again."""
        with locked(path or Settings.path()) as file:
            write({}, workspace, file, keys, known)


def known(key: str) -> str:
    if key not in _CHECKS:
        from difflib import get_close_matches

        near = "".join(f"; did you mean {name}?" for name in get_close_matches(key, _CHECKS, 1))
        raise UsageError(f"unknown setting {key!r}{near}")
    return key


def _own_part(key: str, value: Any, workspace: StrPath | None, file: str) -> Any:
    """A copy of what a workspace inherits would go on applying there after the original was removed."""
    if not workspace or key not in EXTENDING:
        return value
    here = os.path.realpath(workspace)
    above = os.path.dirname(here)
    inherited = getattr(Settings.load(above if above != here else None, path=file), key)
    return value[len(inherited) :] if value[: len(inherited)] == inherited else value


def _check(values: Mapping[str, Any]) -> None:
    Settings(**{known(key): value for key, value in values.items()})


def _storable(value: Any) -> Any:
    if isinstance(value, FileRule):
        return value.pattern if value == FileRule(value.pattern) else asdict(value)
    return tuple(map(_storable, value)) if isinstance(value, tuple) else value


def _file_rule(rule: Any) -> Any:
    if isinstance(rule, dict) and "pattern" in rule and rule.keys() <= {field.name for field in fields(FileRule)}:
        return FileRule(**rule)
    return FileRule(rule) if isinstance(rule, str) else rule


def _count(value: object) -> bool:
    return type(value) is int and value > 0


def _each(accepts: Callable[[Any], object]) -> Callable[[object], bool]:
    return lambda value: isinstance(value, tuple) and all(map(accepts, value))


def _text(pattern: str) -> Callable[[object], bool]:
    return lambda value: isinstance(value, str) and re.fullmatch(pattern, value) is not None


_FLAG = _flag, "true or false"
_COUNT = _count, "a whole number above 0"
_NAMES = _each(_text(r"[^/\\]+")), "a list of folder names, without slashes"
_RULES = (
    _each(lambda rule: isinstance(rule, FileRule)),
    "a list of names, or of tables with pattern, regex and case_sensitive",
)
_CHECKS: dict[str, tuple[Callable[[Any], bool], str]] = {
    "enabled": _FLAG,
    "mode": (lambda value: value in get_args(Mode), "inject, auto or reference"),
    "budget": _COUNT,
    "counter": (lambda value: callable(value) or value in COUNTERS, "one of " + ", ".join(COUNTERS)),
    "images": _FLAG,
    "focus": _FLAG,
    "fill": _FLAG,
    "search_words": _FLAG,
    "other_ignore_files": _FLAG,
    "redact": _FLAG,
    "save_chats": _FLAG,
    "line_format": (
        _text(r"(?=.*\{text\})(?:[^{}\n]|\{text\}|\{number(?::[<>0]?\d{1,2})?\})*"),
        "one line with {text} and, if you like, {number} or {number:>6}",
    ),
    "lang": (lambda value: value in ("auto", "en", "zh"), "auto, en or zh"),
    "encoding": (is_encoding, "the name of an encoding, such as gbk"),
    "max_file_bytes": _COUNT,
    "max_indexed": _COUNT,
    "offline": _FLAG,
    "pasted_mentions": _FLAG,
    "model": (_text(r"\S+"), "provider:name, or a name that base_url serves"),
    "base_url": (
        _text(r"https?://[^\s/@]+(?:/\S*)?"),
        "an http(s) address with no password, such as http://localhost:11434/v1",
    ),
    "history_budget": _COUNT,
    "allow_files": (_each(_text(r"[^\0]+")), "a list of globs"),
    "allow_hosts": (
        _each(_text(r"(?:[\w.-]+|\[[0-9A-Fa-f:.]+\])(?::[0-9]{1,5})?")),
        "a list of HOST or HOST:PORT, with IPv6 addresses in brackets",
    ),
    "ignore_dirs": _NAMES,
    "extend_ignore_dirs": _NAMES,
    "ignore_files": _RULES,
    "extend_ignore_files": _RULES,
}
