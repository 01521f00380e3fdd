"""What `--print-config` prints. We edit nobody's settings."""

import os
import shlex
import subprocess
import sys

TIMEOUT_S = 30


def snippet(host: str, arguments: list[str]) -> tuple[str, object]:
    """The file that it belongs in, and its JSON, which is YAML as well."""
    # A host's PATH may lack us. Without -P, a repository's own `json.py` would be imported.
    words = [sys.executable, "-P", "-m", "atref", "hook", *arguments]
    command = {"type": "command", "command": subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)}
    if host == "dsh":
        plugin = os.path.join(os.path.dirname(__file__), "dsh.mjs")
        return "a Harness patch file", [{"insert": [{"id": "atref", "name": plugin, "config": {"command": words}}]}]
    place = "~/.codex/hooks.json" if host == "codex" else "~/.claude/settings.json"
    if host == "file-suggestion":
        return place, {"fileSuggestion": command}
    return place, {"hooks": {"UserPromptSubmit": [{"hooks": [command | {"timeout": TIMEOUT_S}]}]}}
