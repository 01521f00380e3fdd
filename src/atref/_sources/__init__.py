"""From mentions to loaded items. Each kind is a function `load(item, job) -> item` that may raise `Refusal`."""
