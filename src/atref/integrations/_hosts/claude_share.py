"""Divides a prompt between Claude Code and atref, so that each line reaches the model once and no denied one does.

Claude Code reads some mentions by itself, and a hook cannot stop it. So this predicts which, and how much of each file
it then sends.
"""

import codecs
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from atref import Expansion, Mention, Request, Source, Workspace, estimate_tokens
from atref._text import clip, is_network_path, visible
from atref._wording import localise, phrase
from atref.integrations._hosts.caps import Divider, Share
from atref.integrations._hosts.claude_rules import ReadRules, real_path

# Claude Code escapes a closing tag within the paste, and gives all of a prompt's pastes the same id.
_PASTE = re.compile(r'<pasted_content( id="[^"\n]*"|)>.*?(?:</pasted_content\1>|\Z)', re.DOTALL)
_MAX_NOTES = 6
_MAX_NAME = 200

# A bare path ends at the last ASCII letter or digit before white space. Code and pasted text make no difference.
_MENTION = re.compile(r'(?:\A|(?<=[\s。、？！]))@(?:"([^"]{1,4096})"|(?!")(\S{0,4096}[A-Za-z0-9_]))')
_SELECTOR = re.compile(r"([^#]+)(?:#L?([0-9]{1,9})(?:-([0-9]{1,9}))?)?(?:#[^#]*)?")
_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
# Claude Code goes by the extension, so it skips these even when they hold text.
_SKIPPED = (
    *(".pdf", ".doc", ".docx", ".xls", ".xlsx", ".ppt", ".pptx", ".odt", ".ods", ".odp", ".bmp", ".ico", ".tif"),
    *(".tiff", ".bin", ".dat", ".data", ".obj", ".lib", ".idx", ".eps", ".db", ".fig", ".ai", ".app", ".a", ".o"),
    *(".max", ".node", ".class", ".so", ".mdb", ".xd"),
)
_MAX_BYTES = 256 * 1024
_MAX_TOKENS = 25_000
# What it sends of a file with more tokens than that, if they fit.
_FIRST_LINES = 2_000
# In tokens, for any file of which Claude Code sends a part.
_ROOM_FOR_ANY = 10 * _MAX_BYTES

_Sent = Literal["whole", "lines", "start", "garbled", "nothing"]


class _Inlined(NamedTuple):
    """`written` is the absolute path as the mention spells it, and `path` is the real one."""

    span: tuple[int, int]
    written: str
    path: str
    lines: tuple[int, int] | None


class ClaudeDivider(Divider):
    def __init__(self, prompt: str, cwd: str, lang: str) -> None:
        super().__init__(prompt, cwd, lang)
        self._rules = rules = ReadRules(cwd, lang)
        named = _inlined_mentions(prompt, cwd)
        self._inlined = [one for one in named if not (rules.against(one.written) or rules.against(one.path))]
        # Both are known once the prompt is divided.
        self._sent_whole: set[str] = set()
        self._has_globs = False
        # A policy is asked about every file of a glob, so there is none unless it has something to say.
        self.policy = self._permits if rules or self._inlined else None

    def our_share(self, workspace: Workspace) -> Share:
        prompt = self._prompt
        if not self._inlined:
            return Share(prompt, _pasted(prompt))
        found = workspace.preview(prompt, mode="reference", pasted=_pasted(prompt))
        division = _Division(found, self._inlined, workspace)
        kinds = {one.kind for one in found.mentions}
        seen: list[str] = []
        # From the end, so that the spans before stay true.
        for mention in reversed(found.mentions):
            ours = division.ours(mention)
            if ours != mention.text and "related" in kinds and mention.kind == "file":
                # It is what `@related` starts from.
                seen += division.hashes(mention) if ours == " " else ()
            elif ours != mention.text:
                prompt = prompt[: mention.span[0]] + ours + prompt[mention.span[1] :]
        self._sent_whole = division.whole
        # References cannot be followed through a file that is kept from them.
        self._has_globs = bool(kinds & {"glob", "git"}) and not kinds & {"related", "uses"}
        notes = [visible(localise(note, workspace.settings.lang)) for note in dict.fromkeys(division.notes())]
        return Share(prompt, _pasted(prompt), notes[:_MAX_NOTES], seen)

    def _permits(self, request: Request) -> bool:
        """Applies Claude Code's rules, and keeps the files that it sends whole out of globs, diffs and traces."""
        self._rules.enforce(request)
        # A trace or a symbol asks about a whole file only to look in it, and then asks again about the part.
        is_to_send = request.kind == "file" and request.tier == "derived" and (self._has_globs or request.selector)
        return not (is_to_send and real_path(request) in self._sent_whole)


