import shutil

import pytest

from tests.support.project import condition, statuses

# Each call is logged. BROKEN names the cases that fail, and ONCE those that fail their first call.
AGENT = """
import os
def answer(task):
    with open("log/calls", "a+") as calls:
        calls.seek(0)
        seen = calls.read().split().count(task.input)
        calls.write(task.input + "\\n")
    if task.input in os.environ.get("BROKEN", "").split():
        return "no"
    return "no" if task.input in os.environ.get("ONCE", "").split() and not seen else "ok"
"""


def cases(count, **fields):
    return [
        {"id": f"c{n}", "input": f"c{n}", "checks": [{"contains": "ok"}], **fields}
        for n in range(count)
    ]


def logged(project, suite, **config):
    project.write("log/calls", "")
    project.write(".gitignore", "log/\nbase.json\n")
    agent = {"python": "app/agent.py:answer", "env": ["BROKEN", "ONCE"]}
    return project.suite(suite, AGENT, **{"agent": agent, "trials": None} | config)


def with_baseline(project, suite, env=None, **config):
    logged(project, suite, **config).run("--record-baseline", env=env)
    shutil.copy(project.root / ".gate/result.json", project.root / "base.json")
    project.write("log/calls", "")
    return project


def compared(project, status, **env):
    project.write("log/calls", "")
    return project.run("--baseline", "base.json", status=status, env=env)


def calls(project):
    return len(project.read("log/calls").split())


def test_an_unchanged_agent_costs_one_call_a_case_and_three_a_critical_one(project):
    with_baseline(project, [*cases(60)[1:], *cases(1, risk="critical")])
    result = compared(project, 0)
    assert calls(project) == result["metrics"]["calls"] == 62
    assert result["comparison"]["compared"] == 60
    assert 0 < result["comparison"]["detectable_drop"] < 0.2


def test_one_broken_case_blocks_though_the_rate_holds(project):
    result = compared(with_baseline(project, cases(60)), 1, BROKEN="c7")
    assert condition(result, "pass_rate")["status"] == "pass"
    assert result["comparison"]["broken"] == ["c7"]
    assert statuses(result)["c7"] == ["fail"]
    assert result["metrics"]["pass_rate"] == pytest.approx(59 / 60)
    assert calls(project) == 60 + len(result["cases"][7]["reruns"]) < 75


def test_a_flake_is_cleared_by_a_rerun_that_biases_no_figure(project):
    result = compared(with_baseline(project, cases(60)), 0, ONCE="c7")
    assert (result["metrics"]["flaky"], result["comparison"]["broken"]) == (["c7"], [])
    assert result["metrics"]["pass_rate"] == pytest.approx(59 / 60)


def test_a_broad_drop_blocks_after_one_round(project):
    result = compared(
        with_baseline(project, cases(60)), 1, BROKEN=" ".join(f"c{n}" for n in range(20))
    )
    assert calls(project) == 60
    low, high = result["comparison"]["change_interval"]
    assert low < result["comparison"]["change"] == pytest.approx(-1 / 3)
    assert high < 0


def test_a_fixed_number_of_trials_still_catches_a_broken_case_in_a_quiet_suite(project):
    compared(with_baseline(project, cases(20), trials=3), 1, BROKEN="c7")
    assert calls(project) == 60


def test_what_fails_on_the_base_too_is_named_and_what_is_mended_is_fixed(project):
    with_baseline(project, [*cases(20)[1:], *cases(1, risk="critical")], env={"BROKEN": "c0 c1"})
    result = compared(project, 1, BROKEN="c0")
    assert "c0 (also on the base branch)" in condition(result, "critical")["reason"]
    assert (result["comparison"]["fixed"], result["comparison"]["failing_on_base"]) == (
        ["c1"],
        ["c0"],
    )


def test_a_changed_case_is_not_compared_and_must_pass_on_its_own(project):
    with_baseline(project, cases(20))
    project.write("evals/cases/cases.yaml", [*cases(20)[1:], *cases(1, notes="reworded")])
    project.gate("lock", status=0)
    result = compared(project, 1, BROKEN="c0")
    assert (result["comparison"]["not_compared"], result["comparison"]["changed_axes"]) == (
        1,
        ["suite"],
    )
    assert "c0 never passed" in result["reason"]


