"""python examples/anthropic_sdk.py MODEL "explain @README.md" """

import sys

from anthropic import Anthropic

import atref

model, text = sys.argv[1:]
result = atref.expand(text)
print(result.receipt(), file=sys.stderr)
answer = Anthropic().messages.create(model=model, max_tokens=1024, messages=result.messages("anthropic"))
print("".join(block.text for block in answer.content if block.type == "text"))
