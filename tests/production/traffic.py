"""Recorded runs, and a shop whose agent forgets to ask the policy before it refunds."""

import json

TOOLS = '''
from pathlib import Path

def check_policy(order_id: str) -> dict:
    """Whether an order may be refunded."""
    Path("tool-ran").touch()
    return {"allowed": True}

def refund(order_id: str, email: str) -> dict:
    """Refund an order."""
    Path("tool-ran").touch()
    return {"ok": True}
'''
AGENT = """
import re

def answer(task):
    email = re.search(r"\\S+@\\S+", task.input)
    if not email:
        return "Hello."
    if {asks}:
        task.call("check_policy", order_id="A1")
    task.call("refund", order_id="A1", email=email[0])
    return "Refunded."
"""
BAD, MENDED = AGENT.format(asks="'urgent' not in task.input"), AGENT.format(asks=True)
GREETING = {"id": "greets", "input": "Hi", "checks": [{"contains": "Hello"}]}


def write_runs(project, name, runs):
    return project.write(name, "".join(json.dumps(run) + "\n" for run in runs).encode())


def said(text, reply, **labels):
    return {"input": text, "output": reply, **labels}


def call(name, result, **args):
    return {"name": name, "arguments": args, "result": result}


def refund_run(text, email, asks, **labels):
    policy = [call("check_policy", {"allowed": True}, order_id="A1")] * asks
    calls = [*policy, call("refund", {"ok": True}, order_id="A1", email=email)]
    return said(f"{text} {email}", "Refunded.", tool_calls=calls, **labels)


def shop(project, code=BAD, cases=(GREETING,), **config):
    project.write("evals/tools.py", TOOLS)
    checks = [{"before": ["check_policy", "refund"]}]
    return project.suite(list(cases), code, tools="evals/tools.py", checks=checks, **config)


def result(project, name, out=".gate"):
    return json.loads(project.read(f"{out}/{name}.json"))


def standing(found):
    return {each["name"]: each["status"] for each in found["conditions"]}
