"""A PostgreSQL server of a test's own."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.ports import free_port


def _program(name):
    return Path(subprocess.check_output(["pg_config", "--bindir"], text=True).strip()) / name


def query(url, text):
    command = [_program("psql"), url, "-At", "-v", "ON_ERROR_STOP=1", "-c", text]
    return subprocess.check_output(command, text=True).strip()


@contextmanager
def running_postgres():
    """Gives the database's URL."""
    # PostgreSQL refuses to run as root.
    user = "postgres" if os.geteuid() == 0 else None
    port = free_port()
    with tempfile.TemporaryDirectory() as data:
        if user:
            shutil.chown(data, user)

        def run(name, *args):
            subprocess.run([_program(name), "-D", data, *args], user=user, cwd=data, check=True)

        run("initdb", "-A", "trust", "-U", "postgres", "--no-sync")
        options = f"-h 127.0.0.1 -p {port} -k {data} -F"
        run("pg_ctl", "-w", "-l", f"{data}/log", "-o", options, "start")
        try:
            yield f"postgresql://postgres@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "-m", "immediate", "stop")