class _Division:
    """What Claude Code sends of a prompt, set against what atref would."""

    def __init__(self, found: Expansion, inlined: Sequence[_Inlined], workspace: Workspace) -> None:
        self._found = found
        self._workspace = workspace
        admitted = {real_path(source) for source in found.sources if source.status != "refused"}
        self._sent: dict[_Inlined, _Sent] = {
            one: _sent(one) if one.path in admitted else _sent_by_name(one) for one in inlined
        }
        self._by_start = {one.span[0]: one for one in inlined}
        self.whole = {one.path for one, sent in self._sent.items() if sent == "whole"}

    def ours(self, mention: Mention) -> str:
        """The mention as atref is to read it: the same, none of it, or the lines that Claude Code leaves."""
        sources = self._sources(mention)
        if not sources:
            return " " if mention.span[0] in self._by_start else mention.text
        if all(source.kind != "git" and real_path(source) in self.whole for source in sources):
            return " "
        theirs = self._twin(mention)
        sent = self._sent[theirs] if theirs else "nothing"
        if sent == "whole" or (theirs and sent == "lines" and mention.span[1] <= theirs.span[1]):
            return " "
        return self._other_lines(mention, sources[0]) if len(sources) == 1 else mention.text

    def hashes(self, mention: Mention) -> list[str]:
        """Of what the mention would send with all the room that it needs."""
        sources = self._workspace.preview(mention.text, mode="inject", budget=_ROOM_FOR_ANY).sources
        return [source.sha256 for source in sources if source.sha256]

    def _other_lines(self, mention: Mention, source: Source) -> str:
        path = real_path(source) or ""
        parts = [(one, sent) for one, sent in self._sent.items() if one.path == path and sent in ("lines", "start")]
        if not parts or mention.kind != "file":
            return mention.text
        (loaded,) = self._workspace.preview(mention.text, mode="inject", budget=_ROOM_FOR_ANY).sources
        asked = _numbers(loaded.ranges)
        rest = asked - _numbers(one.lines or (1, _FIRST_LINES) for one, _ in parts)
        if rest == asked:
            return mention.text
        firsts, lasts = (sorted(line for line in rest if line + step not in rest) for step in (-1, 1))
        ranges = ",".join(f"{first}-{last}" for first, last in zip(firsts, lasts, strict=True))
        quoted = path.replace('"', '""')
        return f' @"{quoted}":{ranges} ' if rest else " "

    def notes(self) -> list[str]:
        """Where the model gets something other than the mention asked for."""
        notes: list[str] = []
        for mention in self._found.mentions:
            theirs = self._twin(mention)
            if theirs is None:
                continue
            sent, text = self._sent[theirs], clip(mention.text, _MAX_NAME)
            if sent == "garbled":
                notes.append(phrase("claude_garbles", mention=text))
            elif sent == "start":
                notes.append(phrase("claude_sends_start", mention=text, count=_FIRST_LINES))
            elif sent == "whole" and self._sources(mention)[0].selector:
                notes.append(phrase("claude_sends_whole", mention=text))
        starts = {mention.span[0] for mention in self._found.mentions if mention.sources}
        for theirs, sent in self._sent.items():
            if theirs.span[0] not in starts and sent != "nothing" and os.path.isfile(theirs.path):
                text = self._found.prompt[slice(*theirs.span)]
                notes.append(phrase("claude_reads_pasted", mention=clip(text, _MAX_NAME)))
        return notes

    def _twin(self, mention: Mention) -> _Inlined | None:
        """Claude Code's reading of the same `@`, if it is of the same file. In `@src/报告` it sees only `src`."""
        theirs, sources = self._by_start.get(mention.span[0]), self._sources(mention)
        if theirs is None or len(sources) != 1:
            return None
        if sources[0].reason in ("denied", "outside"):
            # The gate does not say where such a path leads.
            is_same = not os.path.isdir(theirs.path) or mention.span[1] <= theirs.span[1] + len("/")
        else:
            is_same = real_path(sources[0]) == theirs.path
        return theirs if is_same else None

    def _sources(self, mention: Mention) -> list[Source]:
        return [self._found.sources[index] for index in mention.sources]


