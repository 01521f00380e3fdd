"""Scores files and passages against a question. Pure: it reads nothing, and the same input gives the same scores."""
