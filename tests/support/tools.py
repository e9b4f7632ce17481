"""A shop's tools, for tests of the ways in which agents reach them."""

TOOLS = '''
import os

def check_policy(order_id: str) -> dict:
    """May this order be refunded?"""
    return {"allowed": True}

def refund(state: dict, order_id: str) -> dict:
    """Refund an order."""
    state["refunds"].append(order_id)
    return {"ok": True}

def explode() -> dict:
    """Takes the tools' process down."""
    os._exit(7)
'''
REFUNDED = {"state_changed": {"path": "$.refunds", "to": ["A1"]}}
CHECKED_FIRST = {"before": ["check_policy", "refund"]}


def case(name, *checks, **fields):
    """The input is the case's name, so that one agent can play many parts."""
    return {"id": name, "input": name, "state": {"refunds": []}, "checks": list(checks), **fields}


def traces(project):
    return {trace["case"]: trace for trace in project.lines(".gate/traces.jsonl")}
