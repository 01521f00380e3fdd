"""Runs git so that a repository's own configuration cannot make it run, or fetch, anything."""

import os
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Sequence

from atref._errors import Refusal
from atref._text import byte_size, clip, decode
from atref._wording import say

DEADLINE_S = 8
_MAX_OUTPUT = 20 << 20
# The user's own choices of where git and its configuration are. Any other GIT_ variable could redirect it.
_KEPT = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH", "GIT_CEILING_DIRECTORIES")
_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_CONFIG = {
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "core.quotePath": "false",
    "diff.autoRefreshIndex": "true",
    "log.showSignature": "false",
}
_NO_FILTER = {"clean": "", "smudge": "", "process": "", "required": "false"}
# A dirty submodule is found by running git in it, under a configuration that we have not seen.
_DIFF = (
    *("diff", "--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty", "--submodule=short"),
    *("--no-color", "--no-relative", "--find-renames", "--src-prefix=a/", "--dst-prefix=b/"),
)


class GitFailed(Refusal):
    def __init__(self, cause: str) -> None:
        super().__init__("unreadable", say("git_failed", cause=cause))
        self.cause = cause


class Repository:
    """The repository of the first root that is in one."""

    def __init__(self, roots: Sequence[str]) -> None:
        self._program = _program()
        self._proof = f"atref.x{os.urandom(8).hex()}"
        self._config = _CONFIG | {self._proof: ""}
        cause = ""
        for self.top in roots:
            try:
                self.top = os.path.realpath(os.fsdecode(self.run("rev-parse", "--show-toplevel").removesuffix(b"\n")))
                break
            except GitFailed as failure:
                cause = cause or failure.cause
        else:
            raise Refusal("not_found", say("no_repository", cause=cause))
        keys = self.names("config", "--list", "--name-only", "-z")
        # Before 2.31 git ignores configuration in the environment, and with it all that keeps this safe.
        if self._proof not in keys:
            raise Refusal("unsupported", say("no_git"))
        for key in keys:
            if key.startswith("filter."):
                self._config |= {f"{key.rpartition('.')[0]}.{name}": value for name, value in _NO_FILTER.items()}

    def diff(self, *arguments: str, limit: int = _MAX_OUTPUT) -> bytes:
        return self.run(*_DIFF, *arguments, limit=limit)

    def text(self, *arguments: str) -> str:
        return decode(self.run(*arguments)).text.rstrip()

    def names(self, *arguments: str) -> list[str]:
        return fields(self.run(*arguments))

    def run(self, *arguments: str, limit: int = _MAX_OUTPUT) -> bytes:
        try:
            with (
                tempfile.TemporaryFile() as errors,
                subprocess.Popen(
                    [self._program, "--no-pager", *arguments],
                    cwd=self.top,
                    env=self._environment(),
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=errors,
                ) as git,
            ):
                output = _output(git, limit)
                if git.returncode:
                    errors.seek(0)
                    raise GitFailed(clip(decode(errors.readline(1000)).text.strip().removeprefix("fatal: "), 120))
                return output
        except (OSError, ValueError) as error:
            raise GitFailed(str(error)) from None

    def _environment(self) -> dict[str, str]:
        inherited = {name: value for name, value in os.environ.items() if name in _KEPT or name[:4] != "GIT_"}
        # Unlike `-c`, these take any name that a filter can have, `=` included.
        config = {"GIT_CONFIG_COUNT": str(len(self._config))}
        for number, (key, value) in enumerate(self._config.items()):
            config |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        return inherited | _ENVIRONMENT | config


def fields(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def _output(git: subprocess.Popen[bytes], limit: int) -> bytes:
    assert git.stdout
    late = threading.Event()

    def give_up() -> None:
        late.set()
        git.kill()

    timer = threading.Timer(DEADLINE_S, give_up)
    timer.start()
    try:
        output = git.stdout.read(limit + 1)
        if len(output) > limit:
            raise Refusal("too_large", say("diff_too_large", limit=byte_size(limit)))
        git.wait()
    finally:
        timer.cancel()
        git.kill()
    if late.is_set():
        raise Refusal("too_large", say("git_slow", limit=DEADLINE_S))
    return output


def _program() -> str:
    # Windows looks in the current folder first, and that may be the repository.
    for folder in filter(os.path.isabs, os.get_exec_path()):
        if found := shutil.which(os.path.join(folder, "git.exe" if os.name == "nt" else "git")):
            return found
    raise Refusal("unsupported", say("no_git"))
