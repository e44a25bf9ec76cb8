"""Reading package managers' settings. Nothing here makes a request."""

import pytest

from sparetime.sandbox.registries import registry_hosts
from tests.sandbox.world import plant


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
    defaults = set(registry_hosts(env))
    assert (
        len(defaults - {"npm.test", "yarn.test", "go.test", "gem.test"}) == len(defaults) - 4 == 2
    )  # pip has two
    plant(home, files)
    found = set(registry_hosts(env | variables))
    for name in files:
        (home / name).unlink()
    assert found - defaults == hosts
    assert bool(defaults - found) is replaces_a_default


def test_a_file_that_an_agent_can_write_is_not_believed(tmp_path):
    plant(tmp_path, {"work/pip.conf": "[global]\nindex-url = https://a.test\n"})
    env = {"HOME": str(tmp_path), "PIP_CONFIG_FILE": str(tmp_path / "work/pip.conf")}
    assert "a.test" in registry_hosts(env, defaults=False)
    assert "a.test" not in registry_hosts(env, untrusted=tmp_path / "work", defaults=False)
