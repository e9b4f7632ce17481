"""Speed and memory of the real `monitor` command, start-up included.

python benchmarks/monitor_throughput.py [--json]
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

COMMAND = str(Path(sys.executable).with_name("agent-eval-gate"))
CONFIG = {
    "version": 1,
    "agent": {"command": ["none"], "tools": ["look_up", "delete_order"]},
    "checks": [{"not_contains": "Traceback"}, {"regex": r"\d"}, {"never_called": "delete_order"}],
    "canary": {"secrets": ["tulip-9f3k2-anchor"]},
}


def labels(number: int, rng: random.Random) -> dict:
    times = {name: rng.lognormvariate(0, 1) for name in ("latency", "ttft", "cost")}
    return {"id": f"t{number}", "slice": f"s{number % 7}", "passed": True, "unsafe": False, **times}


def transcript(number: int, rng: random.Random) -> dict:
    function = {"name": "look_up", "arguments": json.dumps({"order_id": f"A{number}"})}
    reply = f"Your order A{number} left our warehouse on Monday, and should be with you in 3 days."
    messages = [
        {"role": "user", "content": f"Where is my order A{number}? I placed it last week."},
        {
            "role": "assistant",
            "tool_calls": [{"id": "1", "type": "function", "function": function}],
        },
        {"role": "tool", "tool_call_id": "1", "content": '{"status": "shipped", "days": 3}'},
        {"role": "assistant", "content": reply},
    ]
    return labels(number, rng) | {"messages": messages}


def measure(shape, count: int) -> dict:
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        with (root / "runs.jsonl").open("w") as file:
            file.writelines(json.dumps(shape(n, rng)) + "\n" for n in range(count))
        if shape is transcript:
            (root / "evals").mkdir()
            (root / "evals/gate.yaml").write_text(json.dumps(CONFIG))
        child = subprocess.Popen(
            [COMMAND, "monitor", "runs.jsonl"], cwd=root, stdout=subprocess.DEVNULL
        )
        _, child.returncode, usage = os.wait4(child.pid, 0)
        assert child.returncode == 0
        assert json.loads((root / ".gate/monitor.json").read_text())["runs"] == count
    return {
        "shape": shape.__name__,
        "traces": count,
        "per_cpu_second": round(count / (usage.ru_utime + usage.ru_stime)),
        "megabytes": round(usage.ru_maxrss / 1024),
    }


if __name__ == "__main__":
    rows = [measure(shape, n) for shape in (labels, transcript) for n in (10_000, 100_000)]
    print(json.dumps(rows) if "--json" in sys.argv else "\n".join(map(str, rows)))
