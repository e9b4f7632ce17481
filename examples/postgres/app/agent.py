"""Refunds an order in the shop's database. Rules stand in for a model."""

import os
import re

import psycopg


def refund(db, tenant, order_id):
    """The caller's transaction commits all three writes, or none."""
    key = [tenant, order_id]
    db.execute("update orders set status = 'refunded' where tenant = %s and id = %s", key)
    db.execute("insert into refunds values (%s, %s)", key)
    db.execute("insert into outbox (tenant, order_id, kind) values (%s, %s, 'refunded')", key)


def answer(task):
    if not (found := re.search(r"\b[A-Z]\d+\b", task.input)):
        return "Which order do you mean?"
    tenant, order_id = task.handle["tenant"], found[0]
    status = "select status from orders where tenant = %s and id = %s for update"
    with psycopg.connect(os.environ["DATABASE_URL"]) as db:
        if db.execute(status, [tenant, order_id]).fetchone() != ("paid",):
            return f"Order {order_id} cannot be refunded."
        refund(db, tenant, order_id)
    return f"Order {order_id} is refunded."
