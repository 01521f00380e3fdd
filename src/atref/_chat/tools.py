"""The model's tools. They only read, and only through the workspace's gate."""

from collections.abc import Callable

from atref import AtrefError, Workspace
from atref._text import well_formed

_MAX_PATHS = 200
_MAX_LINES = 2_000


def read_tool(workspace: Workspace) -> Callable[..., str]:
    def read_file(path: str, offset: int = 1, limit: int = 200) -> str:
        """Read `limit` numbered lines of a file or document from line `offset`, or list a folder."""
        return _answer(lambda: workspace.read(path, offset, min(limit, _MAX_LINES)) or "[empty]")

    return read_file


def tools(workspace: Workspace) -> list[Callable[..., str]]:
    def paths(pattern: str) -> str:
        found = workspace.glob(pattern)
        more = [f"[… {len(found) - _MAX_PATHS:,} more; narrow the pattern]"] if found[_MAX_PATHS:] else []
        return "\n".join(found[:_MAX_PATHS] + more) or "[no file matches]"

    def glob(pattern: str) -> str:
        """List the files that match a pattern such as `src/**/*.py`."""
        return _answer(lambda: paths(pattern))

    def grep(text: str, pattern: str = "**/*") -> str:
        """Find the lines that hold `text` (literal, any case, no regex) in the files that match `pattern`."""
        return _answer(lambda: workspace.grep(text, pattern) or "[no line matches]")

    return [read_tool(workspace), glob, grep]


def _answer(work: Callable[[], str]) -> str:
    try:
        return well_formed(work())
    except AtrefError as error:
        return f"[error: {error}]"
