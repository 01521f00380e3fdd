"""Folders that walks leave out even when no ignore file says so, and files that come after the source.

The folders are guesses from a name, so they give way to what a repository tracks: `Lib/venv` may be source.
"""

ALWAYS = frozenset(
    {
        *(".git", ".hg", ".svn", ".jj"),
        *(".idea", ".vs", ".vscode", ".fleet", ".history", ".metadata", ".settings", "xcuserdata"),
        *("node_modules", "bower_components", "Pods", ".venv", "venv", ".pnpm-store"),
        *("__pycache__", ".tox", ".nox", ".eggs", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".ipynb_checkpoints"),
        *(".next", ".nuxt", ".svelte-kit", ".angular", ".turbo", ".parcel-cache"),
        *(".gradle", ".kotlin", ".cxx", "DerivedData", ".build", ".swiftpm", ".dart_tool", "CMakeFiles"),
        *(".godot", "DerivedDataCache"),
    }
)

# These often hold real source. Where a repository or a .gitignore exists, its owner has already said which do not.
UNLESS_CURATED = frozenset(
    {"bin", "build", "dist", "out", "target", "obj", "vendor", "coverage", "Library", "Temp", "Logs", "Intermediate"}
)

_NOT_SOURCE_ENDINGS = (
    *(".lock", ".lockb", "-lock.json", "-lock.yaml", ".lock.json", "shrinkwrap.json", "go.sum"),
    *(".min.js", ".min.mjs", ".min.css", ".bundle.js", ".map", ".snap", ".svg", ".po", ".pot"),
    *(".pb.go", ".pb.cc", ".pb.h", "_pb2.py", "_pb2_grpc.py", ".g.dart", ".g.cs", ".generated.ts", ".generated.cs"),
)


def is_not_source(path: str) -> bool:
    """By its name: a lock file, a bundle, a translation, or what a compiler wrote."""
    return path.endswith(_NOT_SOURCE_ENDINGS)
