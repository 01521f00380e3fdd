"""Definitions by name alone: the files that hold code, what is saved of them, and the search through them."""
