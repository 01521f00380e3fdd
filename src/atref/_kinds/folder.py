"""A folder, which is sent as a listing and never as its contents."""

from atref._errors import Refusal
from atref._files.gate import unreadable
from atref._files.walk import Walker
from atref._kinds.kind import Content, Kind, Ref
from atref._limits import Work
from atref._read.document import Listing
from atref._wording import model_note, phrase


class FolderKind(Kind):
    name = "directory"

    def __init__(self, walker: Walker, max_entries: int, work: Work) -> None:
        self._gate = walker.gate
        self._walker = walker
        self._max_entries = max_entries
        self._work = work

    def load(self, ref: Ref) -> Content:
        assert ref.entry
        if ref.selector:
            raise Refusal("unsupported", phrase("folder_selector"))
        listing = self._listing(ref.entry.path, filtered=True)
        # Whoever names an ignored folder means it.
        if not listing.entries and ref.target != ".":
            listing = self._listing(ref.entry.path, filtered=False)
        return Content(listing)

    def _listing(self, top: str, filtered: bool) -> Listing:
        entries: list[tuple[str, ...]] = []
        barred = closed = 0
        complete, only_tracked = True, False
        walker = self._walker if filtered else self._walker.unfiltered()
        for folder in walker.walk(top):
            # Each name is sorted and written out too.
            self._work.spend(3 * folder.steps)
            if folder.error and folder.path == top:
                raise unreadable(folder.error)
            if self._gate.is_moved(folder.path):
                raise Refusal("unreadable", phrase("vanished"))
            if len(entries) >= self._max_entries:
                complete = False
                break
            above = [name + "/" for name in folder.parts_below(top)]
            names = sorted(folder.files + [name + "/" for name in folder.folders + folder.links])
            entries += [(*above, name) for name in names]
            barred += len(folder.barred)
            closed += folder.error is not None
            if folder.path == top:
                only_tracked = folder.rules.only_tracked
        return Listing(entries, complete, count=len(entries), is_useful_in_part=True).remarking(
            model_note("only_tracked") if only_tracked else "",
            model_note("withheld", count=barred) if barred else "",
            model_note("closed_folders", count=closed) if closed else "",
        )
