"""Reading package managers' settings. Nothing here makes a request."""

import os
import shutil

import pytest

from sparetime.sandbox import default_registries
from sparetime.sandbox.bounds import Bounds
from sparetime.sandbox.levels import LEVELS
from sparetime.sandbox.registries import registry_hosts
from sparetime.sandbox.registry_logins import provide_logins
from tests.sandbox.world import plant


def bounds_in(folder, env, branch="task"):
    work, project = folder / "work", folder / ("project" if branch else "work")
    places = {"root": work, "cwd": work, "project": project, "scratch": folder / "scratch"}
    return Bounds(capabilities=LEVELS["craftsman"], branch=branch, env=env, sandboxed=True, **places)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Its package managers need the home folder, as a version manager's shims do."""
    folder = tmp_path_factory.mktemp("home")
    for program in ("npm", "yarn", "go", "gem"):
        plant(folder, {f"bin/{program}": f'#!/bin/sh\n[ -d "$HOME/bin" ] && echo https://{program}.test/'})
        (folder / "bin" / program).chmod(0o755)
    return folder


@pytest.mark.parametrize(
    ("files", "variables", "hosts", "replaces_a_default"),
    [
        (
            {},
            {"PIP_EXTRA_INDEX_URL": "https://me:pw@a.test/x http://b.test:81"},
            {"a.test", "b.test:81"},
            False,
        ),
        ({}, {"PIP_INDEX_URL": "https://a.test", "UV_DEFAULT_INDEX": "https://a.test"}, {"a.test"}, True),
        ({}, {"GOPROXY": "https://a.test,direct"}, {"a.test"}, True),
        (
            {".config/pip/pip.conf": "[global]\nextra-index-url =\n  https://a.test\n  https://b.test\n"},
            {},
            {"a.test", "b.test"},
            False,
        ),
        ({".config/uv/uv.toml": '[[index]]\nurl = "https://a.test/simple"\n'}, {}, {"a.test"}, False),
        (
            {".npmrc": "registry=https://a.test/\n# registry=https://b.test\nproxy=http://c.test\n"},
            {},
            {"a.test"},
            True,
        ),
        ({".npmrc": "@team:registry=https://a.test/\n"}, {}, {"a.test"}, False),
        ({"project/.npmrc": "@team:registry=https://a.test/\n"}, {}, {"a.test"}, False),
        ({"project/pyproject.toml": '[[tool.uv.index]]\nurl = "https://a.test"\n'}, {}, {"a.test"}, False),
        ({".yarnrc.yml": 'npmRegistryServer: "https://a.test"\n'}, {}, {"a.test"}, True),
        ({".cargo/config.toml": '[source.m]\nregistry = "sparse+https://a.test/"\n'}, {}, {"a.test"}, False),
        ({".gemrc": ":sources:\n- https://a.test/\n"}, {}, {"a.test"}, True),
        (
            {".m2/settings.xml": "<mirror>\n  <url>https://a.test/m2</url>\n</mirror>\n"},
            {},
            {"a.test"},
            False,
        ),
    ],
)
def test_settings_name_the_registries(home, files, variables, hosts, replaces_a_default):
    env = {"HOME": str(home), "PATH": str(home / "bin")}
    defaults = set(registry_hosts(bounds_in(home, env), with_defaults=True))
    assert (
        len(defaults - {"npm.test", "yarn.test", "go.test", "gem.test"}) == len(defaults) - 4 == 3
    )  # pip has two, and Bundler an index
    plant(home, files)
    found = set(registry_hosts(bounds_in(home, env | variables), with_defaults=True))
    for name in files:
        (home / name).unlink()
    assert found - defaults == hosts
    assert bool(defaults - found) is replaces_a_default


@pytest.mark.parametrize("branch", ["task", None])
def test_a_file_that_an_agent_can_write_is_not_believed(tmp_path, branch):
    plant(
        tmp_path, {"work/pip.conf": "index-url = https://a.test\n", "work/.npmrc": "registry=https://a.test"}
    )
    env = {"HOME": str(tmp_path), "PIP_CONFIG_FILE": str(tmp_path / "work/pip.conf")}
    assert registry_hosts(bounds_in(tmp_path, env, branch), with_defaults=False) == ()


def test_the_defaults_of_cargo_and_maven_come_from_the_installed_programs(tmp_path):
    toolchain = os.popen("rustc --print sysroot").read().strip()
    path = f"{toolchain}/bin:{os.path.dirname(shutil.which('mvn'))}"
    tools = default_registries.Tools(path, str(tmp_path), str(tmp_path))
    index, files = default_registries.of_cargo(tools).split()
    assert index.startswith("https://index.")
    assert files == index.replace("index.", "static.")
    assert default_registries.of_maven(tools).endswith("/maven2")


def test_logins_leave_the_environment_for_the_managers_own_files(tmp_path):
    plant(
        tmp_path, {".netrc": "machine b.test login b password two\nmachine c.test login c password other\n"}
    )
    env = {"PIP_INDEX_URL": "https://a:o%40ne@a.test/simple", "PIP_EXTRA_INDEX_URL": "https://b.test"}
    given = provide_logins(bounds_in(tmp_path, env | {"HOME": str(tmp_path)}), tmp_path)
    assert given["PIP_INDEX_URL"] == "https://a.test/simple"
    logins = (tmp_path / "netrc").read_text().splitlines()
    assert logins == ["machine b.test login b password two", "machine a.test login a password o@ne"]
