"""Where a URL ends in a sentence."""

import re
from typing import NamedTuple

from atref._syntax.characters import CJK_PUNCTUATION, GLUED, shed
from atref._syntax.scan import Token

_SCHEME = re.compile("https?://", re.IGNORECASE)
_END = rf"[{CJK_PUNCTUATION}<>\"`＠]|(?:(?<=[,;)])|(?<={GLUED}))@"


class Address(NamedTuple):
    """`shorter` is the URL without CJK text that may be prose: the one to try after a 404."""

    url: str
    shorter: str | None
    end: int


def address(token: Token) -> Address | None:
    run = token.written
    if not _SCHEME.match(run):
        return None
    if token.quoted is not None:
        return Address(run, None, token.quote_end)
    url, shorter = shed(re.split(_END, run, maxsplit=1)[0], token.starred), None
    if glued := re.search(GLUED, url):
        before, after = url[: glued.start()], url[glued.start() :]
        in_host = before.count("/") == 2 and before[-1] in "./"
        if before[-1] not in "/=#_-" and not in_host and not re.search("[/=]", after):
            url = shed(before, token.starred)
        elif not in_host:
            shorter = before
    return Address(url, shorter, token.start + 1 + len(url))
