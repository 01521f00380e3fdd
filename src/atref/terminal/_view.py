"""How the draft looks: coloured mentions, the menu and the bottom bar."""

from collections.abc import Callable
from itertools import accumulate

from prompt_toolkit.application import get_app
from prompt_toolkit.document import Document
from prompt_toolkit.filters import is_done
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.layout import BufferControl, ConditionalContainer, FormattedTextControl, HSplit, Layout, Window
from prompt_toolkit.lexers import Lexer
from prompt_toolkit.styles import Style
from prompt_toolkit.utils import get_cwidth

from atref import Expansion
from atref._text import clip, visible
from atref._wording import localise, phrase
from atref.terminal._completer import highlighted
from atref.terminal._draft import Draft

STYLE = Style.from_dict(
    {
        "prompt": "ansicyan bold",
        "resolved": "ansigreen",
        "partly": "ansiyellow",
        "refused": "ansired",
        "pending": "ansicyan",
        "match": "ansicyan",
        "selected": "reverse",
        "quiet": "ansibrightblack",
    }
)
_MENU_ROWS = 8
_MAX_NAMES = 120
# Worst first.
_LOOKS = {"refused": "class:refused", "dropped": "class:partly", "cut": "class:partly", "pending": "class:pending"}


def layout(draft: Draft) -> Layout:
    line = Window(
        BufferControl(draft.buffer, lexer=_Mentions(draft)),
        wrap_lines=True,
        dont_extend_height=True,
        get_line_prefix=lambda row, wraps: [("class:prompt", "  " if row or wraps else "› ")],
    )
    below = Window(FormattedTextControl(lambda: _menu(draft) + _bar(draft)), dont_extend_height=True, wrap_lines=True)
    return Layout(HSplit([line, ConditionalContainer(below, ~is_done)]))


class _Mentions(Lexer):
    def __init__(self, draft: Draft) -> None:
        self._draft = draft

    def invalidation_hash(self) -> int:
        return id(self._draft.preview)

    def lex_document(self, document: Document) -> Callable[[int], StyleAndTextTuples]:
        looks = _looks(self._draft.preview, document.text) if self._draft.preview else {}
        starts = list(accumulate((len(line) + 1 for line in document.lines), initial=0))

        def line(number: int) -> StyleAndTextTuples:
            parts: StyleAndTextTuples = []
            done, end = starts[number], starts[number + 1] - 1
            for (first, last), look in looks.items():
                if done <= first < end:
                    parts += ("", document.text[done:first]), (look, document.text[first:last])
                    done = last
            return [*parts, ("", document.text[done:end])]

        return line


def _looks(preview: Expansion, text: str) -> dict[tuple[int, int], str]:
    """The style of each mention, by its span. The preview may be a few keys older than the text."""
    looks = {}
    for mention in preview.mentions:
        if mention.sources and text.startswith(mention.text, mention.span[0]):
            statuses = {preview.sources[index].status for index in mention.sources}
            look = next((look for status, look in _LOOKS.items() if status in statuses), "class:resolved")
            is_partly_refused = look == "class:refused" and len(statuses) > 1
            looks[mention.span] = "class:partly" if is_partly_refused else look
    return looks


def _menu(draft: Draft) -> StyleAndTextTuples:
    menu = draft.menu
    rows: StyleAndTextTuples = []
    if menu is None:
        return rows
    top = max(0, draft.selected + 1 - _MENU_ROWS)
    for index, choice in enumerate(menu.choices[top : top + _MENU_ROWS], top):
        # The end of a path says more than its start.
        path, room = choice.match.path, get_app().output.get_size().columns - 6
        detail = f"  {visible(choice.detail)}" if choice.detail and get_cwidth(choice.detail) < room * 0.7 else ""
        room -= get_cwidth(detail)
        skip = next(start for start in range(len(path) + 1) if get_cwidth(path[start:]) <= max(0, room))
        look = "class:selected " if index == draft.selected and draft.enter_accepts else ""
        rows += ("", "▸ " if index == draft.selected else "  "), (look, "…" if skip else "")
        rows += [(look + part[0], part[1]) for part in highlighted(choice.match, skip)]
        rows += ("class:quiet", detail), ("", "\n")
    if menu.choices:
        rows.append(
            ("class:quiet", f"  {_worded(phrase('enter_picks' if draft.enter_accepts else 'enter_sends'), draft)}\n")
        )
    if menu.building or menu.truncated:
        rows.append(
            ("class:quiet", f"  {_worded(phrase('still_indexing' if menu.building else 'menu_capped'), draft)}\n")
        )
    return rows


def _bar(draft: Draft) -> StyleAndTextTuples:
    settings, preview = draft.conversation.workspace.settings, draft.preview
    key = "cost_in_chars" if settings.counter == "chars" else "cost"
    cost = phrase(key, used=preview.budget.used if preview else 0, limit=settings.budget)
    if indexing := draft.conversation.workspace.indexing:
        cost = phrase("indexing_words", done=indexing[0], total=indexing[1])
    mode = {"inject": phrase("mode_inject"), "auto": phrase("mode_auto"), "reference": phrase("mode_reference")}[
        settings.mode
    ]
    parts = [_worded(part, draft) for part in (cost, mode, settings.model or phrase("model_unset"))]
    bar: StyleAndTextTuples = [("class:quiet", "  " + visible(" · ".join(parts)))]
    if preview:
        problems = [one for one in preview.sources if one.status in ("refused", "dropped", "cut")]
        if problems and not (draft.menu and draft.menu.choices):
            first = problems[0]
            bar.append((_LOOKS[first.status], "\n  " + visible(f"{first.target}: {first.message}")))
        if preview.warnings:
            bar.append(("class:partly", f"\n  {preview.warnings[0]}"))
    if draft.unused:
        names = clip(visible(" ".join(dict.fromkeys(mention.text for mention in draft.unused))), _MAX_NAMES)
        bar.append(("class:partly", "\n  " + _worded(phrase("pasted_files", names=names), draft)))
    return bar


def _worded(message: str, draft: Draft) -> str:
    return localise(message, draft.conversation.workspace.settings.lang)
