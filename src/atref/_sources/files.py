"""A file on disk: opens it through the gate, and hands it to the kind that its bytes show it to be."""

import os

from atref._sources.item import Item
from atref._sources.job import Job
from atref._sources.text import load_text


def load_file(item: Item, job: Job) -> Item:
    assert item.entry
    with job.gate.open(item.entry) as file:
        return load_text(item, file, os.fstat(file.fileno()).st_size, job)
