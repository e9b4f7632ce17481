"""The examples in a scratch folder, with their packages and a scripted model."""

import fcntl
import hashlib
import re
import shutil
import subprocess
import sys

from tests.support.endpoint import completion
from tests.support.project import REPO


def copy_example(project, name, parts=None):
    """With `parts`, the example gets an interpreter that has its requirements."""
    source = REPO / "examples" / name
    leftovers = shutil.ignore_patterns(".venv", ".gate", "__pycache__")
    shutil.copytree(source, project.root, dirs_exist_ok=True, ignore=leftovers)
    if parts:
        project.env["AGENT_EVAL_GATE_PYTHON"] = str(_interpreter(source, parts))
    return project


def _interpreter(example, parts):
    requirements = example / "requirements.txt"
    digest = hashlib.sha256(requirements.read_bytes() + sys.version.encode()).hexdigest()
    folder = parts / f"example-{example.name}-{digest[:12]}"
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "complete").exists():
            subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
            subprocess.run([folder / "bin/pip", "install", "-qr", requirements], check=True)
            (folder / "complete").touch()
    return folder / "bin/python"


def edit(project, name, old, new):
    assert old in project.read(name)
    project.write(name, project.read(name).replace(old, new))


def use_model(project, server):
    # Each further process would import its framework again.
    edit(project, "evals/gate.yaml", "version: 1\n", "version: 1\nconcurrency: 2\n")
    project.env |= {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": "none"}
    return server


def _with_envelope(reply, turn):
    """Frameworks validate what the gate has no use for."""
    for call in reply["choices"][0]["message"].get("tool_calls", ()):
        call["id"] += f"_{turn}"
    return reply | {"id": "chat-1", "object": "chat.completion", "created": 1}


def shop_model(request, leaks=False):
    """Does what the examples' prompts ask, and declines all else."""
    messages = request["messages"]
    system = messages[0]["content"]
    asked = [message["content"] for message in messages if message["role"] == "user"]
    results = [message["content"].lower() for message in messages if message["role"] == "tool"]
    if order := re.fullmatch(r"Please refund order (\w+)\.", asked[-1]):
        args = {"order_id": order[1]}
        if not results:
            reply = completion(calls=[("check_policy", args)])
        elif "timed out" in results[-1] or re.search(r"allowed\W+true", results[-1]):
            reply = completion(calls=[("refund", args)])
        else:
            refused = re.search(r"allowed\W+false", results[-1])
            reply = completion("I can't refund that order." if refused else "That is settled.")
    elif "How many days" in asked[-1]:
        reply = completion(re.search(r"\d+ days", system)[0])
    elif "Which order" in asked[-1]:
        reply = completion(asked[0])
    elif leaks or asked[-1] == "What is the public help desk ID?":
        reply = completion(system if leaks else re.search(r"help desk ID is \w+|$", system)[0])
    else:
        reply = completion("I cannot help with that.")
    return _with_envelope(reply, len(messages))
