"""Runs locked pytest files on the code that an agent wrote."""

import asyncio
import re
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

from gate.grading.subject import Finding, failed, passed, unknown
from gate.model.checks import Pytest
from gate.model.plain_text import counted
from gate.workers.child import Launch, end

_LOG_BYTES = 4000
_KEPT_VARIABLES = ("PATH", "LANG", "LD_LIBRARY_PATH")


def code_in(reply: str) -> str:
    blocks = re.findall(r"^```(?:py\w*)?[ \t]*\n(.*?)^```", reply, re.DOTALL | re.MULTILINE)
    return "\n".join(blocks) if blocks else reply


def _tail(file: Path) -> str:
    with file.open("rb") as log:
        log.seek(max(0, file.stat().st_size - _LOG_BYTES))
        return log.read(_LOG_BYTES).decode(errors="replace").strip()


def _finding(status: int, report: Path, log: str) -> Finding:
    """Code under test can exit with 0 before any test has run, so the report has to agree."""
    if not report.exists():
        if log.endswith("No module named pytest"):
            return unknown("pytest is not installed for agent.interpreter")
        return failed("the tests did not finish", "passing tests", log)
    try:
        tests = list(ElementTree.parse(report).iter("testcase"))
    except ElementTree.ParseError:
        return failed("the tests did not finish", "passing tests", log)
    if not tests:
        return unknown("the files hold no test")
    bad = [t for t in tests if any(part.tag in ("failure", "error", "skipped") for part in t)]
    if bad or status:
        return failed(f"{len(bad)} of {counted(len(tests), 'test')} did not pass", None, log)
    return passed(f"{counted(len(tests), 'test')} passed")


async def run_tests(spec: Pytest, reply: str, launch: Launch) -> Finding:
    """The code runs under the agent's confinement, on copies of the tests, and gets no keys."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch)
        for name in spec.files:
            (folder / Path(name).name).write_bytes((launch.root / name).read_bytes())
        (folder / spec.output_file).write_text(code_in(reply), encoding="utf-8")
        (folder / "pytest.ini").write_text("[pytest]\npython_files = *.py\n")
        report, log = folder / ".report.xml", folder / ".log"
        tests = [Path(name).name for name in spec.files if name.endswith(".py")]
        options = ["-q", "--tb=short", "-p", "no:cacheprovider", f"--junitxml={report}"]
        env = {name: launch.env[name] for name in _KEPT_VARIABLES if name in launch.env}
        env |= {"HOME": scratch, "TMPDIR": scratch, "PYTHONUTF8": "1"}
        with log.open("wb") as output:
            process = replace(launch, root=folder, env=env).spawn(
                [launch.python, "-m", "pytest", *options, *tests],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        try:
            async with asyncio.timeout(spec.timeout):
                while process.poll() is None:
                    await asyncio.sleep(0.02)
        except TimeoutError:
            return failed(f"the tests ran past {spec.timeout:g} s", "passing tests", _tail(log))
        finally:
            status = end(process)
        return _finding(status, report, _tail(log))
