"""`atref chat`."""

import argparse
import asyncio
import re
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from atref import AtrefError, UsageError, Workspace
from atref._chat.attaching import free_name
from atref._chat.conversation import Conversation
from atref._chat.events import MovedOn, TurnFailed
from atref._chat.records import Written
from atref._chat.store import Store, StoreFailed
from atref._chat.store_file import StoreFile, default_path
from atref._chat.turn import Turn
from atref._text import amount, byte_size, visible
from atref._wording import localise, needs, phrase
from atref.cli import _options, _saved
from atref.cli._printing import print_again, print_receipt, print_turn, tell
from atref.cli._progress import IndexProgress
from atref.terminal import _shell
from atref.terminal._draft import Draft
from atref.terminal._line import Line
from atref.terminal._permission import Permissions
from atref.terminal._typeahead import holding_keys

if TYPE_CHECKING:
    from atref.terminal._markdown import MarkdownReply

add_arguments = _options.add_model

# The prompt is drawn before the index and the provider's library compete with it.
_WARM_UP_AFTER_S = 0.05
_TURNS_SHOWN_AGAIN = 10


def run(arguments: argparse.Namespace) -> int:
    progress = IndexProgress(arguments.lang)
    with _options.workspace(arguments, progress) as workspace, asyncio.Runner() as runner:
        if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
            raise UsageError(localise(phrase("not_a_terminal"), workspace.settings.lang))
        _Chat(workspace, not arguments.no_tools, runner, progress).run()
    return 0


