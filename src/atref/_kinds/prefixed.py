"""Kinds that are written `@prefix:argument`, and the one that wraps a host's loader."""

from collections.abc import Callable

from atref._errors import Refusal
from atref._kinds.kind import Content, Found, Kind, Recognised, Ref
from atref._syntax.readings import argument_reading
from atref._syntax.scan import Token
from atref._text import clip, well_formed
from atref._wording import say


class PrefixedKind(Kind):
    prefix: str

    def resolve(self, token: Token) -> Recognised | None:
        if not token.written.startswith(self.prefix + ":"):
            return None
        reading = argument_reading(token)
        return Recognised(Found(Ref(self, reading.path)), reading.path, reading.end)

    def argument(self, ref: Ref) -> str:
        return ref.target.partition(":")[2]


class LoaderKind(PrefixedKind):
    name = "custom"
    is_remote = True

    def __init__(self, prefix: str, loader: Callable[[str], str]) -> None:
        self.prefix = prefix
        self._loader = loader

    def load(self, ref: Ref) -> Content:
        if not self.argument(ref):
            raise Refusal("not_found", say("no_argument", prefix=self.prefix))
        try:
            text = self._loader(self.argument(ref))
            if not isinstance(text, str):
                raise TypeError(f"it returned {type(text).__name__}, not str")
        except Refusal:
            raise
        except Exception as error:  # noqa: BLE001 - a host's loader must not cost the turn
            cause = clip(f"{type(error).__name__}: {error}", 200)
            raise Refusal("fetch_failed", say("loader_failed", prefix=self.prefix, cause=cause)) from None
        return Content(well_formed(text))
