"""`atref hook`. It exits 0 whatever happens, since to a host any other status can mean "block the user's prompt"."""

import argparse
import json
import os
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from atref import UsageError
from atref._environment import cache_folder, roots
from atref._text import clip, visible
from atref._wording import localise, phrase
from atref.cli import _options
from atref.integrations._hosts.hooks import HOOKS, Json, text_field

# The hosts give up after 30 s.
_DEADLINE_S = 25


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(message)


def main(argv: Sequence[str]) -> int:
    outcome: list[str | BaseException] = []

    def work() -> None:
        try:
            outcome.append(_output(argv))
        except BaseException as error:  # noqa: BLE001 - reported below
            outcome.append("" if isinstance(error, SystemExit) else error)

    worker = threading.Thread(target=work, daemon=True)
    with suppress(KeyboardInterrupt, OSError):
        worker.start()
        worker.join(_DEADLINE_S)
        result = outcome[0] if outcome else TimeoutError(localise(phrase("hook_late", limit=_DEADLINE_S), "auto"))
        # Unbuffered, or a closed pipe would fail once more at exit, and change the status.
        with open(sys.stdout.fileno(), "wb", buffering=0, closefd=False) as stdout:
            stdout.write((result if isinstance(result, str) else _failure(result, argv)).encode(errors="replace"))
    return 0


def parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="atref hook", description="Answer one call of a coding agent's hook.", allow_abbrev=False)
    parser.add_argument("host", choices=[*HOOKS, "file-suggestion"])
    parser.add_argument("--print-config", action="store_true", help="print the snippet that sets this hook up")
    parser.add_argument("--no-cap", action="store_true", help="send up to the budget: the host's own cap is lifted")
    _options.add_adapter(parser)
    return parser


def _output(argv: Sequence[str]) -> str:
    arguments = parser().parse_args(argv)
    if arguments.print_config:
        return _config(arguments, argv)
    # Unbuffered, since a daemon that holds the lock of `sys.stdin` would abort the interpreter's exit.
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as stdin:
        call = json.loads(stdin.read())
    if arguments.host == "file-suggestion":
        from atref.integrations._hook_answers import suggestions

        arguments.root = arguments.root or [os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd()]
        with _options.workspace(arguments) as workspace:
            return suggestions(text_field(call, "query"), workspace, cache_folder())
    hook = HOOKS[arguments.host]
    prompt = hook.words(call)
    if "@" not in prompt and "＠" not in prompt:
        return ""
    from atref.integrations._hook_answers import answer

    cwd = call.get("cwd") or os.getcwd()
    folders = roots(arguments.root, cwd)
    hook = hook._replace(cap=None) if arguments.no_cap else hook
    context, receipt = answer(hook, prompt, cwd, folders, _options.settings(arguments, folders), cache_folder())
    return _lines(hook.reply(context, receipt)) if receipt else ""


def _config(arguments: argparse.Namespace, argv: Sequence[str]) -> str:
    from atref.integrations._hosts.setups import SETUPS, harness_patch

    flags = [word for word in argv if word != "--print-config"]
    flags.remove(arguments.host)
    setup = SETUPS.get(arguments.host)
    told = [phrase(setup.advice), phrase("paste_into", place=setup.user_file)] if setup else [phrase("harness_patch")]
    print(*(visible(localise(line, arguments.lang or "auto")) for line in told), sep="\n", file=sys.stderr)
    return setup.entry.snippet(flags) if setup else harness_patch(flags)


def _lines(objects: list[Json]) -> str:
    return "".join(json.dumps(one) + "\n" for one in objects)


def _failure(error: BaseException, argv: Sequence[str]) -> str:
    cause = f"stdin is not JSON ({error})" if isinstance(error, json.JSONDecodeError) else str(error) or repr(error)
    message = visible(localise(phrase("hook_failed", cause=clip(cause, 500)), "auto"))
    print(message, file=sys.stderr)
    if "file-suggestion" in argv:
        return ""
    # The arguments may be what failed, so the host is looked for among them.
    host = next((word for word in argv if word in HOOKS), "claude-code")
    return _lines(HOOKS[host].failure(message))
