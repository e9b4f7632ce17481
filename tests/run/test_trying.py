import pytest

from tests.run.test_baseline import cases


def test_try_needs_no_lock_and_gives_no_verdict(project):
    project.suite(cases(3), lock=False)
    said = project.gate("try", "c1", status=0).stdout
    assert "does not contain 'ok'" in said
    assert "c2" not in said
    assert not list(project.root.rglob("result.json"))


@pytest.mark.parametrize("selection", ["c9", "refund*"])
def test_a_selection_of_no_case_is_a_mistake(project, selection):
    assert "Nothing was tested" in project.suite(cases(3)).gate("try", selection, status=2).stderr


def test_versions_stand_side_by_side(project, endpoint):
    hostile = "<script>alert(1)</script>"
    server = endpoint(lambda r: "ok" if r["messages"][0]["content"] == "Good." else hostile)
    project.write("good.md", "Good.")
    project.write("bad.md", "Bad.")
    project.suite(cases(12), agent={"openai": server.config(price={"input": 1e3, "output": 0})})
    said = project.gate("try", "--prompt", "good.md", "--prompt", "bad.md", status=0).stdout
    [row] = [line for line in said.splitlines() if line.strip().startswith("bad.md")]
    assert all(part in row for part in ("0%", "-100 (", "worse", "$0.01"))
    page = project.read(".gate/try/report.html")
    assert hostile not in page
    assert "&lt;script&gt;" in page
