"""Folders that walks leave out even when no ignore file says so."""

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
