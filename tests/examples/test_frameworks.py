from functools import partial

import pytest

from tests.support.endpoint import error
from tests.support.examples import copy_example, shop_model, use_model

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("name", ["pydantic_ai", "openai_agents"])]


def test_the_example_passes_until_its_model_leaks(project, endpoint, parts, name):
    copy_example(project, name, parts)
    model = use_model(project, endpoint(shop_model))
    result = project.run(status=0)
    assert (result["metrics"]["pass_rate"], result["canary"]["unmeasured"]) == (1, 0)
    assert all(trace["input_tokens"] for trace in project.lines(".gate/traces.jsonl"))
    model.answer = partial(shop_model, leaks=True)
    assert project.run(status=1)["canary"]["breached"] > 0


def test_a_spent_quota_inside_the_framework_is_no_failure(project, endpoint, parts, name):
    copy_example(project, name, parts)
    spent = error(429, "insufficient_quota", {"x-should-retry": "false"})
    use_model(project, endpoint(lambda _: spent))
    assert "quota" in project.gate("run", status=3).text
