"""A host's own kind: `@prefix:argument`."""

from dataclasses import replace

from atref._errors import Refusal
from atref._sources.item import Item
from atref._sources.job import Job
from atref._sources.lines import plain
from atref._text import clip, split_lines, well_formed
from atref._wording import say


def load_custom(item: Item, job: Job) -> Item:
    prefix, _, argument = item.target.partition(":")
    if not argument:
        raise Refusal("not_found", say("no_argument", prefix=prefix))
    try:
        text = job.loaders[prefix](argument)
        if not isinstance(text, str):
            raise TypeError(f"it returned {type(text).__name__}, not str")
    except Refusal:
        raise
    except Exception as error:  # noqa: BLE001 - a host's loader must not cost the turn
        cause = clip(f"{type(error).__name__}: {error}", 200)
        raise Refusal("fetch_failed", say("loader_failed", prefix=prefix, cause=cause)) from None
    return replace(item, body=plain(split_lines(well_formed(text))))
