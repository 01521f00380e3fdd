"""Runs git so that a repository's own configuration cannot make it run, fetch or write anything."""

import os
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Sequence

from atref._errors import Refusal
from atref._limits import Limits, Steps, Work
from atref._text import byte_size, clip, decode
from atref._wording import say

# The user's own choices of where git and its configuration are. Any other GIT_ variable could redirect it.
_KEPT = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH", "GIT_CEILING_DIRECTORIES")
_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_CONFIG = {
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "core.quotePath": "false",
    "core.splitIndex": "false",
    "diff.autoRefreshIndex": "false",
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

    def __init__(self, roots: Sequence[str], limits: Limits, work: Work) -> None:
        self._limits = limits
        self._work = work
        self._program = _program()
        self._proof = f"atref.x{os.urandom(8).hex()}"
        self._config = _CONFIG | {self._proof: ""}
        self.top = self._top_of(roots)
        keys = self.names("config", "--list", "--name-only", "-z")
        # Before 2.31 git ignores configuration in the environment, and with it all that keeps this safe.
        if self._proof not in keys:
            raise Refusal("unsupported", say("no_git"))
        for key in keys:
            if key.startswith("filter."):
                self._config |= {f"{key.rpartition('.')[0]}.{name}": value for name, value in _NO_FILTER.items()}

    def diff(self, *arguments: str, limit: int | None = None) -> bytes:
        return self.run(*_DIFF, *arguments, limit=limit)

    def changed_names(self, sides: Sequence[str]) -> list[str]:
        """Each status and its names.

        A file that was only touched is left out only if git may refresh the index, and it then writes the index anew.
        So it gets a copy.
        """
        index = os.path.join(self.top, _path(self.run("rev-parse", "--git-path", "index")))
        try:
            with tempfile.TemporaryDirectory(prefix="atref-") as scratch:
                copy = os.path.join(scratch, "index")
                # Its time goes with it: git doubts any entry that is as new as the index.
                if os.path.isfile(index):
                    shutil.copy2(index, copy)
                listing = "-c", "diff.autoRefreshIndex=true", *_DIFF, "--name-status", "-z", *sides, "--"
                return fields(self.run(*listing, environment={"GIT_INDEX_FILE": copy}))
        except OSError as error:
            raise GitFailed(str(error)) from None

    def text(self, *arguments: str) -> str:
        return decode(self.run(*arguments)).text.rstrip()

    def names(self, *arguments: str) -> list[str]:
        return fields(self.run(*arguments))

    def run(
        self, *arguments: str, limit: int | None = None, folder: str = "", environment: dict[str, str] | None = None
    ) -> bytes:
        self._work.spend(Steps.GIT_COMMAND)
        try:
            with (
                tempfile.TemporaryFile() as errors,
                subprocess.Popen(
                    [self._program, "--no-pager", *arguments],
                    cwd=folder or self.top,
                    env=self._environment() | (environment or {}),
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=errors,
                ) as git,
            ):
                output = _output(git, limit or self._limits.git_output_bytes, self._limits.git_seconds)
                if git.returncode:
                    errors.seek(0)
                    raise GitFailed(clip(decode(errors.readline(1000)).text.strip().removeprefix("fatal: "), 120))
                return output
        except (OSError, ValueError) as error:
            raise GitFailed(str(error)) from None

    def _top_of(self, roots: Sequence[str]) -> str:
        causes = []
        for root in roots:
            try:
                return os.path.realpath(_path(self.run("rev-parse", "--show-toplevel", folder=root)))
            except GitFailed as failure:
                causes.append(failure.cause)
        raise Refusal("not_found", say("no_repository", cause=causes[0]))

    def _environment(self) -> dict[str, str]:
        inherited = {name: value for name, value in os.environ.items() if name in _KEPT or name[:4] != "GIT_"}
        # Unlike `-c`, these take any name that a filter can have, `=` included.
        config = {"GIT_CONFIG_COUNT": str(len(self._config))}
        for number, (key, value) in enumerate(self._config.items()):
            config |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        return inherited | _ENVIRONMENT | config


def fields(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def _path(output: bytes) -> str:
    return os.fsdecode(output.removesuffix(b"\n"))


def _output(git: subprocess.Popen[bytes], limit: int, seconds: float) -> bytes:
    assert git.stdout
    late = threading.Event()

    def give_up() -> None:
        late.set()
        git.kill()

    timer = threading.Timer(seconds, give_up)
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
        raise Refusal("too_large", say("git_slow", limit=seconds))
    return output


def _program() -> str:
    # Windows looks in the current folder first, and that may be the repository.
    for folder in filter(os.path.isabs, os.get_exec_path()):
        if found := shutil.which(os.path.join(folder, "git.exe" if os.name == "nt" else "git")):
            return found
    raise Refusal("unsupported", say("no_git"))
