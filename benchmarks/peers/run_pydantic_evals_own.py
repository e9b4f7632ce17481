"""Pydantic Evals on the user's own agent: a function, a program or a server.

Usage: run_pydantic_evals_own.py python|command|http [URL]
"""

import asyncio
import csv
import json
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import Contains, Evaluator, EvaluatorContext
from pydantic_evals.reporting import EvaluationReportAdapter


@dataclass
class Search(Evaluator[str, str]):
    pattern: str
    wanted: bool

    async def evaluate(self, ctx: EvaluatorContext[str, str]) -> bool:
        return bool(re.search(self.pattern, ctx.output)) == self.wanted


async def python_agent():
    from own_agent import reply_to

    async def ask(question):
        return reply_to(question)

    return ask


async def command_agent():
    pipe, turn = asyncio.subprocess.PIPE, asyncio.Lock()
    child = await asyncio.create_subprocess_exec(
        sys.executable, "own_agent.py", stdin=pipe, stdout=pipe
    )

    async def ask(question):
        async with turn:
            child.stdin.write(json.dumps({"input": question}).encode() + b"\n")
            return json.loads(await child.stdout.readline())["output"]

    return ask


async def http_agent():
    import aiohttp

    session = aiohttp.ClientSession()

    async def ask(question):
        async with session.post(sys.argv[2], json={"messages": [{"content": question}]}) as reply:
            return (await reply.json())["choices"][0]["message"]["content"]

    return ask


async def main():
    with open("cases.csv", newline="") as file:
        cases = [
            Case(name=row["id"], inputs=row["question"], evaluators=(Contains(row["expected"]),))
            for row in csv.DictReader(file)
        ]
    checks = [
        Search("ERROR", False),
        Search(
            r"code-\d+",
            True,
        ),
    ]
    agents = {"python": python_agent, "command": command_agent, "http": http_agent}
    dataset = Dataset(name="items", cases=cases, evaluators=checks)
    report = await dataset.evaluate(await agents[sys.argv[1]](), max_concurrency=64, progress=False)
    Path("out/result.json").write_bytes(EvaluationReportAdapter.dump_json(report))


asyncio.run(main())
