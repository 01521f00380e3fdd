"""Tells whether a file of HTML that does not fit is mentioned as a page to read, or as source code."""

import re
from collections.abc import Collection

# A page with less to read than this is an application or a form, and is mentioned for its source.
LEAST_ARTICLE_CHARS = 500
_WHOLE_DOCUMENT = re.compile(rb"(?i)<!doctype html|<html[\s>]")
_TEMPLATE = re.compile(rb"\{%-? *(?:block|if|for|include|extends|load)\b|<\?php|<%[=@]|<\w+ th:\w+=")
_ABOUT_THE_SOURCE = re.compile(
    r"(?i)css|styles?|stylesheets?|scripts?|javascript|js|markup|tags?|div|selectors?|attributes?|layout|dom|meta"
    r"|样式|脚本|布局|标签|源码|代码"
)


def may_have_an_article(source: bytes) -> bool:
    """A fragment and a template are someone's code."""
    return bool(_WHOLE_DOCUMENT.search(source)) and not _TEMPLATE.search(source)


def is_about_the_source(words: Collection[str], names: Collection[str], source: bytes, article: str) -> bool:
    """Whether a question asks for what a reader does not see. Its `names` are the words that it writes as code."""
    seen = article.lower()
    if any(_ABOUT_THE_SOURCE.fullmatch(word) and word.lower() not in seen for word in words):
        return True
    return any(not name.isupper() and name.lower() not in seen and name.encode() in source for name in names)
