"""The reports that stand beside `result.json`."""

from pathlib import Path

from gate.model.decision import Decision
from gate.report.html import page
from gate.report.junit import junit
from gate.report.markdown import markdown
from gate.store.files import replacing, write_whole


def write_reports(decision: Decision, out: Path) -> None:
    write_whole(out / "report.md", markdown(decision))
    write_whole(out / "junit.xml", junit(decision))
    with replacing(out / "report.html") as file:
        file.writelines(page(decision, out))
