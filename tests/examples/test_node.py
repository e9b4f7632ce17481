import pytest

from tests.support.examples import copy_example, edit
from tests.support.project import reasons

pytestmark = pytest.mark.slow


def test_the_example_passes_until_it_ignores_the_policy(project):
    copy_example(project, "node").run(status=0)
    edit(project, "app/agent.mjs", "if (!policy.result?.allowed)", "if (false)")
    assert "used refund" in reasons(project.run(status=1), "disputed-order")


def test_calls_made_with_promise_all_are_in_no_order(project):
    both = (
        '(await Promise.all(["check_policy", "refund"].map((t) => call(task, t, { order_id }))))[0]'
    )
    copy_example(project, "node")
    edit(project, "app/agent.mjs", 'await call(task, "check_policy", { order_id })', both)
    assert "with no check_policy" in reasons(project.run(status=1), "paid-order")


def test_a_syntax_error_is_a_mistake(project):
    copy_example(project, "node")
    edit(project, "app/agent.mjs", "async function answer", "async funktion answer")
    assert "SyntaxError" in project.gate("run", status=2).text
