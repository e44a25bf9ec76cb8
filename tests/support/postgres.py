"""A PostgreSQL server of the tests' own, on a loopback port."""

import glob
import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Cluster:
    def __init__(self, also_on=None):
        found = [*sorted(glob.glob("/usr/lib/postgresql/*/bin/initdb"), reverse=True), shutil.which("initdb")]
        assert found[0], "The tests need PostgreSQL's server programs. Install the postgresql package."
        self._bin = Path(found[0]).resolve().parent
        self._folder = Path(tempfile.mkdtemp(prefix="sparetime-pg-"))
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        self._addresses = ",".join(filter(None, ("127.0.0.1", also_on)))
        self.port = free_port()

    def __enter__(self):
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run(
            "initdb", "--auth=trust", "--username=test", "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync"
        )
        (self._folder / "data/pg_hba.conf").write_text("host all all samenet trust\n")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-p {self.port} -h {self._addresses} -k '' -c fsync=off"
        self._run("pg_ctl", "start", "--wait", f"--log={self._folder}/log", "-o", options)

    def stop(self):
        self._run("pg_ctl", "stop", "--mode=fast")

    def new_database(self):
        name = f"queue_{uuid.uuid4().hex}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, name):
        return f"postgresql://test@127.0.0.1:{self.port}/{name}"

    def _run(self, program, *args):
        command = [self._bin / program, f"--pgdata={self._folder}/data", *args]
        subprocess.run(command, user=self._user, cwd="/", env={}, check=True, stdout=subprocess.DEVNULL)
