"""Under WSL, paths that were copied from Windows."""

import os
import re
from contextlib import suppress

_SETTINGS = "/etc/wsl.conf"


def under_wsl(path: str) -> str:
    """The path as Linux has it. Anywhere else, and for another distribution's files, it stays as it is."""
    distribution = os.environ.get("WSL_DISTRO_NAME")
    if not distribution or os.name == "nt":
        return path
    if re.match(r"[A-Za-z]:[/\\]", path):
        return os.path.join(_drives(), path[0].lower(), path[3:].replace("\\", "/"))
    own = re.match(rf"[/\\]{{2}}wsl(?:\.localhost|\$)[/\\]{re.escape(distribution)}(?=[/\\])", path, re.IGNORECASE)
    return path[own.end() :].replace("\\", "/") if own else path


def _drives() -> str:
    import configparser

    settings = configparser.ConfigParser(interpolation=None, inline_comment_prefixes="#")
    with suppress(configparser.Error, ValueError):
        settings.read(_SETTINGS, encoding="utf-8")
    return settings.get("automount", "root", fallback="/mnt").strip('"')
