"""`@trace` and `@trace:ci.log` as a kind. The mention is a summary, and its children are the functions."""

from contextlib import suppress
from functools import partial

from atref._errors import Refusal
from atref._kinds.call import Call
from atref._kinds.kind import Content, Found, Kind, Recognised, Ref
from atref._kinds.related import code_under_test
from atref._read.document import unreadable_for
from atref._read.marked import Marked
from atref._syntax.readings import plain_reading
from atref._syntax.scan import Token
from atref._syntax.selectors import selector_at
from atref._text import split_lines
from atref._wording import joined, phrase

TRACE = "trace"


class TraceKind(Kind):
    name = "trace"

    def __init__(self, call: Call) -> None:
        self._call = call
        # About a quarter of the budget, at four characters a token.
        self._whole_chars = call.settings.budget
        self._prompt = ""
        # For each mention that names a file, that file.
        self._origins: dict[Ref, Found] = {}

    def resolve(self, token: Token) -> Recognised | None:
        # `@trace:12` is a line of the user's own file.
        if not token.written.startswith(TRACE + ":") or selector_at(token.written, len(TRACE)):
            return None
        inner, paths = token.after(len(TRACE) + 1), self._call.paths
        origin = (
            self._call.attachments.resolve(inner) or paths.resolve(inner) or paths.guess(inner) or paths.miss(inner)
        )
        if origin is None:
            return None
        ref = Ref(self, f"{TRACE}:{origin.name}", origin.found.ref.selector)
        self._origins[ref] = origin.found
        return Recognised(Found(ref, origin.found.refusal), ref.target, origin.end)

    def guess(self, token: Token) -> Recognised | None:
        reading = plain_reading(token)
        # In `fix @trace:` with the trace on the same line, the colon is the sentence's.
        if reading.path.partition(":")[0] != TRACE or reading.selector:
            return None
        self._prompt = token.text
        end = token.start + 1 + len(TRACE) if token.quoted is None else reading.end
        if reading.path[len(TRACE) + 1 :].isascii() and reading.path != TRACE:
            missing = self._call.paths.why_missing(reading.path.partition(":")[2])
            return Recognised(Found(Ref(self, reading.path), missing), reading.path, reading.end)
        return Recognised(Found(Ref(self, TRACE)), TRACE, end)

    def load(self, ref: Ref) -> Content:
        from atref._kinds.trace import origins
        from atref._kinds.trace.functions import functions
        from atref._kinds.trace.locating import Locator
        from atref._kinds.trace.stacks import error_rows

        call, limits = self._call, self._call.limits
        reads, sent = [], []
        messages: list[str] = []

        def read(origin: Found) -> None:
            found = origins.read(origins.numbered_lines(call.loader.look_at(origin)), limits, call.work)
            reads.append(found)
            if found.stacks:
                sent.append(origins.part_with(found, origin, self._whole_chars))
                if not found.is_short(self._whole_chars):
                    messages.extend(found.errors)

        if ref in self._origins:
            read(self._origins[ref])
        else:
            reads.append(origins.read(enumerate(split_lines(self._prompt), 1), limits, call.work))
            for attachment in call.attachments.all():
                # An image may be attached beside the log.
                with suppress(Refusal):
                    read(attachment)
        stopped = [phrase("trace_stopped", line=found.last) for found in reads if found.is_cut]
        stacks = [stack for found in reads for stack in found.stacks]
        if not stacks:
            if stopped:
                raise Refusal("no_match", stopped[0])
            raise Refusal("no_match", phrase("no_trace_in" if ref in self._origins else "no_trace"))

        found = functions(stacks, Locator(call), call.paths, limits)
        left_out = call.exclusions.among([one.ref.entry.path for one in found.sources if one.ref.entry])
        kept = [one for one in found.sources if not (one.ref.entry and one.ref.entry.path in left_out)]
        kept = [one for one in kept if not call.exclusions.covers(one.ref, _lines_of(one))]
        # With little room, the function at the fault must not give way to the trace's own text.
        children = [*kept[:1], *sent, *kept[1:]]
        remarks = (
            phrase("frames", count=found.ours) if found.summary else "",
            phrase("foreign_frames", count=found.foreign) if found.foreign else "",
            phrase("frames_unread", count=found.unread) if found.unread else "",
            phrase("search_cut") if call.lookup.search_was_cut else "",
            *stopped,
        )
        if found.summary:
            summary = "\n".join([*error_rows(messages), found.summary])
            extras = partial(code_under_test, call, kept[0]) if kept and found.starts_in_a_test else None
            return Content(summary, children, remarks, are_children_chosen=True, extras=extras)
        next_step = "" if found.ours else phrase("add_its_root")
        nothing = Refusal("not_found", joined([phrase("no_frame_sent"), next_step]))
        return Content(unreadable_for(nothing), children, remarks, are_children_chosen=True)


def _lines_of(function: Found) -> list[int]:
    selector = function.ref.selector
    ranges = selector.ranges if isinstance(selector, Marked) else ()
    return [number for first, last in ranges for number in range(first, last + 1)]
