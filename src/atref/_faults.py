"""Errors that nobody foresaw. Each costs only the source in which it arose."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from atref._errors import AtrefError, Refusal
from atref._text import clip
from atref._wording import phrase


@contextmanager
def refusing_faults(raised: Callable[[Refusal], Exception] = lambda refusal: refusal) -> Iterator[None]:
    """Turns such an error into a refusal that names it, or into what `raised` makes of that refusal."""
    try:
        yield
    except AtrefError:
        raise
    except MemoryError:
        raise raised(Refusal("too_large", phrase("out_of_memory"))) from None
    except BaseException as error:
        # A parser that is written in Rust panics with an error that is no `Exception`, and has no name to import.
        if not (isinstance(error, Exception) or type(error).__name__ == "PanicException"):
            raise
        import logging

        logging.getLogger("atref").debug("unexpected error", exc_info=error)
        raise raised(Refusal("unreadable", phrase("fault", cause=cause_of(error)))) from None


def cause_of(error: BaseException) -> str:
    return clip(f"{type(error).__name__}: {error}", 200)
