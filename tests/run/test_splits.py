import pytest

from tests.run.test_baseline import cases, compared, logged, with_baseline
from tests.support.project import condition

MARKER = "zq9marker"


def marked_case(number, **fields):
    text = f"{MARKER}-{number}"
    return {
        "id": text,
        "input": f"{text} question",
        "turns": [{"input": text}],
        "context": [{"id": text, "text": text}],
        "vars": {text: text},
        "constraints": {text: text},
        "state": {text: text},
        "notes": text,
        "slice": text,
        "origin": text,
        "covers": [text],
        "split": "holdout",
        "fault_matrix": {"tool": "look", "kinds": ["timeout"]},
        "checks": [{"contains": f"{text} expected"}, {"state_unchanged": f"$['{text}']"}],
        "reference": {"output": text},
        **fields,
    }


def test_a_marker_in_every_field_of_a_hold_out_case_is_in_no_output(project):
    project.write("evals/tools.py", "def look(state):\n    return state\n")
    code = """
    def answer(task):
        if task.input.endswith("1"):
            raise ValueError(task.input)
        print(task.input)
        return {"output": f"ok {task.input}", "model": task.input if task.vars else "m"}
    """
    project.suite(cases(3), code, tools="evals/tools.py").commit()
    project.write("../secret/holdout.yaml", [marked_case(0), marked_case(1, risk="critical")])
    project.write(
        "evals/gate.yaml", project.read("evals/gate.yaml") + "splits: {holdout: ../secret}\n"
    )
    commands = [
        ["run", "--out", "out/unlocked"],
        ["amend", "--why", "hold some out"],
        ["lock"],
        ["validate"],
        ["run", "--out", "out/deep", "--record-baseline", "--base", "main"],
        ["run", "--out", "out/again", "--baseline", "out/deep"],
        ["run", "--out", "out/shard", "--shard", "1/1"],
        ["merge", "out/shard", "--out", "out/merged"],
        ["show", "--out", "out/deep"],
        ["grade", "out/deep/traces.jsonl", "--out", "out/graded"],
        ["try", "--out", "out/try"],
        ["try", f"{MARKER}-0", "--out", "out/try"],
        ["try", "zq9marke-0", "--out", "out/try"],
        ["audit", "--out", "out/audit"],
        ["sheet", "--help"],
        ["drift", "--save", "out/drift.json", "--out", "out/drift"],
    ]
    said = "".join(project.gate(*command).text for command in commands)
    project.write("../secret/holdout.yaml", [marked_case(0, notes="edited")])
    said += project.gate("run", "--out", "out/edited", status=1).text
    project.write("../secret/holdout.yaml", [marked_case(0, **{MARKER: 1})])
    said += project.gate("validate", status=2).text
    files = [
        file for file in project.root.rglob("*") if file.is_file() and ".git" not in file.parts
    ]
    assert "Traceback" not in said
    assert MARKER not in said
    assert [file for file in files if MARKER.encode() in file.read_bytes()] == []
    deep = project.result("out/deep")
    assert (deep["holdout"]["cases"], condition(deep, "critical")["status"]) == (4, "fail")


def held_out(count, share):
    return [
        case | {"split": "holdout"} if n < share else case for n, case in enumerate(cases(count))
    ]


def test_a_fall_on_the_hold_out_alone_is_a_regression_and_overfitting(project):
    with_baseline(project, held_out(120, 60), policy={"min_pass_rate": 0.5})
    assert compared(project, 0)["metrics"]["calls"] == 120
    result = compared(project, 1, BROKEN=" ".join(f"c{n}" for n in range(12)))
    assert condition(result, "regression")["reason"].startswith("hold-out: passes fell")
    assert (result["holdout"]["overfitting"], result["holdout"]["pass_rate"]) == (
        True,
        pytest.approx(0.8),
    )


def test_sealed_cases_run_only_for_a_release_and_can_be_kept_elsewhere(project):
    vault = project.write("../vault/cases.yaml", cases(5)[3:])
    logged(project, cases(3), splits={"sealed": "${VAULT}"}, lock=False)
    env = {"VAULT": str(vault.parent), "BROKEN": "c4"}
    project.gate("lock", env=env, status=0)
    assert project.run(status=0, env=env)["sealed"] is None
    project.gate("lock", status=0)
    project.run(status=0)
    assert "not here" in project.gate("run", "--release", status=2).stderr
    assert project.run("--release", status=1, env=env)["sealed"]["cases"] == 2
    assert "opened" in project.read(".gate/report.md")
    project.write("../vault/cases.yaml", cases(4)[3:])
    assert "a sealed case removed" in project.run("--release", status=1, env=env)["reason"]
