"""A tree to measure on."""

import lzma
import time


def tree(given, scratch):
    """`given` is a folder, or a list of paths (one a line; it may be .xz), which become empty files under `scratch`."""
    if given.is_dir():
        return given.resolve()
    root = scratch / "tree"
    with (lzma.open if given.suffix == ".xz" else open)(given, "rt", encoding="utf-8") as lines:
        for line in [*filter(None, lines.read().split("\n")), ".gitignore"]:
            (root / line).parent.mkdir(parents=True, exist_ok=True)
            (root / line).touch()
    # Folders that changed in the last two seconds are always listed again.
    time.sleep(2.5)
    return root
