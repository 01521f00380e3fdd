"""Asks, once for each, whether a typed file outside the roots may be sent."""

import os
from collections.abc import Callable
from dataclasses import replace

from atref import Source, Workspace
from atref._text import is_network_path


class Permissions:
    def __init__(self, workspace: Workspace, agrees: Callable[[str], bool]) -> None:
        self._workspace = workspace
        self._agrees = agrees
        self._asked: set[str] = set()

    def settle(self, text: str, pasted: list[tuple[int, int]]) -> None:
        workspace = self._workspace
        for source in workspace.preview(text, mode="reference", pasted=pasted).sources:
            if (path := self._outside_file(source)) and path not in self._asked:
                is_allowed = self._agrees(path)
                self._asked.add(path)
                if is_allowed:
                    workspace.configure(
                        replace(workspace.settings, allow_files=(*workspace.settings.allow_files, path))
                    )

    def _outside_file(self, source: Source) -> str | None:
        if source.reason != "outside" or source.tier != "named" or "\0" in source.target:
            return None
        if is_network_path(source.target):
            return None
        path = os.path.realpath(os.path.join(self._workspace.roots[0], os.path.expanduser(source.target)))
        if not os.path.isfile(path):
            return None
        # Permission lifts the deny list too, which one quick `y` must not do for a key.
        quoted = os.path.basename(path).replace('"', '""')
        inside = Workspace(os.path.dirname(path)).preview(f'@"{quoted}"', mode="reference")
        return path if [one.status for one in inside.sources] == ["marker"] else None
