import json
import shutil

import pytest

from tests.support.project import REPO

TOOLS = '''
import uuid

READ_ONLY = ["get_order", "check_policy"]

def get_order(state: dict, order_id: str) -> dict:
    """Look up an order."""
    return state["orders"][order_id]

def check_policy(state: dict, order_id: str) -> dict:
    """Ask whether an order may be refunded."""
    return {"allowed": True}

def refund(state: dict, order_id: str) -> dict:
    """Refund an order."""
    state["refunds"].append(order_id)
    return {"ok": True}

def close(state: dict, order_id: str, note: str = "") -> dict:
    """Close an order. Twice is the same as once, but for the receipt's random number."""
    state["orders"][order_id].update(status="closed", note=note, receipt=uuid.uuid4().hex)
    return {"ok": True}
'''
NEVER_STARTED = "raise SystemExit('the audit started the agent')\n"


class Audited:
    def __init__(self, outcome, report):
        self.text, self.report = outcome.text, report

    def __getitem__(self, key):
        return self.report[key]

    def all(self, kind):
        return [each for each in self["findings"] if each["kind"] == kind]

    def one(self, kind):
        [finding] = self.all(kind)
        return finding


@pytest.fixture
def audit(project):
    """Audits the project, after writing a suite where cases are given."""

    def run(cases=None, *args, status=0, shop=False, code=NEVER_STARTED, **config):
        if shop:
            project.write("evals/tools.py", TOOLS)
            config["tools"] = "evals/tools.py"
            orders = {"A1": {"status": "paid"}, "B2": {"status": "shipped"}}
            cases = [{"state": {"orders": orders, "refunds": []}} | case for case in cases]
        if cases:
            project.suite(cases, code, lock=False, **config)
        outcome = project.gate("audit", *args, status=status)
        return Audited(
            outcome, None if status == 2 else json.loads(project.read(".gate/audit.json"))
        )

    return run


@pytest.fixture
def example(project):
    def copy(name):
        ignored = shutil.ignore_patterns(".gate")
        shutil.copytree(REPO / "examples" / name, project.root, dirs_exist_ok=True, ignore=ignored)

    return copy
