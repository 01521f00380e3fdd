"""Links to a file in a repository on GitHub or GitLab, whose page is only a frame around the file."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from atref._syntax.selectors import Selector, Symbol, selector_at

# A branch's name may hold slashes, so it stays joined to the path, and the server tells them apart.
_FILE = r"(?P<file>[^/?]+/[^?]*[^/?])(?P<query>\?.*)?"
_REPOSITORY = r"(?P<repository>[^/?]+/[^/?]+)"
_RAW_ADDRESSES = {
    rf"https?://(?:www\.)?github\.com/{_REPOSITORY}/(?:blob|blame|raw)/{_FILE}": (
        r"https://raw.githubusercontent.com/\g<repository>/\g<file>"
    ),
    rf"https?://(?:raw|gist)\.githubusercontent\.com/{_REPOSITORY}/{_FILE}": r"\g<0>",
    # GitLab, on any host. Groups nest, and the dash ends them.
    rf"(?P<project>(?>https?://[^?]+?/-/))(?:blob|blame|raw)/{_FILE}": r"\g<project>raw/\g<file>\g<query>",
    # GitLab's links from before the dash, and a company's own GitHub.
    rf"(?P<site>https?://git(?:lab|hub)\.[^/?]+)/{_REPOSITORY}/(?:blob|blame|raw)/{_FILE}": (
        r"\g<site>/\g<repository>/raw/\g<file>\g<query>"
    ),
}
# As the note on a cut spells the lines that it left out.
_LINES_AT_END = r":(?:-[0-9]+|[0-9]+(?:-[0-9]*)?)\Z"
_TOP_OF_PAGE = ("#", "#readme", "#top")


class FileLink(NamedTuple):
    """`url` is the link without its selector. `unknown_fragment` is one that picks nothing out of a file."""

    url: str
    raw_url: str
    name: str
    selector: Selector | None
    unknown_fragment: str


def file_link(address: str) -> FileLink | None:
    url = address.partition("#")[0]
    if url == address and (lines := re.search(_LINES_AT_END, url)):
        url = url[: lines.start()]
    for pattern, raw_url in _RAW_ADDRESSES.items():
        if found := re.fullmatch(pattern, url, re.IGNORECASE):
            return FileLink(url, found.expand(raw_url), unquote(found["file"]), *_selector(address[len(url) :]))
    return None


def _selector(written: str) -> tuple[Selector | None, str]:
    # GitHub puts this before the anchors of headings.
    fragment = unquote(written).replace("#user-content-", "#", 1)
    if fragment in _TOP_OF_PAGE:
        return None, ""
    selector = selector_at(fragment, 0)
    if isinstance(selector, Symbol) or (selector and selector.text == fragment):
        return selector, ""
    return None, written
