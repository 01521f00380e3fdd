"""Follows references between the files of a project, with no compiler and no I/O. `resolver` is the way in.

A reader for each language turns a file into `facts`. `meaning` works out what a name in them stands for, and `uses`
compares that with a definition.
"""
