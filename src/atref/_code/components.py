"""The scripts of a Vue or Svelte component, for which there is no grammar."""

import re

# An attribute may hold a `>`, as `generic="T extends Row<Id>"` does. A comment is matched so that it is passed over.
_BLOCK = re.compile(
    r"""<!--.*?(?:-->|\Z)|(?:^|(?<=>))[ \t]*+<script(?=[\s>])(?P<attributes>(?:"[^"]*+"|'[^']*+'|[^"'<>])*+)(?<!/)>"""
    r"(?P<code>.*?)(?:</script\s*>|\Z)",
    re.DOTALL | re.MULTILINE,
)
_LANGUAGE = re.compile(r"""\b(?:lang|type)\s*=\s*["']?(?:\w+/)?([\w+-]+)""")
_GRAMMARS = {
    **dict.fromkeys(("js", "jsx", "javascript", "module", "babel"), "javascript"),
    **dict.fromkeys(("ts", "typescript"), "typescript"),
    "tsx": "tsx",
}


def scripts(lines: list[str]) -> tuple[str, list[str]]:
    """The grammar that reads them all, and the lines with everything else left blank."""
    text = "\n".join(lines)
    parts, done, grammars = [], 0, set()
    for block in _BLOCK.finditer(text):
        if block["code"] is None:
            continue
        named = _LANGUAGE.search(block["attributes"])
        if grammar := _GRAMMARS.get(named[1].lower() if named else "js"):
            grammars.add(grammar)
            newlines = "\n" * text.count("\n", done, block.start("code"))
            parts += [newlines or " ", block["code"]]
            done = block.end("code")
    widest = next((grammar for grammar in ("tsx", "typescript") if grammar in grammars), "javascript")
    return widest, "".join(parts).split("\n")
