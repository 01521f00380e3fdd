"""A kind of mention of your own: python examples/custom_loader.py "fix @ticket:42" """

import sys

import atref

TICKETS = {"42": "Dividing by zero crashes the calculator."}


def load_ticket(number: str) -> str:
    if number not in TICKETS:
        raise atref.Refusal("not_found", f"there is no ticket {number}; try one of: {', '.join(TICKETS)}")
    return TICKETS[number]


with atref.Workspace(loaders={"ticket": load_ticket}) as workspace:
    result = workspace.expand(sys.argv[1])
print(result.receipt(), file=sys.stderr)
print(result.context)
