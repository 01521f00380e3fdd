"""atref's part of a prompt, where a host reads some mentions by itself."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from atref import Request, Workspace


class Share(NamedTuple):
    """`prompt` lacks the mentions that are left to the host. `notes` go on the receipt."""

    prompt: str
    pasted: Sequence[tuple[int, int]] = ()
    notes: Sequence[str] = ()


class Divider:
    """Divides one prompt between the host and atref. This one is for a host that reads nothing itself."""

    def __init__(self, prompt: str, cwd: str, lang: str) -> None:
        self._prompt = prompt
        self.policy: Callable[[Request], object] | None = None

    def our_share(self, workspace: "Workspace") -> Share:
        """`workspace` has this divider's `policy`."""
        return Share(self._prompt)
