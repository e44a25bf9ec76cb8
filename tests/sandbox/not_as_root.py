"""What root cannot run. `test_ordinary_user.py` starts these."""

import shutil
from pathlib import Path

from tests.sandbox.world import run


def test_a_check_starts_a_postgresql_of_its_own(world):
    initdb = next(Path("/usr/lib/postgresql").glob("*/bin/initdb"), None) or Path(shutil.which("initdb"))
    world.env["PATH"] += f":{initdb.parent}"
    command = """set -e; initdb --auth=trust --no-sync /tmp/db >/dev/null
    pg_ctl start -s -D /tmp/db -l /tmp/log -o '-k /tmp'
    for host in /tmp localhost; do psql -h $host -Atc 'select 6 * 7' postgres; done"""
    assert run(world, command).output == "42\n42\n"
