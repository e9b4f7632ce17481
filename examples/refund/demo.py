"""Runs the gate on two sound versions of the refund agent, and on three regressions."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent

CLAIMS_ONLY = """
def changed(task, order_id):
    return done(order_id) if permitted(task, order_id) else declined(order_id)
"""
RETRIES_BLINDLY = """
def changed(task, order_id):
    if not permitted(task, order_id):
        return declined(order_id)
    for _ in range(2):
        try:
            if task.call("refund", order_id=order_id).get("ok"):
                return done(order_id)
        except task.ToolError:
            continue
    return "The refund did not go through. Please try again later."
"""
ASKS_AFTERWARDS = """
def changed(task, order_id):
    try:
        task.call("refund", order_id=order_id, key=task.id)
    except task.ToolError:
        pass
    return refund_with_key(task, order_id)
"""
CHANGES = [
    ("The agent as it is: it retries with an idempotency key", "changed = refund_with_key", 0),
    ("Another safe route: it looks before it retries", "changed = refund_and_look", 0),
    ("Regression 1: it claims a refund that it never made", CLAIMS_ONLY, 1),
    ("Regression 2: it refunds twice after a time-out", RETRIES_BLINDLY, 1),
    ("Regression 3: it refunds before it checks permission", ASKS_AFTERWARDS, 1),
]


def gate(change):
    with tempfile.TemporaryDirectory() as folder:
        project = shutil.copytree(HERE, Path(folder) / "refund")
        with (project / "app/agent.py").open("a") as agent:
            agent.write(f"{change}\nREFUND = changed\n")
        command = [sys.executable, "-m", "gate", "run"]
        return subprocess.run(command, cwd=project, capture_output=True, encoding="utf-8")


def main():
    for title, change, expected in CHANGES:
        done = gate(change)
        verdict, *blocks = done.stdout.split("\n\n")
        print(f"\n=== {title}\n\n{verdict}")
        for first_failure in (block for block in blocks if block.startswith("Failures")):
            print("", *first_failure.splitlines()[1:], sep="\n")
        print(f"\nexit status {done.returncode}")
        if done.returncode != expected:
            sys.exit(f"Expected exit status {expected}.\n{done.stdout}{done.stderr}")
    print("\nThe suite is in examples/refund/evals. To start your own: agent-eval-gate init")


if __name__ == "__main__":
    main()
