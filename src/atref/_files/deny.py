"""Names that usually hold secrets, and their backups. They match in any case, since many disks ignore it."""

import re

_TEMPLATE = r"(?:example|sample|template|dist|tpl|tmpl|schema)"
# These two are compiled on first use, since most prompts meet no name that needs them.
_NAME = (
    rf"(?s)(?!.*[._-]{_TEMPLATE}\Z|{_TEMPLATE}\.env\Z|.*\.{_TEMPLATE}\.env\Z)"
    r"(?:\.env(?:rc)?(?:[._-].*)?|.*\.env|.+\.env\.(?:local|dev|development|test|staging|prod|production)"
    r"|\.flaskenv|\.dev\.vars(?:\..*)?|\.secrets?|\.?secrets?\.(?:ya?ml|json|toml|ini|env|properties|tfvars)"
    r"|terraform\.tfvars(?:\.json)?|.*\.tfstate|\.terraformrc|terraform\.rc|\.tofurc|tofu\.rc|credentials\.tfrc\.json"
    r"|[._]netrc|\.npmrc|\.pypirc|\.pgpass|\.my\.cnf|\.htpasswd|\.git-credentials|\.vault-token|\.s3cfg|\.boto"
    r"|pgpass\.conf|\.mylogin\.cnf|s3cmd\.ini|boto\.cfg|\.claude\.json|oauth_creds\.json|msal_token_cache\.(?:json|bin)"
    r"|\.dockercfg|(?:.*\.)?kubeconfig|\.?credentials\.json|application_default_credentials\.json"
    r"|client_secret.*\.json|service[_-]?account(?:[_-]?key)?\.json"
    r"|\.(?:bash|zsh|sh|ash|python|psql|mysql|mariadb|sqlite|node_repl|rediscli|irb)_history|\.zhistory|\.histfile"
    r"|(?:fish|psql|python|sqlite)_history|(?:consolehost|visual studio code host)_history\.txt"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)(?!.*\.pub\Z)(?:[._-].*)?"
    r"|.*\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx))\Z"
)
# What editors, file managers, compressors and people add to the name of a copy.
_COPY = (
    r"(?:~|#|[._-](?:bak|backup|old|orig|save|tmp|sw[a-p]|gz|bz2|xz|\d+)| ?(?:- )?(?:copy|副本)(?: \d+)?| ?\(\d+\))\Z"
)
_MAX_COPIES = 3
_SIGNS = (
    *("/.", "_netrc", "/#", "/id_", ".env", "credentials", "secret", "account", "kubeconfig", ".tf"),
    *(".pem", ".key", ".p8", ".p12", ".pfx", ".ppk", ".jks", ".kdbx"),
    *("history", "terraform.rc", "tofu.rc", "pgpass", "s3cmd", "boto.cfg", "oauth_creds", "msal_token"),
)
_FOLDERS = frozenset({".git", ".gnupg"})
_IN_FOLDER = {
    ".aws": r"credentials\Z",
    ".cargo": r"credentials(?:\.toml)?\Z",
    ".codex": r"auth\.json\Z",
    ".gem": r"credentials\Z",
    ".docker": r"config\.json\Z",
    ".kube": r"config\Z",
    ".ssh": r"(?!(?:config|known_hosts|.*\.pub)\Z)",
    "gh": r"hosts\.yml\Z",
    # The same files where Windows, macOS or the XDG layout puts them.
    "github cli": r"hosts\.yml\Z",
    "glab-cli": r"config\.yml\Z",
    "git": r"credentials\Z",
    "gem": r"credentials\Z",
    "cargo": r"credentials(?:\.toml)?\Z",
    "containers": r"auth\.json\Z",
    "npm": r"npmrc\Z",
    "gcloud": r"(?:credentials|access_tokens)\.db\Z",
    ".azure": r"accesstokens\.json\Z",
    "psreadline": r".*_history\.txt\Z",
    ".zsh_sessions": r".*\.history(?:new)?\Z",
    ".bash_sessions": r".*\.history(?:new)?\Z",
    "huggingface": r"(?:token|stored_tokens)\Z",
    ".huggingface": r"token\Z",
    # Coding agents' own, beside `.codex`. Claude Code's and Gemini's are known by their names.
    "opencode": r"(?:mcp-)?auth\.json\Z",
    "cursor": r"auth\.json\Z",
    "github-copilot": r"(?:hosts|apps)\.json\Z",
    ".gemini": r"mcp-oauth-tokens.*\.json\Z",
    "io.datasette.llm": r"keys\.json\Z",
}


def denied_folder(name: str) -> bool:
    return name.lower() in _FOLDERS


def denied_files(folder_name: str, names: list[str]) -> list[str]:
    special = _IN_FOLDER.get(folder_name.lower())
    suspects = names
    if not special:
        # Most folders hold nothing of the kind, which one look at all their names together can tell.
        signs = list(filter(f"/{'/'.join(names)}".lower().__contains__, _SIGNS))
        suspects = [name for name in names if any(map(f"/{name.lower()}".__contains__, signs))] if signs else []
    return [name for name in suspects if _is_denied(name.lower(), special)]


def _is_denied(name: str, special: str | None) -> bool:
    for _ in range(_MAX_COPIES + 1):
        if name in _FOLDERS or re.match(_NAME, name) or (special and re.match(special, name)):
            return True
        copied = re.compile(_COPY).search(name, max(0, len(name) - 20))
        if not copied:
            return False
        # Emacs puts a `#` before the name too, and Vim a dot.
        name = name[: copied.start()].removeprefix("#")
        if copied[0].startswith(".sw") and re.match(_NAME, name[1:]):
            return True
    return False


def denied(parts: list[str], is_folder: bool) -> bool:
    """`parts` are the components of an absolute path."""
    return any(map(denied_folder, parts)) or (
        not is_folder and bool(parts[-1]) and bool(denied_files(parts[-2], parts[-1:]))
    )


def denied_member(path: str) -> bool:
    """Of a file inside an archive or a message, which may have been made on any system."""
    return denied(["", *path.replace("\\", "/").split("/")], is_folder=False)
