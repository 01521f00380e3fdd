"""Names that usually hold secrets. They match in any case, since many disks ignore it."""

import re

_NAME = re.compile(
    r"\.env(?:\.(?!(?:.*\.)?(?:example|sample|template)\Z).*)?\Z"
    r"|(?:[._]netrc|\.npmrc|\.pypirc|\.pgpass|\.htpasswd|\.git-credentials|\.vault-token|\.?credentials\.json"
    r"|application_default_credentials\.json|id_(?:rsa|dsa|ecdsa|ed25519)(?!.*\.pub\Z)(?:[._-].*)?)\Z",
    re.DOTALL,
)
_KEY_ENDINGS = (".pem", ".key", ".p12", ".pfx", ".ppk", ".jks", ".keystore")
_SIGNS = ("/.", "/_", "/id_", "credentials", *(ending + "/" for ending in _KEY_ENDINGS))
_FOLDERS = frozenset({".git", ".gnupg"})
_IN_FOLDER = {
    ".aws": r"credentials\Z",
    ".cargo": r"credentials(?:\.toml)?\Z",
    ".docker": r"config\.json\Z",
    ".kube": r"config\Z",
    ".ssh": r"(?!(?:config|known_hosts|.*\.pub)\Z)",
    "gh": r"hosts\.yml\Z",
}


def denied_folder(name: str) -> bool:
    return name.lower() in _FOLDERS


def denied_files(folder_name: str, names: list[str]) -> list[str]:
    special = _IN_FOLDER.get(folder_name.lower())
    # Most folders hold nothing of the kind, which one look at all their names together can tell.
    if not special and not any(map(f"/{'/'.join(names)}/".lower().__contains__, _SIGNS)):
        return []
    return [
        name
        for name, lower in zip(names, map(str.lower, names), strict=True)
        if lower.endswith(_KEY_ENDINGS)
        or lower in _FOLDERS
        or _NAME.match(lower)
        or (special and re.match(special, lower))
    ]


def denied(parts: list[str], is_folder: bool) -> bool:
    """`parts` are the components of an absolute path."""
    return any(map(denied_folder, parts)) or (
        not is_folder and bool(parts[-1]) and bool(denied_files(parts[-2], parts[-1:]))
    )
