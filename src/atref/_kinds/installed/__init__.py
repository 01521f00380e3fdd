"""Dependencies that are installed inside the roots: where they are, their definitions, and `@pkg:NAME`."""
