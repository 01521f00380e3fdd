"""The settings that a browser may see and change. Where they are saved, the file is what counts, and is followed."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, fields, replace
from typing import Any, Literal, NamedTuple

from atref import FileRule, Settings, UsageError, Workspace
from atref._text import amount
from atref._wording import language, localise, phrase
from atref.web import _contract as wire

SettingsMode = Literal["fixed", "live", "saved"]
Rules = tuple[FileRule, ...]


class _SettingEdit(NamedTuple):
    """From a setting's value now to its new one. With `is_here`, it is saved for this workspace alone."""

    key: str
    change: Callable[[Any], Any]
    is_here: bool = False


_PLAIN = ("enabled", "mode", "budget", "pasted_mentions", "lang", "save_chats")
_SCOPES: dict[Any, str] = {"global": "ignore_files", "workspace": "extend_ignore_files"}
# An address belongs to its model, so the two are followed together or not at all.
_MODEL = ("model", "base_url")


class SettingsKeeper:
    def __init__(self, workspaces: Iterable[Workspace], policy: SettingsMode) -> None:
        self._policy = policy
        self._lock = threading.RLock()
        self._stamp: object = self
        self._problem = ""
        # What the file said for each workspace when it was last read.
        self._stored: dict[Workspace, Settings | None] = dict.fromkeys(workspaces)
        self.follow()

    def shown(self, workspace: Workspace) -> wire.Settings:
        settings = workspace.settings
        values: dict[str, Any] = {name: getattr(settings, name) for name in (*_PLAIN, "model")}
        values["lang"] = language(settings.lang)
        return wire.Settings(
            **values,
            rules=_shown_rules(settings, self._extends_globally(workspace)),
            default_rules=_shown_rules(Settings(), False),
            editable=self._policy != "fixed",
            problem=localise(self._problem, settings.lang),
        )

    def follow(self) -> None:
        """Applies what has changed in the file. It is quick when nothing has."""
        if self._policy != "saved" or _file_stamp() == self._stamp:
            return
        with self._lock:
            self._stamp, self._problem = _file_stamp(), ""
            for workspace, before in self._stored.items():
                try:
                    now = self._stored[workspace] = Settings.load(workspace.roots[0])
                except UsageError as error:
                    self._problem = phrase("settings_unreadable", cause=str(error))
                    self._stored[workspace] = before or Settings()
                    continue
                if before and before != now:
                    workspace.configure(_followed(workspace.settings, before, now))

    def apply(self, change: wire.Change, workspace: Workspace) -> None:
        edits = list(_edits(change, self._extends_globally(workspace), workspace.settings.lang))
        with self._lock:
            if self._policy == "saved":
                _save(edits, workspace.roots[0])
                self._stamp = self
                self.follow()
            # The file may have had the value already, with a flag in its way.
            settings = workspace.settings
            for key, changed, _ in edits:
                settings = replace(settings, **{key: changed(getattr(settings, key))})
            workspace.configure(settings)

    def _extends_globally(self, workspace: Workspace) -> bool:
        """The further rules are usually a workspace's own, but the file may set them for all."""
        if self._policy != "saved" or self._problem or not workspace.settings.extend_ignore_files:
            return False
        return Settings.origins(workspace.roots[0]).get(_SCOPES["workspace"]) == "global"


def _file_stamp() -> object:
    try:
        found = os.stat(Settings.path())
    except OSError:
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


def _followed(current: Settings, before: Settings, now: Settings) -> Settings:
    """A flag such as `--offline` goes on beating the file, unless it sets something that the page can change too."""
    changes: dict[str, Any] = {}
    for key in (field.name for field in fields(Settings)):
        mine, old, new = getattr(current, key), getattr(before, key), getattr(now, key)
        together = _MODEL if key in _MODEL else (key,)
        is_from_the_file = all(getattr(current, one) == getattr(before, one) for one in together)
        if old == new:
            continue
        if is_from_the_file or key in _PLAIN:
            changes[key] = new
        elif key in _SCOPES.values():
            changes[key] = (*new, *(rule for rule in mine if rule not in old and rule not in new))
    return replace(current, **changes)


def _save(edits: list[_SettingEdit], root: str) -> None:
    """Each value goes to the table that it comes from, or it would be overridden again at the next start."""
    origins = Settings.origins(root)
    for key, change, is_here in edits:
        origin = root if is_here else origins.get(key, "global")
        Settings.edit(key, change, workspace=None if origin == "global" else origin)


def _edits(change: wire.Change, extends_globally: bool, lang: str) -> Iterator[_SettingEdit]:
    values = change.model_dump(exclude_none=True, include=set(_PLAIN))
    if isinstance(change.budget, str):
        values["budget"] = _budget(change.budget, lang)
    if change.rules is not None:
        for scope, key in _SCOPES.items():
            values[key] = tuple(_rule(rule, lang) for rule in change.rules if rule.scope == scope)
    for key, value in values.items():
        yield _SettingEdit(
            key, _setting_to(value), is_here=key == _SCOPES["workspace"] and (bool(value) or not extends_globally)
        )
    if change.rule:
        yield from _rule_edits(change.rule.old, change.rule.new, extends_globally, lang)


def _setting_to(value: object) -> Callable[[Any], Any]:
    return lambda _: value


def _rule_edits(
    old: wire.Rule | None, new: wire.Rule | None, extends_globally: bool, lang: str
) -> Iterator[_SettingEdit]:
    if new and not new.regex and "/" in new.pattern:
        raise UsageError(localise(phrase("rule_with_a_folder"), lang))
    if old and old.scope == "global" and extends_globally:
        yield _SettingEdit(_SCOPES["workspace"], _swapping(_rule(old, lang), None))
    for scope, key in _SCOPES.items():
        removed, added = (_rule(rule, lang) if rule and rule.scope == scope else None for rule in (old, new))
        if removed or added:
            yield _SettingEdit(key, _swapping(removed, added), is_here=scope == "workspace")


def _swapping(removed: FileRule | None, added: FileRule | None) -> Callable[[Rules], Rules]:
    """The new rule takes the old one's place, or else comes last. Doing it twice changes nothing more."""

    def swap(rules: Rules) -> Rules:
        swapped = [*(added if rule == removed else rule for rule in rules), added]
        return tuple(dict.fromkeys(filter(None, swapped)))

    return swap


def _budget(text: str, lang: str) -> int:
    budget = amount(text)
    if budget is None:
        raise UsageError(localise(phrase("not_an_amount", text=text), lang))
    if budget > wire.MAX_BUDGET:
        raise UsageError(localise(phrase("budget_too_large", limit=wire.MAX_BUDGET), lang))
    return budget


def _rule(rule: wire.Rule, lang: str) -> FileRule:
    try:
        return FileRule(rule.pattern, rule.regex, rule.case_sensitive)
    except UsageError as error:
        cause = str(error).rpartition("regex: ")[2]
        raise UsageError(localise(phrase("bad_regex", pattern=rule.pattern, cause=cause), lang)) from None


def _shown_rules(settings: Settings, are_all_global: bool) -> list[wire.Rule]:
    """The file may hold a longer pattern than a browser may send."""
    rules = ((rule, scope) for scope, key in _SCOPES.items() for rule in getattr(settings, key))
    return [
        wire.Rule.model_construct(**asdict(rule), scope="global" if are_all_global else scope) for rule, scope in rules
    ]
