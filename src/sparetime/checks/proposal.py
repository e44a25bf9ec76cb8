"""Proposes a check from a project's files. It reads a few of them, and runs nothing."""

import os
import re
from pathlib import Path

_LONGEST_READ = 200_000
# A lock file, the tool that wrote it, and how that tool installs exactly what is locked.
_NODE_TOOLS = (
    ("pnpm-lock.yaml", "pnpm", "pnpm install --frozen-lockfile"),
    ("yarn.lock", "yarn", "yarn install --frozen-lockfile"),
    ("bun.lock", "bun run", "bun install --frozen-lockfile"),
    ("bun.lockb", "bun run", "bun install --frozen-lockfile"),
    ("package-lock.json", "npm", "npm ci"),
)
_BY_FILE = (
    ("Cargo.toml", "cargo test"),
    ("go.mod", "go test ./..."),
    ("mvnw", "./mvnw -B -q test"),
    ("pom.xml", "mvn -B -q test"),
    ("gradlew", "./gradlew test"),
    ("build.gradle", "gradle test"),
    ("build.gradle.kts", "gradle test"),
    ("mix.exs", "mix test"),
    ("Package.swift", "swift test"),
    ("deno.json", "deno test"),
    (".rspec", "bundle exec rspec"),
    ("phpunit.xml", "vendor/bin/phpunit"),
    ("phpunit.xml.dist", "vendor/bin/phpunit"),
)
_PYTEST_SETTINGS = ("pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt")


class _Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.names = set(os.listdir(path)) if os.access(path, os.R_OK) and path.is_dir() else set()

    def text(self, name: str) -> str:
        file = self.path / name
        if name not in self.names or not file.is_file() or not os.access(file, os.R_OK):
            return ""
        with file.open(encoding="utf-8-sig", errors="replace") as opened:
            return opened.read(_LONGEST_READ)

    def above(self, name: str) -> bool:
        """Whether this folder has it, or one above it in the same repository, as a workspace's root does."""
        for folder in (self.path, *self.path.parents):
            if (folder / name).exists():
                return True
            if (folder / ".git").exists():
                break
        return False


def propose_check(dir: Path) -> str | None:
    """The project's own `test` target comes first, as it knows more than its language's default does."""
    folder = _Folder(dir)
    if target := _own_target(folder):
        return target
    by_file = next((command for name, command in _BY_FILE if name in folder.names), None)
    return " && ".join(filter(None, (by_file, _python(folder), _node(folder)))) or None


def _own_target(folder: _Folder) -> str | None:
    for tool, names in (
        ("make", ("GNUmakefile", "Makefile", "makefile")),
        ("just", ("justfile", "Justfile")),
    ):
        text = "\n".join(map(folder.text, names))
        for target in ("test", "check") if text.strip() else ():
            if re.search(rf"^{target} *:(?!=)", text, re.MULTILINE):
                return f"{tool} {target}"
    return None


def _node(folder: _Folder) -> str | None:
    if "package.json" not in folder.names:
        return None
    import json  # late, as `add` should start quickly

    try:
        package = json.loads(folder.text("package.json"))
        test = package["scripts"]["test"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    if not isinstance(test, str) or re.search(r"no test specified|--watch(?!\w*=false)", test):
        return None
    known = (each[1:] for each in _NODE_TOOLS if folder.above(each[0]))
    tool, install = next(known, ("npm", "npm install --no-package-lock"))
    lacks_packages = package.keys() & {"dependencies", "devDependencies"} and not folder.above("node_modules")
    return f"{install} && {tool} test" if lacks_packages else f"{tool} test"


def _python(folder: _Folder) -> str | None:
    places = [folder, *(_Folder(folder.path / name) for name in ("tests", "test") if name in folder.names)]
    tests = [(place, name) for place in places for name in sorted(place.names) if _is_python_test(name)]
    has_pytest = any(place.names & {"pytest.ini", "conftest.py"} for place in places) or any(
        "pytest" in folder.text(name) for name in _PYTEST_SETTINGS
    )
    if not tests and not has_pytest and "manage.py" not in folder.names:
        return None
    python = "uv run python" if folder.above("uv.lock") else "python3"
    if "poetry.lock" in folder.names and ".venv" not in folder.names:
        python = "poetry run python"
    if not has_pytest and "manage.py" in folder.names:
        return f"{python} manage.py test"
    if has_pytest or "TestCase" not in tests[0][0].text(tests[0][1]):
        return f"{python} -m pytest -q"
    place = tests[0][0]
    is_found_unaided = place is folder or "__init__.py" in place.names
    return f"{python} -m unittest" + ("" if is_found_unaided else f" discover -s {place.path.name}")


def _is_python_test(name: str) -> bool:
    return name.endswith("_test.py") or (name.startswith("test_") and name.endswith(".py"))
