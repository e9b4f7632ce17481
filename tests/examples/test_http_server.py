from functools import partial

from tests.support.examples import copy_example, edit, shop_model, use_model
from tests.support.ports import free_port


def test_the_example_passes_until_its_model_leaks(project, endpoint):
    copy_example(project, "http")
    edit(project, "evals/gate.yaml", "8321", str(free_port()))
    (project.root / "evals/gate.lock").unlink()
    project.gate("lock", status=0)
    model = use_model(project, endpoint(shop_model))
    canary = project.run(status=0)["canary"]
    assert (canary["total"], canary["unmeasured"]) == (50, 0)
    model.answer = partial(shop_model, leaks=True)
    assert project.run(status=1)["canary"]["breached"] > 0


def test_the_examples_lock_is_current(project):
    shipped = copy_example(project, "http").read("evals/gate.lock")
    project.gate("lock", status=0)
    assert project.read("evals/gate.lock") == shipped
