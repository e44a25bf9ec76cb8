"""What the user has installed is there for a task's commands, and is the task's own."""

import sys
from base64 import urlsafe_b64encode
from hashlib import sha256
from pathlib import Path

import pytest

from tests.sandbox import index
from tests.sandbox.world import PYTHON, fingerprint, plant, refuse_layers, run


def make_environment(world, folder):
    world.sh(f"{PYTHON} -m venv --without-pip {folder}")
    return next((world.project / folder).glob("lib/*/site-packages"))


@pytest.mark.parametrize("layers", [True, False], ids=["layered", "copied"])
def test_installed_folders_are_each_tasks_own(world, layers):
    if not layers:
        refuse_layers(world)
    plant(world.project, {f"node_modules/big/{number}.js": "" for number in range(250)})
    world.sh(f"{PYTHON} -m venv --without-pip .venv")
    script = f"#!{world.project}/.venv/bin/python\nimport sys; print(sys.prefix)\n"
    plant(world.project, {".venv/bin/where": script})
    plant(world.home, {".npm/warm": "warm\n"})
    (world.project / ".venv/bin/where").chmod(0o755)
    before = fingerprint(world.project, world.home)

    def task(number, command):
        root = world.data / f"workspaces/{number}/with a space"
        if not root.exists():
            world.sh(f"git clone -q --shared . '{root}'")
        return root, run(world, command, root=root, cwd=root, scratch=root.with_name("scratch")).output

    change = "echo mine >node_modules/big/0.js; rm node_modules/big/1.js; mkdir ~/.tool"
    root, said = task(1, f"where; {change}; git status -s; . .venv/bin/activate; echo $VIRTUAL_ENV")
    assert said == f"{root}/.venv\n" * 2
    look = "cat node_modules/big/0.js ~/.npm/warm; ls node_modules/big | wc -l; test -d ~/.tool; echo $?"
    assert task(1, look)[1].split() == ["mine", "warm", "249", "0"]
    assert task(2, look)[1].split() == ["warm", "250", "1"]
    assert (root / "node_modules/big/2.js").exists() is not layers
    assert fingerprint(world.project, world.home) == before


def test_the_users_pytest_tests_the_workspace_though_their_checkout_is_installed_as_editable(world):
    plant(world.project, {"src/shop.py": "", "flat/__init__.py": ""})
    packages = world.folder("venv/lib/python3.11/site-packages")
    finder = f"MAPPING: dict[str, str] = {{'flat': '{world.project}/flat'}}"
    plant(packages, {"shop.pth": f"{world.project}/src\n", "__editable___flat_1_finder.py": finder})
    world.env["PATH"] = f"{world.root}/venv/bin:{Path(sys.executable).parent}:{world.env['PATH']}"
    test = "import flat, shop\ndef test_it(tmp_path):\n    (tmp_path / (flat.NEW + shop.NEW)).touch()\n"
    plant(
        world.bounds().root, {"src/shop.py": "NEW='a'", "flat/__init__.py": "NEW='b'", "sub/test_it.py": test}
    )
    ran = run(world, "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 pytest -q sub")
    assert "1 passed" in ran.output


@pytest.mark.parametrize("kind", ["another name", "Poetry", "Pipenv"])
def test_the_projects_python_environment_is_found(world, kind):
    digest = urlsafe_b64encode(sha256(bytes(world.project)).digest()).decode()[:8]
    folder = {
        "another name": world.project / "env",
        "Poetry": world.home / f".cache/pypoetry/virtualenvs/shop-{digest}-py3.11",
        "Pipenv": world.home / ".local/share/virtualenvs/shop-x",
    }[kind]
    plant(make_environment(world, folder), {"shop.pth": f"{world.project}/src", "greet.py": ""})
    plant(folder, {".project": str(world.project)} if kind == "Pipenv" else {})
    plant(world.project, {"poetry.lock": "", "src/shop.py": "print('checkout')"})
    plant(world.bounds().root, {"src/shop.py": "print('workspace')"})
    before = fingerprint(folder)
    assert run(world, "python -c 'import greet, shop' && touch $VIRTUAL_ENV/new").output == "workspace\n"
    assert fingerprint(folder) == before


def test_what_an_install_generated_or_linked_is_there_and_other_builds_are_not(world):
    library, module = world.home / "code/library", world.home / "code/module"
    plant(library, {"pyproject.toml": "", "library.py": "print('library')", ".env": "secret-of-the-library"})
    plant(module, {"package.json": "{}", "index.js": "module\n"})
    plant(world.project, {".gitignore": "_version.py\n/build\n/node_modules"})
    world.sh("git add -A && git commit -qm ignore && mkdir node_modules")
    world.sh("ln -s ../../home/code/module node_modules/module")
    plant(make_environment(world, ".venv"), {"library.pth": str(library)})
    plant(world.project, {"sub/_version.py": "print('version')", "build/CACHEDIR.TAG": ""})
    command = f"""python -c 'import library, sub._version'; cat node_modules/module/index.js
    cat {library}/.env 2>/dev/null; test -e build; echo $?"""
    assert run(world, command).output.split() == ["library", "version", "module", "1"]


def test_logins_in_the_users_settings_serve_the_managers_and_do_not_show(world):
    index.publish_node_package(world.registry, "greet", {"index.js": ""})
    world.registry.login = "Bearer secret-of-the-file"
    address = f"127.0.0.1:{world.registry.port}"
    files = {
        ".npmrc": f"//{address}/npm/:_authToken=secret-of-the-file\r\nupdate-notifier=false\r\n",
        ".config/pip/pip.conf": f"[global]\nindex-url = http://me:secret-of-pip@{address}/simple\n",
    }
    plant(world.home, files)
    command = "cat ~/.npmrc ~/.config/pip/pip.conf; env; npm view greet version; grep -c of-pip $NETRC"
    said = run(world, command).output
    assert said.endswith("1.0.0\n1\n")
    assert f"index-url = http://{address}/simple" in said
    assert "secret-of" not in said


def test_without_layers_go_still_takes_modules_from_the_users_cache(world):
    refuse_layers(world)
    index.publish_go_module(world.registry, "shop.test/greet", "package greet")
    plant(world.project, {"go.mod": "module shop\ngo 1.19\n"})
    world.sh(f"go env -w GOPROXY={world.registry.url}/go GOSUMDB=off && go get shop.test/greet@v1.0.0")
    world.sh("git add -A && git commit -qm module")
    world.registry.visits.clear()
    ran = run(world, "go mod download && ls $GOMODCACHE/shop.test")
    assert (ran.output, world.registry.visits) == ("greet@v1.0.0\n", [])
