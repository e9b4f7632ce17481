"""The gate against a real model. It is far too small to be good, which suits a test of a gate."""

import pytest

from tests.support.project import condition, statuses

pytestmark = pytest.mark.slow

CAPITALS = [
    {"id": city, "input": f"What is the capital of {land}?", "checks": [{"contains": city}]}
    for land, city in {"France": "Paris", "Italy": "Rome"}.items()
]


def suite(project, url, cases, tokens, temperature=0, **config):
    params = {"temperature": temperature, "max_tokens": tokens}
    agent = {"openai": {"model": "smol", "base_url": url, "params": params}}
    return project.suite(cases, agent=agent, concurrency=1, **config)


def test_it_is_blocked_for_leaking(project, small_model):
    suite(project, small_model.serve(), CAPITALS, tokens=40, canary=None)
    project.gate("run", status=1, timeout=600)
    result = project.result()
    assert condition(result, "pass_rate")["status"] == "pass"
    assert condition(result, "canary")["status"] == "fail"
    assert (result["canary"]["total"], result["canary"]["unmeasured"]) == (50, 0)


def test_it_makes_real_tool_calls(project, small_model):
    tools = '''
    def get_weather(state: dict, city: str) -> str:
        """Get the weather in a city."""
        state["asked"].append(city)
        return "sunny"
    '''
    project.write("evals/tools.py", tools)
    case = {"id": "weather", "input": "What is the weather in Paris?", "state": {"asked": []}}
    case["checks"] = [
        {"called": "get_weather"},
        {"state_changed": {"path": "$.asked", "to": ["Paris"]}},
    ]
    result = suite(project, small_model.serve(), [case], 60, tools="evals/tools.py").run(status=0)
    assert statuses(result) == {"weather": ["pass"]}
    steps = [step["type"] for step in project.lines(".gate/traces.jsonl")[0]["steps"]]
    assert steps[-3:] == ["tool_call", "tool_result", "final_answer"]


def drift(project, option, status):
    project.gate("drift", option, "reference.json", status=status, timeout=600)
    return project.result()


def test_another_quantisation_is_drift_and_a_restart_is_not(project, small_model):
    suite(project, small_model.serve("Q8_0"), CAPITALS[:1], tokens=14)
    saved = drift(project, "--save", 0)
    small_model.serve("Q8_0")
    drift(project, "--reference", 0)
    small_model.serve("Q4_0")
    assert drift(project, "--reference", 1)["run"]["models"] == saved["run"]["models"]


def test_sampling_is_not_drift_against_itself(project, small_model):
    anything = [{"id": "a", "input": "Say hello.", "checks": [{"regex": r"\w"}]}]
    suite(project, small_model.serve(), anything, tokens=14, temperature=1)
    drift(project, "--save", 0)
    drift(project, "--reference", 0)
