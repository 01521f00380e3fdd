"""Finds passwords, tokens and keys in a text."""
