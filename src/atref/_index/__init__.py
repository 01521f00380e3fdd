"""What is kept of a repository's files, so that a question or a name need not read them all.

A call reads it through a `View`. A `Store` holds one repository's `Shard`s, and a `Watcher` spares a workspace that
stays open from looking at every file.
"""
