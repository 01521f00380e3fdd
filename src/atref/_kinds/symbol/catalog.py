"""The files that hold code, and their definitions: from the store where that is up to date, and else by reading."""

import os
from collections.abc import Generator, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from atref._code.definition import Definition
from atref._code.languages import code_files, language_of
from atref._errors import Refusal, bare
from atref._faults import refusing_faults
from atref._files import deny
from atref._files.gate import unreadable
from atref._files.roles import is_own_source
from atref._files.storage import StorageFailed, exists
from atref._files.walk import Walker
from atref._kinds.call import Call
from atref._kinds.kind import Found, Ref
from atref._read.document import Unreadable
from atref._read.lines import Oversized
from atref._wording import phrase

if TYPE_CHECKING:
    from atref._index.symbols import Record, Store

# Small enough that a cancelled preview loses little, and that another process never waits long for its turn.
_BATCH_FILES = 200
_PARSED_BATCH_FILES = 25
_HEAD_BYTES = 100


class CodeFile(NamedTuple):
    """One with no `stamp` has only just changed, so nothing is saved of it."""

    path: str
    root: str
    target: str
    size: int
    stamp: str | None


class Tree(NamedTuple):
    """A limit ended the walk unless it `is_whole`."""

    files: list[CodeFile]
    size: int
    is_whole: bool


