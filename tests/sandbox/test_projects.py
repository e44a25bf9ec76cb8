"""A project for each package manager passes its real tests in a task, with no settings for Sparetime."""

import ensurepip
import os
import shutil
from pathlib import Path

import pytest

from tests.sandbox import index
from tests.sandbox.world import PYTHON, fingerprint, plant, refuse_layers
from tests.support.world import bash, call

# The pip that Python ships, which runs from its wheel. Debian keeps it apart.
WHEELS = (Path(ensurepip.__file__).with_name("_bundled"), Path("/usr/share/python-wheels"))
PIP = next(wheel for folder in WHEELS for wheel in folder.glob("pip-*.whl"))
# Enough files for a folder to be layered, not copied.
BULK = {f"lib/{number}.js": "" for number in range(250)}
SHOP_TEST = "import greet, shop\ndef test_it():\n    assert (greet.WORD, shop.PRICE) == ('hello', 2)\n"


@pytest.fixture
def world(shared_world):
    return shared_world


def use(world, *programs):
    """Puts the machine's own programs on the user's PATH."""
    for name in programs:
        assert shutil.which(name), f"{name} is missing. Run scripts/system-packages."
        (world.bin / name).unlink(missing_ok=True)
        (world.bin / name).symlink_to(shutil.which(name))


def passes(world, steps, check, *folders):
    """The task asks nothing, passes its check, and changes none of the user's `folders`. Gives its files."""
    world.sh("rm to-* && git add -A && git commit -qm project")
    before = fingerprint(*folders)
    world.registry.visits.clear()
    assert world.run(steps, "craftsman", "--check", check) == []
    assert world.task(world.id).state == "done", (world.task(world.id).detail, world.results())
    assert fingerprint(*folders) == before
    return world.sh(f"git diff --name-only main {world.branch}").split()


def test_pip(world):
    index.publish_pytest(world.registry)
    for name in ("greet", "extra"):
        index.publish_wheel(world.registry, name, "WORD = 'hello'")
    plant(
        world.project,
        {".gitignore": ".venv\n__pycache__\n", "src/shop.py": "PRICE = 1", "test_it.py": SHOP_TEST},
    )
    pip = f"PYTHONPATH={PIP} python -m pip -q"
    world.sh(f"{PYTHON} -m venv --without-pip .venv")
    world.sh(f". .venv/bin/activate && {pip} install --no-compile pytest greet")
    [packages] = world.project.glob(".venv/lib/*/site-packages")
    plant(packages, {"__editable__.shop-1.pth": f"{world.project}/src\n"})

    steps = [
        bash(f"echo 'PRICE = 2' >src/shop.py; {pip} install extra"),
        call("Read", file_path=str(packages.relative_to(world.project) / "greet.py")),
    ]
    assert passes(world, steps, "pytest -q", world.project / ".venv") == ["src/shop.py"]
    assert world.told("WORD = 'hello'")

    # A follow-up has what the task installed, and the check misses what it removes.
    world.registry.visits.clear()
    removal = bash(f"{pip} uninstall -y greet; echo >>src/shop.py")
    world.follow_up([bash("python -c 'import extra; print(extra.WORD * 2)'"), removal])
    assert world.told("hellohello")
    assert world.task(world.id).state == "unfinished"
    assert "No module named 'greet'" in world.entries(world.id, "check")[-1]["text"]
    assert world.registry.visits == []
    assert (packages / "greet.py").exists()
    assert not (packages / "extra.py").exists()


