"""The settings that a browser may see and change."""

import threading
from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import Any, Literal

from atref import FileRule, Settings, Workspace
from atref._wording import language
from atref.web import _contract as wire

Policy = Literal["fixed", "live", "saved"]

_SCOPES: dict[Any, str] = {"global": "ignore_files", "workspace": "extend_ignore_files"}
_CHANGING = threading.Lock()


def shown(settings: Settings, policy: Policy) -> wire.Settings:
    plain = {name: getattr(settings, name) for name in ("enabled", "mode", "budget", "pasted_mentions", "model")}
    lang: Any = language(settings.lang)
    return wire.Settings(
        **plain, lang=lang, rules=_rules(settings), default_rules=_rules(Settings()), editable=policy != "fixed"
    )


def apply(change: wire.Change, workspace: Workspace, others: Iterable[Workspace], policy: Policy) -> None:
    values = change.model_dump(exclude_none=True, exclude={"rules"})
    if change.rules is not None:
        for scope, key in _SCOPES.items():
            values[key] = tuple(
                FileRule(**rule.model_dump(exclude={"scope"})) for rule in change.rules if rule.scope == scope
            )
    with _CHANGING:
        changed = replace(workspace.settings, **values)
        if policy == "saved":
            _save(changed, list(values), workspace.roots[0])
            for other in others:
                stored = Settings.load(other.roots[0])
                other.configure(replace(other.settings, **{key: getattr(stored, key) for key in values}))
        workspace.configure(changed)


def _save(settings: Settings, keys: list[str], root: str) -> None:
    """Each value goes to the table that it comes from, or it would be overridden again at the next start."""
    origins = Settings.origins(root) | {_SCOPES["workspace"]: root}
    for key in keys:
        origin = origins.get(key, "global")
        settings.save(key, workspace=None if origin == "global" else origin)


def _rules(settings: Settings) -> list[wire.Rule]:
    return [wire.Rule(**asdict(rule), scope=scope) for scope, key in _SCOPES.items() for rule in getattr(settings, key)]
