"""What is kept of a workspace's files, so that a question or a name need not read them all."""
