"""How atref is set up in each host: which settings file holds its entry, and in what form."""

import json
import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from atref.integrations._hosts import entries, toml_tables
from atref.integrations._hosts.entries import EACH, CommandEntry, Entry, OpencodePlugin
from atref.integrations._hosts.folders import is_moved, user_folder

_TIMEOUT_S = 30
_PROMPT_SUBMIT = ("hooks", "UserPromptSubmit", EACH, "hooks", EACH)


class Setup(NamedTuple):
    """`file` lies in the user's folder of `agent`, whose command is `program`.

    `advice` names the message that follows setting up, and `parting` the one that follows removal. `extra` is the
    extra that the entry needs. A file that `lies_in_home` is in that folder only once the folder has been moved.
    """

    agent: str
    program: str
    file: str
    project_file: str | None
    entry: Entry
    advice: str = "setup_restart"
    parting: str | None = None
    extra: str | None = None
    lies_in_home: bool = False

    @property
    def user_file(self) -> Path:
        return (Path.home() if self.lies_in_home and not is_moved(self.agent) else user_folder(self.agent)) / self.file


def _without_a_shell(command: list[str]) -> dict[str, Any]:
    return {"command": command[0], "args": command[1:]}


def _claude_code(command: list[str]) -> dict[str, Any]:
    """On Windows a line goes to Git Bash or to PowerShell, and no quoting suits both."""
    return {"type": "command", **(_without_a_shell(command) if entries.is_windows() else _for_bash(command))}


def _for_bash(command: list[str]) -> dict[str, Any]:
    return {"type": "command", "command": shlex.join(command)}


def _codex(command: list[str]) -> dict[str, Any]:
    line = entries.for_powershell(command) if entries.is_windows() else shlex.join(command)
    return {"type": "command", "command": line, "additionalContextLimit": 0}


def _copilot(command: list[str]) -> dict[str, Any]:
    if entries.is_windows():
        return {"type": "command", "powershell": entries.for_powershell(command)}
    return {"type": "command", "bash": shlex.join(command)}


def _kimi(command: list[str]) -> dict[str, Any]:
    line = entries.for_cmd(command) if entries.is_windows() else shlex.join(command)
    return {"event": "UserPromptSubmit", "command": line}


# These hosts start a server in the folder that they work in.
_MCP_SERVER = CommandEntry(("mcpServers", "atref"), ["mcp"], _without_a_shell, flags=["--root", "."])
# The command has a path of this computer, so it goes in the file that a team does not share.
_CLAUDE_FILES = "claude-code", "claude", "settings.json", ".claude/settings.local.json"

SETUPS = {
    "claude-code": Setup(
        *_CLAUDE_FILES,
        CommandEntry(_PROMPT_SUBMIT, ["hook", "claude-code"], _claude_code, {"timeout": _TIMEOUT_S}, is_strict=True),
    ),
    "file-suggestion": Setup(
        *_CLAUDE_FILES, CommandEntry(["fileSuggestion"], ["hook", "file-suggestion"], _for_bash, is_strict=True)
    ),
    "codex": Setup(
        "codex",
        "codex",
        "hooks.json",
        ".codex/hooks.json",
        CommandEntry(
            _PROMPT_SUBMIT,
            ["hook", "codex"],
            _codex,
            {"timeout": _TIMEOUT_S},
            always=["--no-cap"],
            is_strict=True,
            takes_a_bom=False,
        ),
        advice="setup_trust_codex",
        parting="setup_codex_positions",
    ),
    "copilot": Setup(
        "copilot",
        "copilot",
        "hooks/atref.json",
        ".github/hooks/atref.json",
        CommandEntry(
            ("hooks", "userPromptSubmitted", EACH),
            ["hook", "copilot"],
            _copilot,
            {"timeoutSec": _TIMEOUT_S},
            base={"version": 1},
        ),
    ),
    "kimi": Setup(
        "kimi",
        "kimi",
        "config.toml",
        None,
        CommandEntry(("hooks", EACH), ["hook", "kimi"], _kimi, {"timeout": _TIMEOUT_S}, syntax=toml_tables),
    ),
    "opencode": Setup("opencode", "opencode", "plugins/atref.js", ".opencode/plugins/atref.js", OpencodePlugin()),
    "gemini": Setup("gemini", "gemini", "settings.json", ".gemini/settings.json", _MCP_SERVER, extra="mcp"),
    "qwen": Setup("qwen", "qwen", "settings.json", ".qwen/settings.json", _MCP_SERVER, extra="mcp"),
}


def _tools(host: str, file: str, project_file: str | None, entry: Entry = _MCP_SERVER) -> Setup:
    return Setup(SETUPS[host].agent, SETUPS[host].program, file, project_file, entry, extra="mcp")


def _opencode_server(command: list[str]) -> dict[str, Any]:
    return {"type": "local", "command": command}


# The MCP tools beside a hook. No host keeps them in the hook's own entry.
TOOLS = {
    "claude-code": _tools("claude-code", ".claude.json", ".mcp.json", replace(_MCP_SERVER, is_strict=True))._replace(
        lies_in_home=True
    ),
    "codex": _tools(
        "codex",
        "config.toml",
        ".codex/config.toml",
        replace(_MCP_SERVER, path=("mcp_servers", "atref"), syntax=toml_tables.NamedTables()),
    ),
    "copilot": _tools("copilot", "mcp-config.json", None, replace(_MCP_SERVER, defaults={"tools": ["*"]})),
    "kimi": _tools("kimi", "mcp.json", None),
    "opencode": _tools(
        "opencode",
        "opencode.json",
        "opencode.json",
        replace(_MCP_SERVER, path=("mcp", "atref"), fields=_opencode_server),
    ),
}


def harness_patch(flags: Sequence[str]) -> str:
    """DeepSeek Harness has no settings file to merge into. It is given a patch, in YAML, which JSON is too."""
    plugin = str(Path(__file__).parent.with_name("dsh.mjs"))
    entry = {"id": "atref", "name": plugin, "config": {"command": entries.atref_command(["hook", "dsh", *flags])}}
    return json.dumps([{"insert": [entry]}], indent=2, ensure_ascii=False) + "\n"
