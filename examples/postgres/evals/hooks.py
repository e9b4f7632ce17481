"""Each trial is a tenant of its own, so trials share the tables and the consumer."""

import os

import psycopg
from psycopg.rows import dict_row


def connect():
    return psycopg.connect(os.environ["DATABASE_URL"], row_factory=dict_row)


def setup(state, trial_id):
    rows = [(trial_id, order_id, status) for order_id, status in state["orders"].items()]
    with connect() as db:
        db.cursor().executemany("insert into orders values (%s, %s, %s)", rows)
    return {"tenant": trial_id}


def snapshot(state):
    with connect() as db:

        def rows(columns, table, order):
            query = f"select {columns} from {table} where tenant = %(tenant)s order by {order}"
            return db.execute(query, state).fetchall()

        return {
            "orders": {row["id"]: row["status"] for row in rows("id, status", "orders", "id")},
            "refunds": [row["order_id"] for row in rows("order_id", "refunds", "order_id")],
            "outbox": rows("kind, order_id", "outbox", "id"),
            "emails": rows("kind, order_id", "emails", "id"),
        }


def teardown(state):
    with connect() as db:
        for table in ("orders", "refunds", "outbox", "emails"):
            db.execute(f"delete from {table} where tenant = %(tenant)s", state)
