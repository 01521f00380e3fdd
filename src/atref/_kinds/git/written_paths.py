"""The path in a git mention. git counts it from the repository's top, and every other mention from a root."""

import os
from collections.abc import Callable

from atref._errors import Refusal
from atref._files.filters import PathFilter
from atref._files.gate import Gate
from atref._files.storage import exists
from atref._files.wsl import under_wsl
from atref._syntax.readings import is_anchored
from atref._wording import phrase


class WrittenPath:
    """`names` are what it may mean, as git would name each, likeliest first. None of them leads out of the roots."""

    def __init__(self, text: str, top: str, gate: Gate) -> None:
        self.text = under_wsl(text).replace("\\", "/")
        self._top = top
        self._gate = gate
        if gate.is_foreign_share(self.text):
            raise Refusal("outside", phrase("outside"))
        if self.text.startswith("~/") or os.path.isabs(self.text):
            folder, name = os.path.split(os.path.expanduser(self.text))
            places = [os.path.join(gate.files.real_path(folder), name)]
        else:
            # As in git, `./` is where one stands, which is the first root that is in the repository.
            here = [root for root in gate.roots if self._name_of(root)][:1]
            starts = here if is_anchored(self.text) or self.text == "." else [top, *gate.roots]
            places = [os.path.join(start, self.text) for start in starts]
        inside = [place for place in map(os.path.normpath, places) if gate.place(place)[0] or gate.allows(place)]
        self.names = [name for name in dict.fromkeys(map(self._name_of, inside)) if name]
        if not self.names:
            raise Refusal("outside", phrase("outside"))

    @property
    def is_at_any_depth(self) -> bool:
        """True of `*.py`, and of a lone name that no root has at its top."""
        is_one_name = "/" not in self.text.rstrip("/") and not is_anchored(self.text)
        return is_one_name and not any(exists(self._gate.files, self.real(name)) for name in self.names)

    def real(self, name: str) -> str:
        return os.path.normpath(os.path.join(self._top, name))

    def matcher(self, max_alternatives: int) -> Callable[[str], bool]:
        """Tells whether a name from the top of the repository is this path, lies under it, or matches it."""
        if self.is_at_any_depth:
            return PathFilter(self.text, True, max_alternatives).matches
        filters = [PathFilter(name, False, max_alternatives) for name in self.names]
        return lambda name: any(one.matches(name) for one in filters)

    def _name_of(self, place: str) -> str | None:
        if place == self._top:
            return "."
        prefix = os.path.join(self._top, "")
        return place[len(prefix) :].replace(os.sep, "/") if place.startswith(prefix) else None
