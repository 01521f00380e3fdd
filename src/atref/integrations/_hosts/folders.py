"""Where each agent keeps the user's own settings."""

import os
from pathlib import Path

# The variable that moves it, what that stands in for under the home folder, and what follows either.
_FOLDERS = {
    "claude-code": ("CLAUDE_CONFIG_DIR", ".claude", ""),
    "codex": ("CODEX_HOME", ".codex", ""),
    "copilot": ("COPILOT_HOME", ".copilot", ""),
    "kimi": ("KIMI_CODE_HOME", ".kimi-code", ""),
    "opencode": ("XDG_CONFIG_HOME", ".config", "opencode"),
    "gemini": ("GEMINI_CLI_HOME", "", ".gemini"),
    "qwen": ("QWEN_HOME", ".qwen", ""),
}


def user_folder(agent: str) -> Path:
    variable, usual, rest = _FOLDERS[agent]
    return Path(os.environ.get(variable) or Path.home() / usual, rest).expanduser().absolute()


def is_moved(agent: str) -> bool:
    return bool(os.environ.get(_FOLDERS[agent][0]))
