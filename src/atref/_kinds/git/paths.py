"""Between git's names, which start at the repository's top, and the paths of the roots.

`WrittenPath` takes the path in a mention to git, and `PathCheck` puts git's names before the gate and the policy.
"""

import os
from collections.abc import Callable

from atref._errors import Refusal
from atref._files.gate import Gate
from atref._files.globs import PathFilter
from atref._files.lookup import under_wsl
from atref._files.storage import exists
from atref._kinds.call import Call
from atref._kinds.kind import Found, Kind, Ref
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


class PathCheck:
    """It goes by the name alone, since a file may be gone.

    Names are from `top`. What it finds are sources of `kind`, which are children of `mention`.
    """

    def __init__(self, kind: Kind, top: str, mention: str, call: Call) -> None:
        self._kind = kind
        self._top = top
        self._mention = mention
        self._call = call

    def real_path(self, name: str) -> str:
        return os.path.join(self._top, name.removesuffix("/").replace("/", os.sep))

    def admitted(self, name: str) -> Found | None:
        """The gate's answer. None for what lies outside, since its name is not ours to show."""
        path, gate = self.real_path(name), self._call.gate
        try:
            entry = gate.admit_name(path)
        except Refusal as refusal:
            root, target = gate.place(path)
            return Found(Ref(self._kind, target, origin=self._mention), refusal) if root else None
        return Found(Ref(self._kind, entry.target, origin=self._mention, root=entry.root, entry=entry))

    def vetted(self, names: tuple[str, ...]) -> Found | None:
        """A patch shows lines of the file under each of its names, so each must pass. It goes by the last."""
        admitted = [self.admitted(name) for name in names]
        newest = admitted[-1]
        if newest is None:
            return None
        outside = Found(newest.ref, Refusal("outside", phrase("outside")))
        refusal = None
        for found in admitted:
            verdict = self._call.policy.vetted(found or outside, "derived")
            if verdict is None:
                return None
            refusal = refusal or verdict.refusal
        return newest._replace(refusal=refusal)

    def permits(self, names: tuple[str, ...]) -> bool:
        found = self.vetted(names)
        return found is not None and found.refusal is None
