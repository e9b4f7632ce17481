"""Turns each outbox event into an email, once, for all tenants."""

import os
import time

import psycopg

DELIVER = """
    with taken as (update outbox set sent = true where not sent returning tenant, kind, order_id)
    insert into emails (tenant, kind, order_id) select * from taken
"""

with psycopg.connect(os.environ["DATABASE_URL"], autocommit=True) as db:
    while True:
        db.execute(DELIVER)
        time.sleep(0.2)