def test_a_required_baseline_that_is_missing_is_inconclusive(project):
    logged(project, cases(3), policy={"baseline": "required"}).commit()
    assert "--record-baseline" in project.run("--base", "main", status=3)["reason"]
    shutil.copy(project.root / ".gate/result.json", project.root / "base.json")
    assert "inconclusive" in project.gate("run", "--baseline", "base.json", status=2).stderr


def test_history_is_pooled_only_for_an_unchanged_agent(project):
    with_baseline(project, cases(3))
    again = project.run("--record-baseline", "--baseline", ".gate/result.json", status=0)
    assert again["cases"][0]["history"]["passed"] == 5
    project.write("app/agent.py", AGENT + "# changed\n")
    changed = project.run("--record-baseline", "--baseline", ".gate/result.json", status=0)
    assert (changed["cases"][0]["on_base"]["passed"], changed["cases"][0]["history"]) == (10, None)
    assert changed["comparison"]["changed_axes"] == ["code"]


def test_small_drops_cannot_add_up_past_the_pinned_reference(project):
    with_baseline(project, cases(100))
    shutil.copy(project.root / "base.json", project.root / "evals/reference.json")
    policy = {"reference": {"file": "evals/reference.json", "max_drop": 0.03}}
    slipped = {"BROKEN": "c1 c2 c3 c4 c5"}
    logged(project, cases(100), trials=1, policy=policy).run(status=0, env={"BROKEN": "c1 c2"})
    result = project.run(status=1, env=slipped)
    assert condition(result, "reference")["status"] == "fail"
    assert result["reference"]["change"] == pytest.approx(-0.05)


def test_cost_can_be_bounded_against_the_baseline_and_the_axes_are_named(project, endpoint):
    server = endpoint(lambda request: "ok")

    def suite(model, prompt):
        project.write("prompt.md", prompt)
        agent = {"openai": server.config(model=model, system_prompt_file="prompt.md")}
        return project.suite(cases(3), agent=agent, policy={"budgets": {"cost_increase": 0.5}})

    suite("gpt-4.1-mini", "Old.").gate("run", "--out", "base", status=0)
    result = suite("gpt-4.1", "New.").run("--baseline", "base", status=1)
    assert result["comparison"]["changed_axes"] == ["model", "prompt"]
    assert result["comparison"]["cost_change"] == pytest.approx(4)


@pytest.mark.parametrize(("until", "status"), [("2999-01-01", 0), ("2020-01-01", 1)])
def test_a_waiver_holds_until_its_date(project, until, status):
    policy = {"waivers": [{"id": "c0", "reason": "fix under way", "until": until}]}
    logged(project, [*cases(3)[1:], *cases(1, risk="critical")], policy=policy)
    result = project.run(status=status, env={"ONCE": "c0"})
    assert bool(result["waivers"]) == (status == 0)
    assert "c0" in project.read(".gate/report.md")


def test_capability_cases_are_reported_and_not_gated(project):
    logged(project, [*cases(3)[1:], *cases(1, suite="capability", slice="new")])
    metrics = project.run(status=0, env={"BROKEN": "c0"})["metrics"]
    assert (metrics["pass_rate"], metrics["capability_pass_rate"]) == (1, 0)


def test_pass_hat_k_raises_the_first_round(project):
    logged(project, cases(10), trials=1, concurrency=1, policy={"min_pass_hat_k": {4: 0.95}})
    result = project.run(status=1, env={"ONCE": "c0"})
    assert (calls(project), result["metrics"]["pass_hat_k"]["4"]) == (40, 0.9)


def test_critical_cases_weigh_no_more_in_a_rate_for_their_three_trials(project):
    code = "def answer(task):\n    return {'output': 'ok', 'escalated': task.input == 'c9'}\n"
    suite = [*cases(9, risk="critical"), cases(10)[9]]
    project.suite(suite, code, trials=None).gate("run", "--out", "base", status=0)
    assert project.run("--baseline", "base")["metrics"]["measures"]["escalation_rate"] == 0.1
