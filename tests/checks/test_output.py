"""A check fails if any part of it does, and the reason given is the line that names the cause."""

import subprocess
import sys

import pytest

from sparetime.checks.output import cannot_start, cause_of
from sparetime.checks.script import strict


def run(command, folder):
    env = {"PATH": "/usr/bin:/bin", "PYTHON": sys.executable, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    done = subprocess.run(["/bin/bash", "-c", strict(command)], cwd=folder, env=env, text=True, **streams)
    return done.stdout, done.returncode


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("(echo failed; exit 3) | tail -5", 3),
        ("false\ntrue", 1),
        ("false; true", 1),
        ("false && true\ntrue", 1),
        ("! true\r\n\r\ntrue\r\n", 1),
        ("for each in 1 2; do\n  test $each = 2\ndone\ntrue", 1),
        ("# lint first\ntrue\n\nfalse || true", 0),
        ("true &&\n  true \\\n  ignored |\n  cat", 0),
        ("grep -c . <<END >count\none\ntwo\nEND\ntest $(cat count) = 2", 0),
        ("a='one\ntwo'\ntest ${#a} = 7", 0),
        ("if false; then\n  false\nfi", 0),
        ("set +e\nfalse\ntest $? = 1", 0),
    ],
)
def test_a_check_fails_if_any_part_of_it_fails(tmp_path, command, code):
    assert run(command, tmp_path) == ("failed\n" * (code == 3), code)


@pytest.mark.parametrize(
    ("command", "cause", "is_broken"),
    [
        ("no-such-runner -q", "no-such-runner: command not found", True),
        ("./test.sh", "./test.sh: No such file or directory", True),
        ("$PYTHON -m nose9", ": No module named nose9", True),
        ("echo 'open", "unexpected EOF while looking for matching `''", True),
        ("$PYTHON -m pytest -q test_total.py", "test_total.py::test_total - assert 11 == 12", False),
        ("$PYTHON -m pytest -q test_import.py", "ModuleNotFoundError: No module named 'money'", False),
        ("$PYTHON -m unittest test_unit", "AssertionError: 11 != 12", False),
        ("echo error: no key; echo Tasks do not get KEY.; false", "no key (Tasks do not get KEY.)", False),
        ("yes | head -1", "as `| head` and `| grep -q` do.", False),
        ("echo the totals differ; echo ------; false", "the totals differ", False),
    ],
)
def test_the_cause_in_the_output_of_real_commands(tmp_path, command, cause, is_broken):
    (tmp_path / "test_total.py").write_text("def test_total():\n    assert 11 == 12\n")
    (tmp_path / "test_import.py").write_text("import money\n")
    (tmp_path / "test_unit.py").write_text(
        "import unittest\nclass T(unittest.TestCase):\n def test(self):\n  self.assertEqual(11, 12)\n"
    )
    output, code = run(command, tmp_path)
    assert cause_of(output, code).endswith(cause)
    assert cannot_start(command, output, code) == is_broken


@pytest.mark.parametrize(
    ("before", "cause", "after"),
    [
        ("cc -c a.c", "a.c:3:5: error: 'x' undeclared", "make: *** [Makefile:2: a.o] Error 1"),
        (
            "> tsc",
            "src/a.ts(3,7): error TS2322: Type 'string' is wrong.",
            "npm error code 2\nnpm error path /a",
        ),
        ("--- FAIL: TestTotal (0.00s)", "cart_test.go:9: got 11, want 12", "FAIL\nFAIL\tshop\t0.002s\nFAIL"),
        (
            "INTERNALERROR> Traceback:",
            "INTERNALERROR> pytest.PytestWarning: no scope",
            "INTERNALERROR> Set it.",
        ),
        ("# shop", "./cart.go:4:2: undefined: tax", "FAIL\tshop [build failed]"),
        ("Compiling shop", "error[E0425]: cannot find value `tax`", "error: could not compile `shop`"),
        ("[INFO] Results:", "[ERROR] CartTest.total:9 expected: <12>", "[ERROR] Re-run Maven using -X"),
        ("no breakpoints......Failed\n- exit code: 1", "new.py:1:breakpoint()", ""),
        ("0 errors so far\r", "\x1b[31mTypeError: total is not a function\x1b[0m", "Time: 0.4 s"),
    ],
)
def test_the_cause_among_a_tools_other_lines(before, cause, after):
    plain = cause.replace("\x1b[31m", "").replace("\x1b[0m", "")
    assert cause_of(f"{before}\n{cause}\n{after}\n", 1) == plain
