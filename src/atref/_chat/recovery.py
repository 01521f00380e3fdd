"""What a server has refused so far, and how requests are changed so that sending again works."""

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from atref import Workspace
from atref._chat import pictures
from atref._chat.overflow import Room
from atref._chat.turn import Turn
from atref._text import clip
from atref._wording import phrase

if TYPE_CHECKING:
    from atref._chat.failures import Failure

# Not every server says that an image is what it choked on.
_MAY_BE_AN_IMAGE = (400, 415, 422, 500)
_MAX_NAMES = 200


class Outgoing(NamedTuple):
    """The turns of a request as they are sent, with the one to answer last, and what to tell the person of that."""

    turns: list[Turn]
    notices: list[str]


class Recovery:
    """For one model in one conversation."""

    def __init__(self, workspace: Workspace, use_tools: bool) -> None:
        self.use_tools = use_tools
        self.room = Room()
        self._workspace = workspace
        self._most_images = pictures.MAX_IMAGES
        # Images by their hashes: those that a failed request carried, and those that the last request left out.
        self._suspects: set[str | None] = set()
        self._left_out: set[str | None] = set()
        self._has_just_failed = False

    def outgoing(self, history: list[Turn], turn: Turn) -> Outgoing:
        earlier = [one for one in history if one.number >= self.room.first_turn]
        notices: list[str] = []
        if len(earlier) < len(history):
            notices.append(phrase("turns_left_out", count=len(history) - len(earlier)))
        if not self.use_tools:
            # A chat template with no tools has no role for their answers either.
            earlier = [replace(one, steps=[step for step in one.steps if not step.calls]) for one in earlier]
        turns = [*earlier, turn]
        images = pictures.images_in(turns)
        places = set(images)
        if self._workspace.settings.images:
            places = pictures.giving_way(turns, self._most_images, self._suspects)
        sources = [images[place] for place in sorted(places)]
        known = self._left_out - pictures.hashes_in(turn)
        if names := [source.target for source in sources if source.sha256 not in known]:
            notices.append(self._on_images_left_out(clip(", ".join(names), _MAX_NAMES)))
        self._left_out = {source.sha256 for source in sources}
        return Outgoing(pictures.without(turns, places), notices)

    def succeeded(self, turn: Turn) -> None:
        self._has_just_failed = False
        self._suspects -= pictures.hashes_in(turn)

    def after(self, failure: "Failure", history: list[Turn], sent: list[Turn], ratio: float) -> str:
        """Changes what the server refused, and returns the next step for the person."""
        workspace, settings = self._workspace, self._workspace.settings
        if failure.kind == "overflow":
            earlier = [one for one in history if one.number >= self.room.first_turn]
            window = failure.limit / ratio if failure.limit else None
            return phrase("too_long_for_model", next=self.room.make(workspace, earlier, sent[-1], window))
        if failure.kind == "no_images":
            workspace.configure(replace(settings, images=False))
            return phrase("refuses_images")
        if failure.kind == "no_tools":
            self.use_tools = False
            if settings.mode == "auto":
                workspace.configure(replace(settings, mode="inject"))
            return phrase("refuses_tools")
        if failure.kind == "image_count" and failure.limit:
            self._most_images = min(self._most_images, failure.limit)
            if len(pictures.images_in(sent[-1:])) > failure.limit:
                return phrase("mention_fewer_images", limit=failure.limit)
            return phrase("older_images_give_way", limit=failure.limit)
        if self._suspect_earlier_images(failure, sent):
            return phrase("earlier_images_set_aside")
        return _advice(failure)

    def _suspect_earlier_images(self, failure: "Failure", sent: list[Turn]) -> bool:
        """At once if the server speaks of an image, and else when a second request in a row is rejected."""
        is_rejection = failure.kind == "filtered" or (failure.kind == "other" and failure.status in _MAY_BE_AN_IMAGE)
        is_suspect = failure.kind == "bad_image" or (is_rejection and self._has_just_failed)
        self._has_just_failed = is_rejection
        if not is_suspect:
            return False
        hashes = {source.sha256 for source in pictures.images_in(sent[:-1]).values()} - self._suspects
        self._suspects |= hashes
        return bool(hashes)

    def _on_images_left_out(self, names: str) -> str:
        if self._workspace.settings.images:
            return phrase("images_left_out", names=names)
        return phrase("images_left_out_while_off", names=names)


def _advice(failure: "Failure") -> str:
    if failure.kind == "key":
        return phrase("wrong_key")
    if failure.kind == "rate":
        return phrase("rate_limit")
    if failure.kind == "quota":
        return phrase("no_quota")
    if failure.kind == "bad_image":
        return phrase("bad_image")
    if failure.kind == "filtered":
        return phrase("reword")
    if failure.status == 404:
        return phrase("check_model_name")
    return phrase("check_server")
