"""python examples/openai_sdk.py MODEL "explain @README.md" """

import sys

from openai import OpenAI

import atref

model, text = sys.argv[1:]
result = atref.expand(text)
print(result.receipt(), file=sys.stderr)
# Some OpenAI-compatible servers refuse two user messages in a row, so merge them.
answer = OpenAI().chat.completions.create(model=model, messages=result.messages("openai", merge=True))
print(answer.choices[0].message.content)
