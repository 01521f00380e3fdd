"""Ranks the symbols of one file. A qualified name ranks as a path does, with dots for slashes."""

from atref._picker import ranking
from atref._picker.results import Match
from atref._syntax.selectors import Symbol, selector_at


def symbol_matches(before: str, typed: str, names: list[str], root: str, limit: int) -> list[Match]:
    """`before` is the path and its sigil."""
    if typed and not isinstance(selector_at("#" + typed.rstrip(".:") + " ", 0), Symbol):
        return []
    query = ranking.parse(typed.replace("::", "/").replace(".", "/"))
    hits = []
    for index, name in enumerate(names):
        path = name.replace(".", "/")
        if rank := ranking.rank(query, path):
            order = (ranking.order(path, rank) if typed else (), index)
            hits.append((order, name, ranking.positions(path, rank, len(before))))
    # A heading such as "2024" would read back as a line number.
    offered = (hit for hit in sorted(hits) if selector_at(f"#{hit[1]} ", 0) == Symbol("", "", hit[1]))
    return [
        Match(before + name, "symbol", positions, root)
        for (_, name, positions), _ in zip(offered, range(limit), strict=False)
    ]
