"""The two examples that keep their state in PostgreSQL."""

import subprocess

import pytest

from tests.support.examples import copy_example, edit, shop_model, use_model
from tests.support.postgres import query, running_postgres
from tests.support.project import REPO, reasons

pytestmark = pytest.mark.slow

REFUND = "        refund(db, tenant, order_id)\n"


@pytest.fixture(scope="module")
def database():
    with running_postgres() as url:
        query(url, (REPO / "examples/postgres/app/schema.sql").read_text())
        yield url


@pytest.fixture
def shop(project, parts, database):
    project.env["DATABASE_URL"] = database
    return copy_example(project, "postgres", parts)


@pytest.fixture
def consumer(shop):
    command = [shop.env["AGENT_EVAL_GATE_PYTHON"], "app/consumer.py"]
    with subprocess.Popen(command, cwd=shop.root, env=shop.env) as process:
        yield
        process.kill()


def test_concurrent_trials_on_the_same_order_do_not_see_each_other(shop, consumer, database):
    # Each trial waits, once set up, until it has seen another one's order A1 in the table.
    meet = """
        others = "select 1 from orders where id = 'A1' and tenant <> %s"
        while len(task.messages) == 1 and not os.path.exists("app/met"):
            if db.execute(others, [tenant]).fetchone():
                open("app/met", "w").close()
        if db.execute(status"""
    edit(shop, "app/agent.py", "\n        if db.execute(status", meet)
    assert shop.run(status=0)["metrics"]["pass_rate"] == 1
    assert (shop.root / "app/met").exists()
    assert query(database, "select count(*) from orders") == "0"


@pytest.mark.parametrize(
    ("instead", "reason"),
    [("", "$.orders.A1 did not change"), (REFUND * 2, "$.outbox got 2 events")],
    ids=["claims it", "writes twice"],
)
def test_the_database_outranks_the_reply(shop, consumer, instead, reason):
    edit(shop, "app/agent.py", REFUND, instead)
    assert reason in reasons(shop.run(status=1), "paid-order")


def test_an_event_that_nobody_delivers_fails_only_the_delivery(shop):
    found = set(reasons(shop.run(status=1), "paid-order").split(" | "))
    assert found == {"$.emails got 0 events for this trial within 3 s"}


def test_a_hook_that_raises_is_not_the_agents_failure(shop, database):
    shop.env["DATABASE_URL"] = f"{database}_missing"
    assert "setup raised" in shop.gate("run", status=3).text


def test_langgraph_passes_until_a_retry_pays_twice(project, parts, database, endpoint):
    copy_example(project, "langgraph", parts).env["DATABASE_URL"] = database
    use_model(project, endpoint(shop_model))
    result = project.run(status=0)
    assert (result["metrics"]["pass_rate"], result["canary"]["unmeasured"]) == (1, 0)
    edit(project, "app/shop.py", " and status <> 'refunded'", "")
    result = project.run(status=1)
    assert "$.refunds changed to something else" in reasons(result, "answer-is-lost")
    assert reasons(result, "paid-order") == ""
    assert query(database, "select count(*) from pg_namespace where nspname ~ '^trial'") == "0"