class _Chat:
    def __init__(self, workspace: Workspace, use_tools: bool, runner: asyncio.Runner, progress: IndexProgress) -> None:
        self._workspace = workspace
        self._use_tools = use_tools
        self._runner = runner
        self._progress = progress
        self._store = Store(StoreFile(default_path()), workspace)
        self._saved = _saved.Saved(self._store, self._agrees)
        self._draft = Draft(Conversation(workspace, use_tools, self._store))
        self._permissions = Permissions(
            workspace, lambda path: self._agrees(phrase("allow_outside", path=visible(path)))
        )
        # The mentions of commands' outputs that the next message starts with.
        self._waiting = ""
        self._told_problem = ""

    @property
    def _conversation(self) -> Conversation:
        return self._draft.conversation

    def run(self) -> None:
        self._tell(phrase("greeting" if self._workspace.settings.enabled else "mentions_off"))
        try:
            self._draft.recall(self._store.typed())
        except StoreFailed as failure:
            self._tell_problem(failure.args[0])
        warm_up = threading.Timer(_WARM_UP_AFTER_S, self._conversation.warm_up)
        warm_up.daemon = True
        warm_up.start()
        line, kept = Line(self._draft), ""
        while True:
            try:
                # While a line is being typed, its own bar shows the progress.
                self._progress.is_wanted = False
                text = self._runner.run(line.read(kept or self._waiting))
                self._progress.is_wanted = True
            except EOFError:
                return
            kept = "" if self._handled(text, self._draft.pasted.spans) else text
            print()

    def _handled(self, text: str, pasted: list[tuple[int, int]]) -> bool:
        """If not, the text stays in the line."""
        journal = self._conversation.journal
        revision = journal.revision
        with suppress(StoreFailed):
            self._store.keep_typed(journal.name, Written(text, pasted))
        try:
            self._handle(text, pasted)
        except AtrefError as error:
            tell(visible(self._worded(error.args[0])), is_error=True)
            return False
        except (KeyboardInterrupt, EOFError):
            is_kept = journal.revision != revision
            print()
            self._tell(phrase("stopped" if is_kept else "interrupted"))
            return is_kept
        finally:
            self._tell_problem(self._conversation.journal.problem)
        return True

    def _handle(self, text: str, pasted: list[tuple[int, int]]) -> None:
        # After one command the line starts with its mention, and another command may follow that.
        start = len(self._waiting) if text.startswith(self._waiting) else 0
        is_typed = not any(first <= start < last for first, last in pasted)
        command = re.match(r"/([a-z]+)(?:\s+|$)", text[start:])
        if is_typed and text[start:].startswith(("!", "！")):
            if pasted:
                raise UsageError(phrase("command_was_pasted"))
            self._run_command(text[start + 1 :].strip())
        elif command and command[1] == "refs":
            self._permissions.settle(text, pasted)
            if not print_receipt(self._runner.run(self._conversation.expand(text, pasted, self._draft.attachments))):
                self._tell(phrase("no_mentions"))
        elif command:
            self._command(command[1])(text[start + command.end() :].strip())
        else:
            self._permissions.settle(text, pasted)
            self._send(text, pasted)

    def _command(self, name: str) -> Callable[[str], None]:
        journal, lang = self._conversation.journal, self._workspace.settings.lang
        commands: dict[str, Callable[[str], None]] = {
            "mode": lambda text: self._set("mode", text),
            "budget": lambda text: self._set("budget", text),
            "retry": lambda _: self._retry(),
            "sent": lambda words: _saved.show_sent(journal, words),
            "new": lambda _: self._start_anew(),
            "clear": lambda _: self._start_anew(),
            "list": lambda words: self._tell(self._saved.listing(words, journal)),
            "resume": self._resume,
            "rename": lambda title: self._tell(_saved.rename(journal, title)),
            "export": lambda path: self._tell(_saved.export(journal, path, lang)),
            "delete": self._delete,
            "help": lambda _: self._tell(phrase("help")),
        }
        if name not in commands:
            raise UsageError(phrase("unknown_command", name=f"/{name}"))
        return commands[name]

    def _send(self, text: str, pasted: Sequence[tuple[int, int]], retry: int | None = None) -> None:
        journal, self._waiting = self._conversation.journal, ""
        revision = journal.revision
        events = self._conversation.send(text, pasted, self._draft.attachments, revision=revision, retry=retry)
        try:
            with holding_keys():
                self._runner.run(print_turn(events, not self._workspace.settings.model, reply=_markdown_reply()))
        except MovedOn:
            self._show_again([turn for turn in journal.turns if turn.number >= revision])
            raise
        except TurnFailed as failure:
            if journal.revision == revision:
                raise
            # The turn holds the message, so the line is free for whatever comes next.
            tell(visible(failure.args[0]), is_error=True)
            self._tell(phrase("retry_hint"))

    def _retry(self) -> None:
        turns = self._conversation.journal.turns
        if not turns or turns[-1].state == "done":
            raise UsageError(phrase("nothing_to_retry"))
        self._send(turns[-1].expansion.prompt, turns[-1].pasted, turns[-1].number)

    def _run_command(self, command: str) -> None:
        if not command:
            raise UsageError(phrase("command_how"))
        with holding_keys():
            output, status = _shell.run(command)
        ending = phrase("command_ended", status=status) if status is not None else phrase("command_cut")
        name = free_name("output", {*self._draft.attachments, *self._conversation.attached_names()}, self._workspace)
        self._draft.attachments[name] = _shell.transcript(command, output, ending)
        self._waiting += f"@{name} "
        self._tell(phrase("command_attached", ending=ending, size=byte_size(len(output)), name=name))

    def _start_anew(self) -> None:
        self._draft.conversation = Conversation(self._workspace, self._use_tools, self._store)
        self._tell(phrase("cleared"))

    def _resume(self, number: str) -> None:
        self._draft.conversation = Conversation(
            self._workspace, self._use_tools, self._store, self._saved.chosen(number).name
        )
        self._conversation.journal.refresh()
        self._show_again(self._conversation.journal.turns)

    def _delete(self, number: str) -> None:
        journal = self._conversation.journal
        if not (number or journal.turns):
            raise UsageError(phrase("no_turns_yet"))
        chosen = self._saved.chosen(number) if number else journal
        if self._saved.delete(chosen.name, chosen.title):
            self._tell(phrase("deleted"))
            if chosen.name == journal.name:
                self._start_anew()

    def _show_again(self, turns: Sequence[Turn]) -> None:
        if len(turns) > _TURNS_SHOWN_AGAIN:
            self._tell(phrase("earlier_turns", count=len(turns) - _TURNS_SHOWN_AGAIN))
        for turn in turns[-_TURNS_SHOWN_AGAIN:]:
            print_again(turn, _markdown_reply())
            if turn.state == "stopped":
                self._tell(phrase("export_stopped"))

    def _set(self, key: str, text: str) -> None:
        if text:
            if key == "budget" and amount(text) is None:
                raise UsageError(phrase("not_an_amount", text=text))
            if key == "mode" and text not in ("inject", "auto", "reference"):
                raise UsageError(phrase("not_a_mode"))
            change: dict[str, Any] = {key: amount(text) if key == "budget" else text}
            self._workspace.configure(replace(self._workspace.settings, **change))
        tell(f"{key} = {getattr(self._workspace.settings, key)}")

    def _agrees(self, question: str) -> bool:
        return input(self._worded(question)).strip().lower() in ("y", "yes", "是")

    def _tell_problem(self, problem: str) -> None:
        if problem and problem != self._told_problem:
            tell(visible(self._worded(problem)), is_error=True)
        self._told_problem = problem or self._told_problem

    def _tell(self, message: str) -> None:
        tell(self._worded(message))

    def _worded(self, message: str) -> str:
        return localise(message, self._workspace.settings.lang)


def _markdown_reply() -> "MarkdownReply":
    with needs("chat"):
        from atref.terminal._markdown import MarkdownReply

    return MarkdownReply()