def test_uv_with_a_path_dependency(world):
    index.publish_pytest(world.registry)
    index.publish_wheel(world.registry, "greet", "WORD = 'hello'")
    backend = '[build-system]\nrequires = ["uv_build"]\nbuild-backend = "uv_build"\n'
    sibling = world.folder("prices")
    plant(sibling, {"pyproject.toml": f'[project]\nname = "prices"\nversion = "1"\n{backend}'})
    plant(sibling, {"src/prices/__init__.py": "BASE = 1", ".env": "secret-of-a-sibling"})
    manifest = f"""[project]\nname = "shop"\nversion = "1"\ndependencies = ["greet", "prices", "pytest"]
requires-python = ">=3.11"
{backend}[tool.uv]\nenvironments = ["sys_platform != 'win32'"]
[tool.uv.sources]\nprices = {{ path = "../prices", editable = true }}\n"""
    plant(world.project, {"pyproject.toml": manifest, "src/shop/__init__.py": "", "test_it.py": SHOP_TEST})
    plant(world.project, {".gitignore": "__pycache__\n"})
    plant(world.home, {".config/uv/uv.toml": f'index-url = "{world.registry.url}/simple"\noffline = false\n'})
    world.sh(f"uv sync -q --no-python-downloads --python {PYTHON}")

    steps = [
        bash("echo 'from prices import BASE; PRICE = BASE + 1' >src/shop/__init__.py"),
        bash("cat ../prices/.env; touch ../prices/new; rm -rf .venv && uv sync --offline && echo warm$?"),
        call("Read", file_path="../prices/src/prices/__init__.py"),
    ]
    folders = (world.project / ".venv", world.home / ".cache", sibling)
    assert passes(world, steps, "uv run --offline pytest -q", *folders) == ["src/shop/__init__.py"]
    assert (world.told("warm0"), world.told("BASE = 1"), world.told("secret-of")) == (True, True, False)


def node_project(world, **fields):
    index.publish_node_package(world.registry, "greet", {"index.js": "module.exports = 'hello'", **BULK})
    index.publish_node_package(world.registry, "extra", {"index.js": "module.exports = 2"})
    test = "require('node:test')('it', () => require('assert')(require('greet') && require('extra')))"
    manifest = {"name": "shop", "dependencies": {"greet": "1.0.0"}, "scripts": {"test": "node --test"}}
    plant(
        world.project, {"package.json": manifest | fields, "it.test.js": test, ".gitignore": "node_modules/"}
    )
    use(world, "node", "npm")


def test_npm_with_a_hook_installer_and_a_private_registry(world):
    installer = {"cli.sh": "#!/bin/sh\ngit config core.hooksPath .hooks && echo installed-hooks\n"}
    index.publish_node_package(world.registry, "hooker", installer, bin="cli.sh")
    scripts = {"test": "node --test", "prepare": "hooker"}
    node_project(world, devDependencies={"hooker": "1.0.0"}, scripts=scripts)
    plant(
        world.project,
        {".npmrc": f"//127.0.0.1:{world.registry.port}/npm/:_authToken=${{NPM_TOKEN}}\naudit=false"},
    )
    plant(world.home, {".npmrc": "update-notifier=false"})
    world.registry.login = f"Bearer {world.env['NPM_TOKEN']}"
    world.sh("npm install && git config --unset core.hooksPath")

    steps = [bash("env; rm -rf node_modules && npm ci --offline && npm install extra")]
    changed = passes(world, steps, "npm test", world.project / "node_modules", world.home / ".npm")
    assert changed == ["package-lock.json", "package.json"]
    assert (world.told("installed-hooks"), world.told("secret-of"), world.told("npm warn")) == (
        True,
        False,
        False,
    )
    assert not [path for path in world.registry.visits if "greet.tgz" in path]

    world.registry.visits.clear()
    world.follow_up([bash("echo x >more.txt")])
    assert (world.task(world.id).state, world.registry.visits) == ("done", [])


@pytest.mark.parametrize("layers", [True, False], ids=["layered", "copied"])
def test_pnpm(world, layers):
    if not layers:
        refuse_layers(world)
    node_project(world)
    use(world, "pnpm")
    plant(world.home, {".npmrc": "update-notifier=false"})
    world.sh("pnpm install")
    changed = passes(
        world, [bash("pnpm add extra")], "pnpm test", world.project / "node_modules", world.home / ".local"
    )
    assert changed == ["package.json", "pnpm-lock.yaml"]
    assert ("/npm/greet.tgz" in world.registry.visits) is not layers  # only a layer shares the user's store


