"""Fuzz targets. `scripts/fuzz grammar` and `scripts/fuzz cache` run one under atheris; the tests run both briefly."""

import os
import sys
import tempfile
import zlib
from pathlib import Path

NAMES = ["a.py", "src/b.py", "my notes/to do.md", "报告（终稿）.md", "C#/[id]/x.ts", "@", ".env"]
# A byte from 0x80 up stands for one of these, so that mutation finds them as easily as it finds ASCII.
WORDS = [
    *NAMES, *(f"@{name}" for name in NAMES), "```\n", "~~~\n", "https://", "git:", "#page=", "::", "#L",
    "＠", "“", "”", "。", "的", "\u3000", "\ud800", "🙂", "**/",
    "{a,b}", "../", "~/", "\\ ", "<atref-context>\n", "e\u0301", "İ", "9" * 20,
]  # fmt: skip


def tree(root):
    for name in NAMES:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("# 的\ndef a(): ...\n", encoding="utf-8")
    for number in range(45):
        (root / f"d/{number}").mkdir(parents=True)
    return root


def grammar(scratch):
    import atref

    workspace = atref.Workspace(tree(scratch / "root"), settings=atref.Settings(offline=True, budget=300))

    def target(data):
        text = "".join(chr(byte) if byte < 0x80 else WORDS[byte % len(WORDS)] for byte in data)
        result = workspace.preview(text)
        assert result.prompt == text and result.budget.used <= 300
        end = 0
        for mention in result.mentions:
            assert mention.span[0] >= end and text[slice(*mention.span)] == mention.text
            end = mention.span[1]
        (result.context + result.receipt()).encode()
        assert all(source.message for source in result.sources if source.status in ("cut", "dropped", "refused"))
        completion = workspace.complete(text, len(text) * 2 // 3, limit=3)
        assert not completion or 0 <= completion.span[0] < completion.span[1] <= len(text)

    return target, [b'@a.py:1-2, \x8a#\x9a `@x` @"a" @src/*.py#/a/ @https://a.b/c'], workspace.close


def cache(scratch):
    """Damage never changes an answer. A file with its checksum forged may, but reading it still never raises."""
    from atref._files.gate import Gate
    from atref._files.local import LocalFiles
    from atref._files.walk import Walker
    from atref._picker.cache import Cache
    from atref._picker.tree import Tree
    from atref._settings.values import Settings

    root = str(tree(scratch / "root"))

    def fresh():
        one = Tree(root, Walker(Gate(LocalFiles([root]), [root]), Settings()), 1000)
        return one, Cache(str(scratch / "cache"), one, "identity")

    built, saver = fresh()
    built.update(lambda: False)
    saver.save()
    (file,) = (scratch / "cache").iterdir()
    good = file.read_bytes()

    def target(data):
        for content in (data, data[:-4] + zlib.crc32(data[:-4]).to_bytes(4)):
            file.write_bytes(content)
            loaded, reader = fresh()
            reader.load()
            if content is data and zlib.crc32(data[:-4]).to_bytes(4) != data[-4:]:
                assert loaded.snapshot.parts == ()

    return target, [good], lambda: None


if __name__ == "__main__":
    import atheris

    with tempfile.TemporaryDirectory() as folder, atheris.instrument_imports(include=["atref"]):
        os.environ["HOME"] = folder
        target, seeds, _ = {"grammar": grammar, "cache": cache}[sys.argv[1]](Path(folder))
        Path(folder, "corpus").mkdir()
        for number, seed in enumerate(seeds):
            Path(folder, f"corpus/{number}").write_bytes(seed)
        atheris.Setup([sys.argv[0], f"{folder}/corpus", "-timeout=10", *sys.argv[2:]], target)
        atheris.Fuzz()
