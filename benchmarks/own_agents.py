"""Times `run` on python, command and http agents, beside Pydantic Evals doing the same.

Usage: python own_agents.py [--peers-dir DIR] [--gate COMMAND]
"""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

import compare

TOOLS = 'def note(state: dict, text: str) -> bool:\n    state["last"] = text\n    return True\n'
# The row, the kind of agent, and the numbers of cases.
ROWS = [
    ("python", "python", (1, 1000, 10_000, 100_000)),
    ("command", "command", (1, 1000, 10_000)),
    ("http", "http", (1, 1000, 10_000)),
    ("python, blocking 200 ms", "blocking", (1000,)),
    ("python, 10 tool calls", "tools", (1000,)),
]
MOST_FOR_PEER = 10_000


def agent_settings(kind, url):
    body = {"messages": [{"content": "{{input}}"}]}
    return {
        "python": {"agent": {"python": "own_agent.py:answer"}},
        "blocking": {"agent": {"python": "own_agent.py:answer_slowly"}},
        "tools": {"agent": {"python": "own_agent.py:answer_with_tools"}, "tools": "evals/tools.py"},
        "command": {"agent": {"command": [sys.executable, "own_agent.py"]}},
        "http": {
            "agent": {"http": {"url": url, "body": body, "output": "$.choices[0].message.content"}}
        },
    }[kind]


def timed(tool, cases, url, repeats):
    runs = []
    for _ in range(repeats):
        with tempfile.TemporaryDirectory() as name:
            directory = Path(name)
            env = compare.environment(tool, url, directory)
            tool.prepare(directory, cases, env)
            run = compare.measure(tool.command, directory, env, 240)
            if problem := compare.find_problem(tool, run, directory, cases, calls=cases):
                sys.exit(f"{problem}\n{(directory / 'output.log').read_text()[-2000:]}")
            runs.append(run)
    return [
        statistics.median(getattr(run, name) for run in runs)
        for name in ("wall_s", "cpu_s", "rss_mib")
    ]


def gate_tool(command, kind, url):
    usual = compare.gate_tool([command])

    def prepare(directory, cases, env):
        compare.prepare_peer(directory, 0, env)
        usual.prepare(directory, cases, env)
        settings = {"version": 1, "trials": 1, "concurrency": compare.CONCURRENCY}
        settings |= {"canary": {"enabled": False}, **agent_settings(kind, url)}
        (directory / "evals/gate.yaml").write_text(json.dumps(settings))
        (directory / "evals/tools.py").write_text(TOOLS)
        compare.measure([command, "lock"], directory, env, 240)

    return compare.Tool(usual.command, prepare, usual.count_passed)


def peer_tool(peers, kind, url):
    python = str(peers / "pydantic-evals-aiohttp/bin/python")
    command = [python, "run_pydantic_evals_own.py", kind, url]
    return compare.Tool(command, compare.prepare_peer, compare.pydantic_evals_passed)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers-dir", type=Path)
    parser.add_argument("--gate", default=str(Path(sys.executable).with_name("agent-eval-gate")))
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", help="one kind of agent")
    parser.add_argument("--most", type=int, default=100_000, help="the largest suite to time")
    args = parser.parse_args()
    print("| Agent | Cases | Gate, s | CPU, s | MiB | Pydantic Evals, s | Times as fast |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with compare.mock_server() as server:
        url = f"{server}/v1/chat/completions"
        for row, kind, sizes in ROWS:
            for cases in (
                size for size in sizes if size <= args.most and args.only in (None, kind)
            ):
                wall, cpu, memory = timed(
                    gate_tool(args.gate, kind, url), cases, server, args.repeats
                )
                versus = "| |"
                if args.peers_dir and row == kind and cases <= MOST_FOR_PEER:
                    peer = timed(
                        peer_tool(args.peers_dir.resolve(), kind, url), cases, server, args.repeats
                    )[0]
                    versus = f"{peer:.2f} | {peer / wall:.1f} |"
                print(
                    f"| {row} | {cases:,} | {wall:.2f} | {cpu:.2f} | {memory:.0f} | {versus}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
