"""Puts the names that git gives before the gate and the policy. It goes by the name alone, since a file may be gone."""

import os

from atref._errors import Refusal
from atref._kinds.call import Call
from atref._kinds.kind import Found, Kind, Ref
from atref._wording import phrase


class Vetter:
    """Names are from `top`. What it finds are sources of `kind`, which are children of `mention`."""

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
