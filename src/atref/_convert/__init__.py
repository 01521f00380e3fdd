"""A document's bytes into text."""
