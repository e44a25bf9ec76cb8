"""The check that a project's files suggest."""

import json

import pytest

from sparetime.checks.proposal import propose_check, propose_instead


def package(test, **more):
    return json.dumps({"scripts": {"test": test}, **more})


UNIT = "import unittest\nclass Cart(unittest.TestCase): ..."
JEST = package("jest", devDependencies={"jest": "29"})
PACKAGE = {"setup.py": "", "shop/__init__.py": ""}


def project(folder, files):
    (folder / ".git").mkdir()
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


@pytest.mark.parametrize(
    ("files", "check"),
    [
        ({"README.md": "test: none"}, None),
        ({"pyproject.toml": "[project]"}, None),
        ({"tests/test_cart.py": "def test_total(): ..."}, "python3 -m pytest -q"),
        ({"pyproject.toml": "[tool.pytest.ini_options]", "uv.lock": ""}, "uv run python -m pytest -q"),
        ({"tests/test_cart.py": UNIT}, "python3 -m unittest discover -s tests"),
        ({"tests/test_cart.py": UNIT, "tests/__init__.py": ""}, "python3 -m unittest"),
        (PACKAGE | {"shop/tests/__init__.py": "", "shop/tests/test_cart.py": UNIT}, "python3 -m unittest"),
        (PACKAGE | {"shop/tests/test_cart.py": UNIT}, "python3 -m unittest discover -s shop/tests"),
        (PACKAGE | {"shop/cart/__init__.py": "", "shop/cart/test_total.py": ""}, "python3 -m pytest -q"),
        (
            {"setup.py": "", "src/shop/__init__.py": "", "src/shop/test_cart.py": UNIT},
            "python3 -m unittest discover -s src",
        ),
        (PACKAGE | {"examples/test_cart.py": UNIT}, None),
        ({"tests/test_a.py": "def test_a(): ...", "tests/test_cart.py": UNIT}, "python3 -m pytest -q"),
        ({"manage.py": ""}, "python3 manage.py test"),
        ({"package.json": "\ufeff" + package("node --test")}, "npm test"),
        ({"package.json": JEST, "pnpm-lock.yaml": "", "node_modules/jest": ""}, "pnpm test"),
        ({"package.json": JEST, "package-lock.json": ""}, "npm ci && npm test"),
        ({"package.json": package('echo "Error: no test specified" && exit 1')}, None),
        ({"package.json": package("jest --watch")}, None),
        ({"package.json": "[1,"}, None),
        ({"package.json": "[" * 100_000}, None),
        ({"go.mod": "", "package.json": package("vitest")}, "go test ./... && npm test"),
        ({"Cargo.toml": ""}, "cargo test"),
        ({"pom.xml": "", "mvnw": ""}, "./mvnw -B -q test"),
        ({"go.mod": "", "Makefile": "\ufefftest: build\r\n\tgo test -race ./...\r\n"}, "make test"),
        ({"go.mod": "", "Makefile": "test := 1\nbuild:\n"}, "go test ./..."),
    ],
)
def test_the_check_that_a_project_suggests(tmp_path, files, check):
    assert propose_check(project(tmp_path, files)) == check


def test_a_user_without_uv_gets_the_python_of_their_own_environment(tmp_path, monkeypatch):
    shop = project(tmp_path, {"pytest.ini": "", "uv.lock": "", ".venv/pyvenv.cfg": "", "bin/uv": ""})
    monkeypatch.setenv("PATH", str(shop / "bin"))
    assert propose_check(shop) == "python3 -m pytest -q"
    (shop / "bin/uv").chmod(0o755)
    assert propose_check(shop) == "uv run python -m pytest -q"


def test_only_a_target_has_something_to_stand_in_for_it(tmp_path):
    shop = project(tmp_path, {"go.mod": "", "Makefile": "test: lint\n"})
    assert propose_instead(shop, "make test") == "go test ./..."
    assert propose_instead(shop, "go test ./...") is None
