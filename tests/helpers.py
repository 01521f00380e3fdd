import os
import subprocess
import time
from pathlib import Path

import atref
from atref._limits import Limits

REPOSITORY = Path(__file__).parent.parent


def write(root, files):
    """A `Path` value makes a link; a list makes empty files."""
    for name, content in (files if isinstance(files, dict) else dict.fromkeys(files, "")).items():
        path = Path(os.path.normpath(root / name))
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            path.symlink_to(content)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)


def numbered(count, word="line"):
    return "".join(f"{word} {number}.\n" for number in range(1, count + 1))


def expand(text, roots=".", **settings):
    return atref.expand(text, roots, settings=atref.Settings(**settings))


def limited(workspace=None, **limits):
    """A workspace on the current folder, or the one given, with these limits in place of the usual ones."""
    workspace = workspace or atref.Workspace()
    workspace._limits = Limits(**limits)
    return workspace


def only(text, roots=".", **settings):
    (source,) = expand(text, roots, **settings).sources
    return source


def fates(result):
    """Each source as `target: status`, or `target: reason` if it was refused."""
    return [f"{one.target}: {one.reason if one.status == 'refused' else one.status}" for one in result.sources]


def body(source):
    """The text between a source's tags."""
    return "\n".join(source.content.split("\n")[1:-1])


def git(root, *arguments):
    return subprocess.run(["git", *arguments], cwd=root, check=True, capture_output=True).stdout.decode()


def eventually(condition, seconds=20):
    """Waits for a background effect. The limit only ends a hang; it is no speed target."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return value
