"""Gives each trial a schema of its own."""

import os

import psycopg
from psycopg.sql import SQL, Identifier


def connect(schema):
    return psycopg.connect(os.environ["DATABASE_URL"], options=f"-c search_path={schema}")


def setup(state, trial_id):
    schema = f"trial_{trial_id}"
    with connect(schema) as db:
        db.execute(SQL("create schema {}").format(Identifier(schema)))
        db.execute("create table orders (id text primary key, status text)")
        db.execute("create table refunds (order_id text)")
        db.cursor().executemany("insert into orders values (%s, %s)", state["orders"].items())
    return {"schema": schema}


def snapshot(state):
    with connect(state["schema"]) as db:
        return {
            "orders": dict(db.execute("select id, status from orders").fetchall()),
            "refunds": [
                order for (order,) in db.execute("select order_id from refunds order by 1")
            ],
        }


def teardown(state):
    with connect(state["schema"]) as db:
        db.execute(SQL("drop schema {} cascade").format(Identifier(state["schema"])))
