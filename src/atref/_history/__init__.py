"""What a conversation's messages hold of earlier contexts.

No state is kept. Whatever a host has trimmed, summarised or restored, the messages themselves say what is left.
"""
