"""Times every command on a small and a large suite, freshly generated from a new seed.

Usage: python commands.py [SMALL LARGE]
"""

import csv
import json
import shutil
import sys
import tempfile
from pathlib import Path
from random import Random

import compare
import yaml

GATE = str(Path(sys.executable).with_name("agent-eval-gate"))
AGENT = 'def answer(task):\n    prompt = task.system\n    return f"Noted: {task.input[-40:]}"\n'
CONFIG = {
    "version": 1,
    "agent": {"python": "agent.py:answer"},
    "checks": [{"not_contains": "ERROR"}],
}
# In order, since later commands use what earlier ones wrote.
COMMANDS = [
    "--help",
    "validate",
    "lock",
    "try c1",
    "run --out first",
    "show c1 --out first",
    "sheet first --criterion polite",
    "run --record-baseline --out deep",
    "run --baseline deep",
    "run --shard 1/1 --out shard",
    "merge shard",
    "drift --save drift.json",
    "drift --reference drift.json",
    "audit",
    "grade runs.jsonl",
    "import traces runs.jsonl --out traces.jsonl",
    "monitor runs.jsonl",
    "shadow runs.jsonl",
    "triage runs.jsonl --out drafts",
    "release --control runs.jsonl --candidate other.jsonl",
    "calibrate votes.csv",
    "split --holdout 0.2",
    "amend --why split",
    "import promptfoo promptfooconfig.yaml --config moved/evals/gate.yaml",
    "init --config fresh/evals/gate.yaml",
]


def generate(folder, size, random):
    def word():
        return "".join(random.choices("bdfgklmnprstaeiou", k=random.randint(3, 9)))

    questions = [" ".join(word() for _ in range(12)) for _ in range(size)]
    cases = [
        {"id": f"c{n}", "input": text, "slice": f"s{n % 7}", "checks": [{"contains": text[-12:]}]}
        | {"reference": {"output": text[-12:]}}
        for n, text in enumerate(questions)
    ]
    tests = [
        {"vars": {"q": text}, "assert": [{"type": "contains", "value": word()}]}
        for text in questions
    ]
    promptfoo = {"prompts": ["{{q}}"], "providers": ["openai:gpt-4.1"], "tests": tests}
    (folder / "evals/cases").mkdir(parents=True)
    (folder / "agent.py").write_text(AGENT)
    for name, value in {
        "evals/gate.yaml": CONFIG,
        "evals/cases/cases.yaml": cases,
        "promptfooconfig.yaml": promptfoo,
    }.items():
        (folder / name).write_text(yaml.dump(value, Dumper=yaml.CSafeDumper, sort_keys=False))
    for name in ("runs.jsonl", "other.jsonl"):
        with (folder / name).open("w") as file:
            for n, text in enumerate(questions):
                reply = "ERROR" if random.random() < 0.05 else word()
                messages = [
                    {"role": "user", "content": text},
                    {"role": "assistant", "content": reply},
                ]
                run = {"case": f"t{n}", "messages": messages, "latency": random.uniform(1, 3)}
                print(json.dumps(run), file=file)
    with (folder / "votes.csv").open("w", newline="") as file:
        votes = [(n % 2, n % 2 if random.random() < 0.9 else 1) for n in range(size)]
        csv.writer(file).writerows([("human", "judge"), *votes])


def timings(size):
    folder = Path(tempfile.mkdtemp())
    generate(folder, size, Random())
    env = compare.environment(compare.gate_tool([GATE]), "http://127.0.0.1:9", folder)
    for command in COMMANDS:
        run = compare.measure([GATE, *command.split()], folder, env, 240)
        if run.exit_code not in (0, 1, 3):
            sys.exit(f"{command}: {(folder / 'output.log').read_text()[-2000:]}")
        yield run
    shutil.rmtree(folder)


def main():
    small, large = map(int, sys.argv[1:] or (20, 10_000))
    print(f"| Command | {small:,} cases, s | {large:,} cases, s | MiB |\n|---|--:|--:|--:|")
    for command, few, many in zip(COMMANDS, list(timings(small)), timings(large), strict=True):
        shown = command.partition(" --out")[0].partition(" --config")[0]
        row = f"| `{shown}` | {few.wall_s:.2f} | {many.wall_s:.2f} | {many.rss_mib:.0f} |"
        print(row, flush=True)


if __name__ == "__main__":
    main()
