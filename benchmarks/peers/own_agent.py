"""An instant agent, as a function for either tool and as a program that speaks JSON lines."""

import json
import sys
import time

FILLER = (
    "It was looked up in the catalogue, which lists every item with its shelf and its supplier."
)


def reply_to(question):
    return f"The code is code-{question.split()[-1].rstrip('?')}. {FILLER}"


def answer(task):
    return reply_to(task.input)


def answer_slowly(task):
    time.sleep(0.2)
    return reply_to(task.input)


def answer_with_tools(task):
    for number in range(10):
        task.call("note", text=f"step {number}")
    return reply_to(task.input)


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps({"output": reply_to(json.loads(line)["input"])}), flush=True)
