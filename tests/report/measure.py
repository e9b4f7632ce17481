"""The figures in docs/reports.md: `python -m tests.report.measure`. Writes 1 GB of scratch."""

import shutil
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from gate.model.trace import Step
from gate.report.files import write_reports
from gate.report.terminal import summary
from tests.report.samples import case, decision, refund_trace, store

# Cases, how each ended, and the length of each reply.
RUNS = [(1, "pass", 100), (1000, "pass", 100), (10_000, "pass", 100), (10_000, "fail", 100_000)]


def median_ms(clock, work):
    times = []
    for _ in range(5):
        started = clock()
        work()
        times.append(clock() - started)
    return f"{statistics.median(times) * 1000:,.0f} ms"


def measure(browser, out, count, status, length):
    cases = [case(f"case-{number}", status) for number in range(count)]
    run = decision("pass" if status == "pass" else "blocked", cases)
    plain = {"steps": [Step("final_answer", content="word " * (length // 5))]}
    store(out, run, lambda *trial: refund_trace(*trial, **plain, state_before={}, state_after={}))

    def write():
        write_reports(run, out)
        summary(run)

    def load():
        page = browser.new_page()
        page.goto((out / "report.html").as_uri())
        page.wait_for_selector(".final_answer")
        page.close()

    writing, opening = median_ms(time.process_time, write), median_ms(time.perf_counter, load)
    size = (out / "report.html").stat().st_size / 1e6
    print(f"{count:,} {status}, {length:,} bytes: write {writing}, {size:.2f} MB, open {opening}")


if __name__ == "__main__":
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for each in RUNS:
            measure(chromium, Path(folder), *each)