class Catalog:
    def __init__(self, call: Call) -> None:
        self._call = call
        self._gate = call.gate
        self.work = call.indexing
        self._unreadable: set[str] = set()

    def tree(self, top: str | None, max_entries: int, max_bytes: int) -> Tree:
        """Under one folder, or else in every root, shallow first. What the policy withholds is not there.

        Raises `Refusal` if storage fails.
        """
        files: dict[str, CodeFile] = {}
        entries = size = 0
        starts = [top] if top else self._gate.roots
        for start in starts:
            for folder in self._walker(top).walk(start):
                self.work.spend()
                if isinstance(folder.error, StorageFailed):
                    raise unreadable(folder.error)
                entries += len(folder.files) + len(folder.folders)
                for file in self._code_in(folder.prefix, folder.files):
                    if file.path not in files:
                        size += file.size
                    files[file.path] = file
                if entries > max_entries or size > max_bytes:
                    return Tree(list(files.values()), size, False)
        return Tree(list(files.values()), size, True)

    def store_for(self, size: int) -> "Store | None":
        """A small tree is quicker to read than to index."""
        call = self._call
        return call.shared.symbols(call.index_identity) if size >= call.limits.saved_index_bytes else None

    def holding(self, files: Sequence[CodeFile], words: Sequence[str], in_any_case: bool) -> list[CodeFile]:
        """Those that may have all the words in them, by a look at their bytes. Nothing of those is kept."""
        if not all(word.isascii() for word in words):
            return list(files)
        needles = [(word.lower() if in_any_case else word).encode() for word in words]
        found = []
        self._read_ahead(files)
        for file in files:
            self.work.spend()
            try:
                with self._gate.files.open(file.path) as opened:
                    data = opened.read(min(file.size + 1, self._call.limits.parsed_bytes))
            except OSError:
                # Parsing it will tell why it cannot be read.
                found.append(file)
                continue
            if in_any_case:
                data = data.lower()
            # In UTF-16 no word is as it seems.
            if b"\0" in data[:_HEAD_BYTES] or all(one in data or one in _spelled(file) for one in needles):
                found.append(file)
        return found

    def declared(self, file: CodeFile) -> set[str]:
        from atref._code.declared import declared_words

        try:
            return declared_words(
                language_of(file.target, "") or "", self._call.index_loader.words_of(self.found(file))
            )
        except Refusal as refusal:
            if refusal.reason == "unreadable":
                self._unreadable.add(file.path)
            return set()

    def index(self, files: Sequence[CodeFile], store: "Store") -> int:
        """Saves the words of each. Returns how many were left when the host stopped it."""
        from atref._index.symbols import Record

        self._read_ahead(files)
        try:
            for done in range(0, len(files), _BATCH_FILES):
                if not self._call.shared.report_progress((done, len(files))):
                    return len(files) - done
                batch = files[done : done + _BATCH_FILES]
                words = {one: self.declared(one) for one in batch}
                # That a file could not be read says nothing about the next time.
                readable = (one for one in batch if one.path not in self._unreadable)
                store.save([Record(one.path, one.stamp, words[one]) for one in readable if one.stamp], self.work)
            if files:
                self._call.shared.report_progress((len(files), len(files)))
        finally:
            self._call.shared.report_progress(None)
        return 0

    def forget_the_gone(self, saved: set[str], store: "Store") -> None:
        store.forget([path for path in saved if not exists(self._gate.files, path)], self.work)

    def definitions(
        self, files: Sequence[CodeFile], store: "Store | None"
    ) -> Generator[tuple[CodeFile, Sequence[Definition] | Refusal], None, None]:
        """In order. A file is parsed only when its turn comes."""
        for start in range(0, len(files), _PARSED_BATCH_FILES):
            batch = files[start : start + _PARSED_BATCH_FILES]
            saved = store.definitions({one.path: one.stamp for one in batch if one.stamp}, self.work) if store else {}
            records: list[Record] = []
            self._read_ahead([file for file in batch if file.path not in saved])
            try:
                for file in batch:
                    if file.path in saved:
                        yield file, saved[file.path]
                        continue
                    found = self._parsed(file)
                    if store and file.stamp and not isinstance(found, Refusal):
                        records.append(self._record(file, file.stamp, found))
                    yield file, found
            finally:
                if store:
                    store.save(records, self.work)

    def found(self, file: CodeFile) -> Found:
        """Raises `Refusal`."""
        entry = self._gate.admit(file.path)
        if entry is None:
            raise Refusal("not_found", phrase("vanished"))
        return Found(self._call.paths.ref(entry))

    def permits(self, file: CodeFile) -> bool:
        return self._call.policy.permits(Found(Ref(self._call.paths, file.target, root=file.root)), "derived")

    def _walker(self, top: str | None) -> Walker:
        """Whoever names an ignored folder means it."""
        walker = self._call.walker
        if top and walker.inherited(top) is None:
            return walker.unfiltered()
        return walker

    def _read_ahead(self, files: Sequence[CodeFile]) -> None:
        self._call.read_ahead.of([file.path for file in files])

    def _code_in(self, prefix: str, names: list[str]) -> Iterator[CodeFile]:
        """A link is passed over, since what it leads to has its own turn. So is a denied file that is allowed."""
        names = code_files(names)
        if names and self._gate.allowances:
            names = [name for name in names if not deny.denied((prefix + name).split(os.sep), is_folder=False)]
        if not names:
            return
        root, above = self._gate.place(prefix)
        if root is None:
            return
        for name in sorted(names):
            try:
                status = self._gate.files.stat(prefix + name)
            except OSError:
                continue
            if status and status.kind == "file":
                stamp = None if status.stamp is None else repr(status.stamp)
                file = CodeFile(prefix + name, root, name if above == "." else above + name, status.size, stamp)
                if not self._call.policy.is_set or self.permits(file):
                    yield file

    def _parsed(self, file: CodeFile) -> Sequence[Definition] | Refusal:
        try:
            document = self._call.index_loader.look_at(self.found(file))
            if isinstance(document, Unreadable) and not isinstance(document, Oversized):
                # Video files end in `.ts` too.
                return () if document.refusal.reason == "binary" else document.refusal
            with refusing_faults():
                return document.definitions() if document else ()
        except Refusal as refusal:
            return bare(refusal)

    def _record(self, file: CodeFile, stamp: str, definitions: Sequence[Definition]) -> "Record":
        from atref._index.symbols import Record

        # Of a label only the first word is used, and its parameters could hold a secret that was allowed through.
        bare_labels = [one._replace(label=one.label.partition(" ")[0]) for one in definitions]
        return Record(file.path, stamp, self.declared(file), bare_labels)


def likeliest_first(file: CodeFile) -> tuple[bool, int, str]:
    return is_aside(file), file.target.count("/"), file.target


def is_aside(file: CodeFile) -> bool:
    """A project's own source comes before its tests, its examples, and what others or its tools wrote."""
    return not is_own_source(file.target)


def _spelled(file: CodeFile) -> bytes:
    """A qualifier may be in the path, as a module's name is."""
    return os.fsencode(file.target + file.target.lower())
