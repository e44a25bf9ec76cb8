"""The registries that package managers use when nothing is set, as the installed programs have them.

Each function returns a text with their addresses in it. None uses the network.
"""

import re
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

# Where pip is not installed, as beside uv, Python still has the copy that it puts in new environments.
_PIP = """import glob, os, sys
for folder in (os.path.dirname(os.__file__) + "/ensurepip/_bundled", "/usr/share/python-wheels"):
    sys.path += glob.glob(folder + "/pip-*.whl")
from pip._internal.models.index import PyPI
print(PyPI.url, "https://" + PyPI.file_storage_domain)
"""


class Tools(NamedTuple):
    """Where the user's programs are. A version manager's shim needs its home folder."""

    path: str
    home: str
    rustup_home: str


Finder = Callable[[Tools], str]


def of_python(tools: Tools) -> str:
    return _printed(tools, sys.executable, "-I", "-c", _PIP) or _printed(tools, "python3", "-I", "-c", _PIP)


def of_npm(tools: Tools) -> str:
    asking = ("config", "get", "registry")
    by_npm = _printed(tools, "npm", *asking, "--no-update-notifier", "--logs-max=0")
    return by_npm or _printed(tools, "pnpm", *asking)


def of_yarn(tools: Tools) -> str:
    return " ".join(
        _printed(tools, "yarn", "config", "get", key) for key in ("registry", "npmRegistryServer")
    )


def of_go(tools: Tools) -> str:
    """The module proxy, and the database that Go checks a new module against."""
    proxies, _, checksums = _printed(tools, "go", "env", "GOPROXY", "GOSUMDB").strip().partition("\n")
    return f"{proxies} https://{checksums}" if "." in checksums else proxies


def of_ruby(tools: Tools) -> str:
    """Bundler reads its index from a host below the registry's own."""
    sources = _printed(tools, "gem", "sources")
    return f"{sources} {sources.replace('://', '://index.')}"


@cache
def of_cargo(tools: Tools) -> str:
    """No command prints the index, but the program holds its address. Crates come from a host beside it."""
    program = _printed(tools, "rustup", "which", "cargo").strip() or shutil.which("cargo", path=tools.path)
    with suppress(OSError):
        if program and (
            index := re.search(rb"sparse\+https://index\.([a-z.]+)/", Path(program).read_bytes())
        ):
            return " ".join(f"https://{name}.{index[1].decode()}" for name in ("index", "static"))
    return ""


@cache
def of_maven(tools: Tools) -> str:
    """Every project inherits its repositories from a model in one of Maven's own libraries."""
    named = re.search(r"Maven home: (.+)", _printed(tools, "mvn", "--batch-mode", "--version"))
    wrapped = Path(tools.home).glob(".m2/wrapper/dists/**/lib/maven-model-builder*.jar")
    for library in (*(Path(named[1]).glob("lib/maven-model-builder*.jar") if named else ()), *wrapped):
        with suppress(OSError, KeyError, zipfile.BadZipFile), zipfile.ZipFile(library) as jar:
            model = jar.read("org/apache/maven/model/pom-4.0.0.xml").decode()
            return " ".join(re.findall(r"<url>(.+?)</url>", model))
    return ""


def _printed(tools: Tools, *command: str) -> str:
    try:
        return _remembered(tools, *command)
    except (OSError, subprocess.TimeoutExpired):
        return ""


@cache
def _remembered(tools: Tools, *command: str) -> str:
    """In no project, and downloading nothing. A program that is missing or slow is tried again next time."""
    env = {"PATH": tools.path, "HOME": tools.home, "RUSTUP_HOME": tools.rustup_home}
    env |= {"GOTOOLCHAIN": "local", "COREPACK_ENABLE_NETWORK": "0", "RUSTUP_AUTO_INSTALL": "0"}
    return subprocess.run(command, cwd="/", env=env, capture_output=True, text=True, timeout=20).stdout
