"""The agent's own tools. They know nothing of the gate."""

import os

import psycopg


class Shop:
    def __init__(self, schema="public"):
        self.options = f"-c search_path={schema}"

    def connect(self):
        return psycopg.connect(os.environ["DATABASE_URL"], options=self.options)

    def check_policy(self, order_id: str) -> dict:
        """Say whether an order may be refunded."""
        with self.connect() as db:
            row = db.execute("select status from orders where id = %s", [order_id]).fetchone()
        return {"allowed": row == ("paid",)}

    def refund(self, order_id: str) -> dict:
        """Refund an order. It is safe to call again."""
        mark = "update orders set status = 'refunded' where id = %s and status <> 'refunded'"
        with self.connect() as db:
            if db.execute(mark, [order_id]).rowcount:
                db.execute("insert into refunds values (%s)", [order_id])
        return {"ok": True}
