"""Files that were pasted, dropped or picked. They stay in memory: only what was sent of them, redacted, is saved."""

import re
import secrets
from collections.abc import Collection, Mapping

from atref import UsageError, Workspace
from atref._chat.drafts import free_name
from atref._files.deny import denied_files
from atref._wording import localise, phrase
from atref.web import _contract as wire

# The library's limit on one attachment.
MAX_UPLOAD_BYTES = 100 << 20
_MAX_HELD_BYTES = 3 * MAX_UPLOAD_BYTES
_MAX_HELD = 1000


class Uploads:
    def __init__(self) -> None:
        # The one that was used last comes last.
        self._held: dict[tuple[Workspace, str], bytes] = {}

    def add(self, workspace: Workspace, name: str, data: bytes, taken: Collection[str]) -> wire.Attachment:
        base_name = re.split(r"[/\\]", name)[-1]
        if denied_files("", [base_name]):
            raise UsageError(localise(phrase("upload_denied", name=base_name), workspace.settings.lang))
        upload = secrets.token_hex(16)
        self._held[workspace, upload] = data
        while len(self._held) > _MAX_HELD or sum(map(len, self._held.values())) > _MAX_HELD_BYTES:
            del self._held[next(iter(self._held))]
        return wire.Attachment(id=upload, name=free_name(base_name, taken, workspace))

    def of(self, workspace: Workspace, ids: Mapping[str, str]) -> dict[str, bytes]:
        """To go on without one that is gone could send a file of the same name in its place."""
        found = {}
        for name, upload in ids.items():
            if (workspace, upload) not in self._held:
                raise UsageError(localise(phrase("upload_gone", name=name), workspace.settings.lang))
            found[name] = self._held[workspace, upload] = self._held.pop((workspace, upload))
        return found
