"""Names that usually hold secrets. They match in any case, since many disks ignore it."""

import re

_NAME = re.compile(
    r"\.env(?:\.(?!(?:.*\.)?(?:example|sample|template)\Z).*)?\Z"
    r"|(?:[._]netrc|\.npmrc|\.pypirc|\.pgpass|\.htpasswd|\.git-credentials|\.vault-token|\.?credentials\.json"
    r"|application_default_credentials\.json|id_(?:rsa|dsa|ecdsa|ed25519)(?!.*\.pub\Z)(?:[._-].*)?)\Z",
    re.IGNORECASE | re.DOTALL,
)
_KEY_ENDINGS = (".pem", ".key", ".p12", ".pfx", ".ppk", ".jks", ".keystore")
_FOLDERS = frozenset({".git", ".gnupg"})
_IN_FOLDER = {
    ".aws": re.compile(r"credentials\Z"),
    ".cargo": re.compile(r"credentials(?:\.toml)?\Z"),
    ".docker": re.compile(r"config\.json\Z"),
    ".kube": re.compile(r"config\Z"),
    ".ssh": re.compile(r"(?!(?:config|known_hosts|.*\.pub)\Z)"),
    "gh": re.compile(r"hosts\.yml\Z"),
}


def denied_folder(name: str) -> bool:
    return name.lower() in _FOLDERS


def denied_files(folder_name: str, names: list[str]) -> list[str]:
    special = _IN_FOLDER.get(folder_name.lower())
    return [
        name
        for name, lower in zip(names, map(str.lower, names), strict=True)
        if lower.endswith(_KEY_ENDINGS)
        or (lower[0] in "._aci" and (lower in _FOLDERS or _NAME.match(lower)))
        or (special and special.match(lower))
    ]


def denied(parts: list[str], is_folder: bool) -> bool:
    """`parts` are the components of an absolute path."""
    return any(map(denied_folder, parts)) or (
        not is_folder and bool(parts[-1]) and bool(denied_files(parts[-2], parts[-1:]))
    )
