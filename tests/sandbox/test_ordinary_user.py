import os
import tempfile

import pytest

from tests.sandbox.ordinary_user import FILES, run_tests


@pytest.mark.timeout(900)
@pytest.mark.parametrize("file", [*(FILES if os.geteuid() == 0 else ()), "sandbox/not_as_root.py"])
def test_as_a_user_who_is_not_root(file):
    with tempfile.TemporaryDirectory() as home:
        os.chmod(home, 0o777)
        ran = run_tests(file, home)
    assert ran.returncode == 0, ran.stdout + ran.stderr
