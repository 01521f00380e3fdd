"""The flags that several commands share, and the workspace that they describe."""

import argparse
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from atref import Settings, Workspace, _text
from atref._environment import cache_folder, roots
from atref._wording import phrase

if TYPE_CHECKING:
    from atref import Expansion, Request

_OVERRIDES = (
    *("mode", "budget", "counter", "encoding", "lang", "offline", "focus", "redact"),
    *("model", "base_url", "search_words", "fill"),
)


def add_roots(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--root", action="append", metavar="DIR", help="a folder to look in; repeatable (default: here, then git's top)"
    )


def add_settings(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_roots(parser)
    add("--mode", choices=["inject", "reference", "auto"], help="send content, markers, or content where it fits")
    add("--budget", type=amount, metavar="N", help="the most tokens of context, like 8000 or 32k")
    add("--counter", metavar="NAME", help="how to count: estimate, chars, o200k or cl100k")
    add("--allow-file", action="append", metavar="GLOB", help="read these though denied or outside; repeatable")
    add("--allow-host", action="append", metavar="HOST[:PORT]", help="fetch from this private host; repeatable")
    add("--offline", action="store_true", default=None, help="refuse every URL")
    add("--no-focus", dest="focus", action="store_false", default=None, help="cut by position, not by the question")
    add("--fill", action="store_true", default=None, help="fill the budget, even with passages that match little")
    add("--no-redact", dest="redact", action="store_false", default=None, help="send secrets in content as they are")
    add("--encoding", metavar="NAME", help="read files in this encoding instead of detecting it")
    add("--lang", choices=["en", "zh"], help="the language of messages (default: the locale's)")


def add_model(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--model",
        metavar="NAME",
        help="provider:name, such as deepseek:deepseek-flash, or a name that --base-url serves",
    )
    add("--base-url", metavar="URL", help="an OpenAI-compatible server, such as http://localhost:11434/v1")
    add("--no-tools", action="store_true", help="give the model no file tools, and inject instead")
    add(
        "--no-search-words",
        dest="search_words",
        action="store_false",
        default=None,
        help="never ask the model for search words",
    )
    add_settings(parser)


def add_search_words(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--search-words", dest="words", metavar="WORDS", help="choose what stays by these too, as the code would put it"
    )


def add_adapter(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--fetch-urls", action="store_true", help="fetch mentioned URLs, which may have been pasted")
    add_settings(parser)


def amount(text: str) -> int:
    number = _text.amount(text)
    if number is None:
        raise argparse.ArgumentTypeError(phrase("not_an_amount", text=text))
    return number


def has_losses(result: "Expansion") -> bool:
    """What `--strict` forbids."""
    return any(source.status in ("cut", "dropped", "refused") for source in result.sources)


def settings(arguments: argparse.Namespace, folders: list[str]) -> Settings:
    """Flags beat the file, and add to its allow lists."""
    flags = vars(arguments)
    stored = Settings.load(folders[0])
    changes: dict[str, Any] = {key: flags[key] for key in _OVERRIDES if flags.get(key) is not None}
    if "fetch_urls" in flags:
        changes["offline"] = bool(stored.offline or flags["offline"] or not flags["fetch_urls"])
        changes.setdefault("mode", _for_an_agent(stored, folders))
    if "no_tools" in flags:
        # A model with tools can follow markers, and one without cannot.
        has_model = flags["model"] or stored.model
        usual = _for_an_agent(stored, folders) if has_model else stored.mode
        changes.setdefault("mode", "inject" if flags["no_tools"] else usual)
        if flags["model"]:
            # The stored address belongs to the stored model.
            changes.setdefault("base_url", None)
    return replace(
        stored,
        allow_files=(*stored.allow_files, *(flags.get("allow_file") or ())),
        allow_hosts=(*stored.allow_hosts, *(flags.get("allow_host") or ())),
        **changes,
    )


def _for_an_agent(stored: Settings, folders: list[str]) -> str:
    return stored.mode if "mode" in Settings.origins(folders[0]) else "auto"


def workspace(
    arguments: argparse.Namespace,
    on_index: Callable[[int, int], object] | None = None,
    policy: "Callable[[Request], object] | None" = None,
) -> Workspace:
    folders = roots(arguments.root)
    return Workspace(
        folders, settings=settings(arguments, folders), cache=cache_folder(), on_index=on_index, policy=policy
    )
