"""A conversation with a model and its read-only tools, free of any user interface."""
