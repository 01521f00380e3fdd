"""Loads one item as its kind and the mode require. A refusal comes back as a value."""

from collections.abc import Callable

from atref._errors import Refusal
from atref._sources.custom import load_custom
from atref._sources.files import load_file
from atref._sources.folders import load_folder
from atref._sources.item import Item
from atref._sources.job import TOO_LARGE, Job
from atref._sources.text import ask_for_part, load_attachment
from atref._wording import say

Measure = Callable[[Item], int]

_LOCAL = {"file": load_file, "directory": load_folder, "attachment": load_attachment}
# We cannot send these, but an agent's own tools may be able to open them.
_LEFT_TO_THE_AGENT = ("binary", "too_large", "no_text", "missing_extra", "unsupported")


def settled(item: Item, job: Job) -> Item | None:
    """The item's fate, if it can be told without reading anything."""
    if item.refusal:
        return item
    if job.settings.mode == "reference" and (item.on_disk or item.kind == "url"):
        return item.without_content("marker")
    if item.kind == "url" and job.settings.offline:
        return item.without_content("refused", Refusal("blocked", say("offline")))
    if job.preview and is_remote(item):
        return item.without_content("pending").remarking(say("pending"))
    return None


def is_remote(item: Item) -> bool:
    return item.kind in ("url", "custom")


def load(item: Item, job: Job, measure: Measure, deadline: float = 0) -> Item:
    optional = job.settings.mode == "auto" and item.on_disk
    try:
        item = _read(item, job, deadline)
        return item if optional else within_reason(item, job, measure)
    except Refusal as refusal:
        return item.without_content(
            "marker" if optional and refusal.reason in _LEFT_TO_THE_AGENT else "refused", refusal
        )


def within_reason(item: Item, job: Job, measure: Measure) -> Item:
    budget = job.settings.budget
    if not item.body or item.always_cut or (size := measure(item)) <= TOO_LARGE * budget:
        return item
    has_parts = item.on_disk or item.kind == "attachment"
    next_step = ask_for_part(item, job) if has_parts else say("raise_budget")
    return item.without_content(
        "refused", Refusal("too_large", say("tenfold", size=size, budget=budget, next=next_step))
    )


def _read(item: Item, job: Job, deadline: float) -> Item:
    if item.kind == "url":
        from atref._sources.web.pages import load_url

        return load_url(item, job, deadline)
    if item.kind == "git":
        raise Refusal("unsupported", say("git_unsupported"))
    return _LOCAL.get(item.kind, load_custom)(item, job)
