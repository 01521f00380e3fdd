"""Definitions and headings: finding them, picking one by name, and outlining a file with them."""
