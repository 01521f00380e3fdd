"""The picker as a prompt_toolkit completer."""

from collections.abc import Iterator
from itertools import groupby

from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import FormattedText

from atref import Match, Workspace
from atref._text import slashed, visible


class MentionCompleter(Completer):
    """Completes the `@` mention before the cursor. A folder is stepped into, and anything else accepted."""

    def __init__(self, workspace: Workspace, limit: int = 50) -> None:
        self._workspace = workspace
        self._limit = limit
        # Starts the index, so that it is likely to be there by the first @.
        workspace.find(limit=1, wait=False)

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        before = document.text_before_cursor
        found = self._workspace.complete(before, len(before), limit=self._limit)
        for choice in found.choices if found else ():
            edit = choice.step or choice.accept
            text, start = edit.text[: edit.cursor - edit.start], edit.start - len(before)
            yield Completion(text, start, highlighted(choice.match), display_meta=visible(choice.detail))


def highlighted(match: Match, skip: int = 0) -> FormattedText:
    """The path without its first `skip` characters."""
    marked = set(match.positions)
    letters = list(enumerate(slashed(match.path, match.kind)))[skip:]
    return FormattedText(
        ("class:match bold underline" if is_match else "", visible("".join(letter for _, letter in run)))
        for is_match, run in groupby(letters, key=lambda pair: pair[0] in marked)
    )
