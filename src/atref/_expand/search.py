"""The tool that answers a question from the files, as a glob in a prompt would."""

from dataclasses import replace

from atref._errors import Refusal, UsageError
from atref._expand.tools import within_length
from atref._kinds.call import Call
from atref._kinds.glob import CODEBASE, GlobKind
from atref._kinds.kind import Found, Ref
from atref._plan.focus import Focus
from atref._plan.forms import Forms
from atref._plan.planner import plan
from atref._plan.roster import Roster
from atref._read.document import Unreadable
from atref._wording import phrase

_MAX_QUESTION = 2_000
# A search takes this part of the budget, since a model makes several, unless that is less than the least.
_SEARCH_PART, _LEAST_SEARCH = 4, 2_000


def search(question: str, pattern: str, call: Call) -> str:
    """The context that a glob would give for this question. A model wrote both, so neither is scanned for mentions."""
    if not question.strip() or len(question) > _MAX_QUESTION:
        raise UsageError(f"search takes a question of 1 to {_MAX_QUESTION:,} characters")
    budget = call.settings.budget
    settings = replace(call.settings, mode="inject", budget=max(budget // _SEARCH_PART, min(budget, _LEAST_SEARCH)))
    forms = Forms(settings, call.counter(), call.gate.roots[0], (), None)
    forms.no_more_images = Refusal("unsupported", phrase("read_image"))
    focus = Focus(lambda: [question], dict, call.work)
    roster = Roster(forms, call.policy, call.loader, call.work, focus, call.read_ahead)
    glob = Found(Ref(GlobKind(call), CODEBASE if pattern == "**/*" else _as_a_pattern(pattern, call)))
    roster.add_mentioned([glob], None, call.deadline)
    layout = plan(roster, forms, call)
    parent = roster.get(glob.ref)
    if parent and parent.found.refusal:
        raise parent.found.refusal
    if parent and isinstance(parent.document, Unreadable):
        raise parent.document.refusal
    family = parent and roster.family_of(parent)
    is_partial = any(row.status in ("cut", "outline", "dropped") for row in layout.rows.values())
    # Files in the order of their paths are no answer.
    return "" if is_partial and not (family and family.is_ranked) else layout.context


def _as_a_pattern(written: str, call: Call) -> str:
    """A model may well give a folder."""
    entry = call.lookup.find(within_length(written))
    return f"{written.rstrip('/')}/**/*" if entry and entry.is_folder else written
