"""Loads one item as its kind and the mode require. A refusal comes back as a value."""

from collections.abc import Callable
from contextlib import nullcontext

from atref._errors import Refusal
from atref._sources.custom import load_custom
from atref._sources.files import load_attachment, load_file
from atref._sources.folders import load_folder
from atref._sources.item import Item
from atref._sources.job import TOO_LARGE, Job
from atref._sources.text import ask_for_part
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


def load(item: Item, job: Job, measure: Measure, read: Callable[[Item], Item] | None = None) -> Item:
    try:
        job.effort.check_size(job.settings.budget)
        # URLs and loaders have a deadline of their own.
        with nullcontext() if is_remote(item) else job.effort.timed():
            item = read(item) if read else _read_local(item, job)
    except Refusal as refusal:
        item = item.without_content("refused", refusal)
    except MemoryError:
        item = item.without_content("refused", Refusal("too_large", say("out_of_memory")))
    job.effort.add(item)
    if job.settings.mode != "auto" or not item.on_disk:
        return _within_reason(item, job, measure)
    is_left = item.refusal and item.refusal.reason in _LEFT_TO_THE_AGENT
    return item.without_content("marker", item.refusal) if is_left else item


def read_remote(item: Item, job: Job, deadline: float) -> Item:
    if item.kind == "custom":
        return load_custom(item, job)
    from atref._sources.web.pages import load_url

    return load_url(item, job, deadline)


def _read_local(item: Item, job: Job) -> Item:
    if item.kind == "git":
        from atref._sources.git.changes import load_changes

        return load_changes(item, job)
    return _LOCAL[item.kind](item, job)


def _within_reason(item: Item, job: Job, measure: Measure) -> Item:
    budget = job.settings.budget
    if not item.body or item.always_cut or (size := measure(item)) <= TOO_LARGE * budget:
        return item
    message = say("tenfold", size=size, budget=budget, next=ask_for_part(item, job))
    return item.without_content("refused", Refusal("too_large", message))
