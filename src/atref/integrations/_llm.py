"""A plugin for the `llm` command: `llm -f at:src/a.py#add "why does it fail?"`."""

import sys
from collections.abc import Callable
from typing import Any

import click
import llm


@llm.hookimpl
def register_fragment_loaders(register: Callable[[str, Callable[[str], list[Any]]], None]) -> None:
    register("at", fragments)


def fragments(argument: str) -> list[Any]:
    """Anything that atref takes after an @, such as at:src/a.py#add, at:spec.pdf#page=3, at:git:diff or at:codebase."""
    from atref import Settings, Workspace
    from atref._environment import cache_folder, roots, wants_color

    folders, text = roots(None), "@" + argument
    with Workspace(folders, settings=Settings.load(folders[0]), cache=cache_folder()) as workspace:
        if not workspace.settings.enabled:
            raise ValueError("mentions are off in atref's settings")
        # The model has no tool to follow a marker with.
        result = workspace.expand(text, mode="inject", question=[_prompt() or text])
    if not any(source.content for source in result.sources):
        raise ValueError("; ".join(source.message for source in result.sources) or "it names no file or definition")
    print(result.receipt(color=wants_color()), file=sys.stderr)
    images = (source.image for source in result.sources if source.image)
    attachments = [llm.Attachment(type=image.media_type, content=image.data) for image in images]
    return [llm.Fragment(result.context, f"at:{argument}"), *attachments]  # type: ignore[no-untyped-call]


def _prompt() -> str:
    """A loader is not given the prompt, which is what should choose the passages."""
    command = click.get_current_context(silent=True)
    prompt = command.params.get("prompt") if command else None
    return prompt if isinstance(prompt, str) else ""