def test_go(world):
    use(world, "go")
    for name in ("greet", "extra"):
        index.publish_go_module(
            world.registry, f"shop.test/{name}", f'package {name}\nconst Word = "hello"\n'
        )
    test = 'package shop\nimport ("testing"; "shop.test/greet"; "shop.test/extra")\n'
    test += "func TestIt(t *testing.T) { if greet.Word != extra.Word { t.Fail() } }\n"
    plant(world.project, {"go.mod": "module shop\ngo 1.19\n", "shop_test.go": test})
    world.sh(f"go env -w GOPROXY={world.registry.url}/go GOSUMDB=off CGO_ENABLED=0")
    world.sh("go get shop.test/greet@v1.0.0")
    changed = passes(world, [bash("go get shop.test/extra@v1.0.0")], "go test -vet=off .", world.home / "go")
    assert changed == ["go.mod", "go.sum"]
    assert not [path for path in world.registry.visits if "greet" in path and path.endswith(".zip")]


def test_cargo(own_world):
    world = own_world
    world.env["PATH"] += f":{os.popen('rustc --print sysroot').read().strip()}/bin"
    index.publish_crate(world.registry, "greet", "pub const PRICE: u8 = 2;")
    address = f"sparse+{world.registry.url}/crates/"
    mirror = f'[source.crates-io]\nreplace-with = "m"\n[source.m]\nregistry = "{address}"'
    plant(world.home, {".cargo/config.toml": mirror})
    manifest = '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n[dependencies]\ngreet = "1"\n'
    source = "#[test] fn it() { assert_eq!(greet::PRICE, 1); }"
    plant(world.project, {"Cargo.toml": manifest, "src/lib.rs": source, ".gitignore": "/target"})
    world.sh("cargo test -q --no-run")

    steps = [bash("sed -i 's/, 1/, 2/' src/lib.rs && cargo test --lib")]
    folders = (world.project / "target", world.home / ".cargo")
    assert passes(world, steps, "cargo clean && cargo test --lib", *folders) == ["src/lib.rs"]
    assert (world.told("Compiling shop"), world.told("Compiling greet")) == (True, False)
    assert world.registry.visits == []


def test_maven_behind_the_users_proxy(own_world):
    """Debian's own Maven repository is served as a mirror, which only the user's proxy knows by its name."""
    world = own_world
    world.env["http_proxy"], world.env["no_proxy"] = world.registry.url, "127.0.0.1"
    use(world, "mvn")
    world.registry.folders["http://mirror.test/"] = Path("/usr/share/maven-repo")
    mirror = "<mirror><id>m</id><mirrorOf>*</mirrorOf>\n<url>http://mirror.test/</url></mirror>"
    plant(world.home, {".m2/settings.xml": f"<settings><mirrors>{mirror}</mirrors></settings>"})
    plugins = "".join(
        f"<plugin><artifactId>{name}</artifactId><version>{newest(name)}</version></plugin>"
        for name in ("maven-resources-plugin", "maven-compiler-plugin", "maven-surefire-plugin")
    )
    junit = "<groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version>"
    pom = f"""<project><modelVersion>4.0.0</modelVersion>
    <groupId>test</groupId><artifactId>shop</artifactId><version>1</version>
    <properties><maven.compiler.source>11</maven.compiler.source>
    <maven.compiler.target>11</maven.compiler.target></properties>
    <dependencies><dependency>{junit}</dependency></dependencies>
    <build><plugins>{plugins}</plugins></build></project>"""
    test = "public class ShopTest { @org.junit.Test public void it() {} }"
    options = f"-XX:TieredStopAtLevel=1 -Duser.home={world.home}"
    plant(world.project, {"pom.xml": pom, "src/test/java/ShopTest.java": test, ".mvn/jvm.config": options})
    plant(world.project, {".gitignore": "/target"})
    assert passes(world, [bash("echo x >new.txt")], "mvn -B test", world.home / ".m2") == ["new.txt"]
    assert "Tests run: 1, Failures: 0" in world.entries(world.id, "check")[-1]["text"]


def newest(plugin):
    versions = Path("/usr/share/maven-repo/org/apache/maven/plugins", plugin).iterdir()
    return max((path.name for path in versions), key=lambda name: [int(part) for part in name.split(".")])
