"""Reads and replaces a settings file that belongs to another program."""

import os
import shutil
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

from atref._wording import phrase
from atref.integrations._hosts.entries import Unmergeable


def read(path: Path) -> str:
    """Empty if there is no file. Every host reads UTF-8, and a guess at another encoding could damage the rest."""
    if not path.exists():
        return ""
    if not path.is_file():
        raise Unmergeable(phrase("setup_not_a_file"))
    try:
        return path.read_bytes().decode()
    except UnicodeDecodeError:
        raise Unmergeable(phrase("setup_not_utf8")) from None


def check_writable(path: Path) -> None:
    """A swap needs only the folder's permission, and would pass over the owner's wish."""
    if path.exists() and not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise Unmergeable(phrase("setup_read_only"))


def replace(path: Path, before: str, after: str) -> None:
    """Swaps the file whole, unless it no longer holds `before`. A link stays a link."""
    real = Path(os.path.realpath(path))
    real.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(prefix=f".{real.name}.", dir=real.parent)
    try:
        with open(descriptor, "wb") as file:
            file.write(after.encode())
            file.flush()
            os.fsync(file.fileno())
        if real.exists():
            _copy_permissions(real, draft)
        _check_unchanged(real, before)
        os.replace(draft, real)
    finally:
        Path(draft).unlink(missing_ok=True)


def delete(path: Path, before: str) -> None:
    _check_unchanged(path, before)
    path.unlink()


def _check_unchanged(path: Path, before: str) -> None:
    if read(path) != before:
        raise Unmergeable(phrase("setup_changed_meanwhile"))


def _copy_permissions(source: Path, draft: str) -> None:
    if hasattr(os, "chown"):
        # Under sudo the file would become root's. Anyone else may give it only to a group of their own.
        with suppress(PermissionError):
            os.chown(draft, source.stat().st_uid, source.stat().st_gid)
    shutil.copymode(source, draft)
