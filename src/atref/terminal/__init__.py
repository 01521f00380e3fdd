"""For prompt_toolkit programs: `MentionCompleter` is public. The rest is `atref chat`."""

from atref._wording import needs

with needs("chat"):
    from atref.terminal._completer import MentionCompleter

__all__ = ["MentionCompleter"]