def _numbers(ranges: Iterable[tuple[int, int]]) -> set[int]:
    """A range may end far past the file, which has no more lines than bytes."""
    return {line for first, last in ranges for line in range(first, min(last, _MAX_BYTES) + 1)}


def _pasted(prompt: str) -> list[tuple[int, int]]:
    return [found.span() for found in _PASTE.finditer(prompt)]


def _inlined_mentions(prompt: str, cwd: str) -> Iterator[_Inlined]:
    """The mentions that Claude Code reads by itself, and that name something on the disk."""
    for found in _MENTION.finditer(prompt):
        text = found[1] or found[2]
        readings: list[tuple[str, tuple[int, int] | None]] = [(text, None)]
        if parts := _SELECTOR.fullmatch(text):
            first = int(parts[2] or 0)
            readings.insert(0, (parts[1], (first, int(parts[3] or first)) if first else None))
        for name, lines in readings:
            if is_network_path(name) or "\0" in name:
                break
            written = os.path.abspath(os.path.join(cwd, os.path.expanduser(name)))
            if os.path.exists(written):
                yield _Inlined(found.span(), written, os.path.realpath(written), lines)
                break


def _sent_by_name(mention: _Inlined) -> _Sent:
    """What is sent, as far as can be told without opening the file."""
    if os.path.isdir(mention.path) or mention.written.lower().endswith(_IMAGES):
        return "whole"
    if mention.written.lower().endswith(_SKIPPED) or os.path.getsize(mention.path) > _MAX_BYTES:
        return "nothing"
    return "lines" if mention.lines else "whole"


def _sent(mention: _Inlined) -> _Sent:
    """What is sent of a file that atref may read too."""
    by_name = _sent_by_name(mention)
    if by_name == "nothing" or not os.path.isfile(mention.path) or mention.written.lower().endswith(_IMAGES):
        return by_name
    try:
        with open(mention.path, "rb") as file:
            data = file.read(_MAX_BYTES)
        # These are the two encodings that it knows, so nothing is to be detected.
        lines = data.decode("utf-16" if data.startswith(codecs.BOM_UTF16_LE) else "utf-8").split("\n")
    except OSError:
        return "nothing"
    except UnicodeDecodeError:
        return "garbled"
    if mention.lines:
        asked = lines[mention.lines[0] - 1 : mention.lines[1]]
        return "lines" if asked and _fits(asked) else "nothing"
    if _fits(lines):
        return "garbled" if data.startswith(rb"{\rtf") else "whole"
    return "start" if _fits(lines[:_FIRST_LINES]) else "nothing"


def _fits(lines: list[str]) -> bool:
    """Claude Code counts with the model's tokenizer where it can reach one, and else four characters as a token."""
    text = "\n".join(lines)
    return max(len(text) // 4, estimate_tokens(text)) <= _MAX_TOKENS
