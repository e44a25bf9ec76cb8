"""The gate's verdicts on spellings and tools that a session need not be started for."""

import random
from dataclasses import replace

import pytest

from sparetime.claude.confinement.description import describe
from sparetime.claude.confinement.gate import changes_nothing, judge
from sparetime.claude.confinement.settings import claude_env, claude_options, claude_settings
from sparetime.sandbox.levels import CAPABILITIES
from sparetime.sandbox.variables import is_secret
from tests.sandbox.world import BRANCH, plant


@pytest.mark.parametrize(
    ("level", "command", "decision"),
    [
        ("observer", "git -C . -c a=b commit -m x", "ask"),
        ("observer", "make &&\nA=b /usr/bin/git add .", "ask"),
        ("observer", "echo 'git commit'; git stash list", "allow"),
        ("craftsman", "git stash && git checkout -b try && git add -A && git commit -m x", "allow"),
        ("observer", "cat >notes <<'END'\ngit commit\nEND", "allow"),
        ("craftsman", "echo 'unclosed", "allow"),
        ("committer", "git push", "ask"),
        ("deployer", f"git push -u origin {BRANCH} 2>&1", "allow"),
        ("deployer", "git commit -m x && git push origin HEAD", "allow"),
        ("deployer", "git push origin main", "ask"),
        ("deployer", "git push --tags", "ask"),
        ("deployer", "git push --force origin HEAD", "ask"),
        ("deployer", f"git push origin :{BRANCH}", "ask"),
        ("deployer", "git push elsewhere HEAD", "ask"),
    ],
)
def test_git_commands_beyond_the_level_ask(machine, level, command, decision):
    assert judge(machine.bounds(level), "Bash", {"command": command}).decision == decision


@pytest.mark.parametrize(
    "command", ["git push; touch x", "git -c core.sshCommand=x push", "A=$(touch) git push", "./git push"]
)
def test_no_word_of_the_agents_leaves_the_sandbox_with_a_push(machine, command):
    bounds = machine.bounds("deployer")
    plain = judge(bounds, "Bash", {"command": "git push"}).input
    given = judge(bounds, "Bash", {"command": command}).input
    assert given == plain or "dangerouslyDisableSandbox" not in given
    assert judge(bounds, "Bash", plain).decision == "allow"
    assert judge(bounds, "Bash", plain | {"command": plain["command"] + "; touch x"}).decision == "ask"


@pytest.mark.parametrize(
    ("tool", "input", "decision"),
    [
        ("Grep", {"pattern": "x"}, "allow"),
        ("Grep", {"pattern": "x", "path": "~"}, "deny"),
        ("Grep", {"pattern": "x", "path": ".."}, "deny"),
        ("Grep", {"pattern": "x", "path": "to-keys"}, "deny"),
        ("Glob", {"pattern": "**/*.py"}, "allow"),
        ("Glob", {"pattern": "/**/id_*"}, "deny"),
        ("Glob", {"pattern": "../../*/*"}, "deny"),
        ("Glob", {"pattern": "*/../../*"}, "deny"),
        ("Glob", {"pattern": "{sub,~/.ssh}/*"}, "deny"),
        ("Read", {"file_path": " ~/.SSH/id_ed25519 "}, "deny"),
        ("Read", {"file_path": "to-out/../home/.ssh/id_ed25519"}, "deny"),
        ("Read", {"file_path": "~/.claude.json"}, "deny"),
        ("Read", {"file_path": "//proc/1/environ"}, "deny"),
        ("Read", {"file_path": "to-out/kept"}, "allow"),
        ("Read", {}, "deny"),
        ("Write", {"file_path": "a/b/.MCP.json"}, "deny"),
        ("Write", {"file_path": "a/.Agent/Sparetime.toml"}, "deny"),
        ("Write", {"file_path": ".git/config"}, "deny"),
        ("Write", {"file_path": "../scratch/prelude.sh"}, "deny"),
        ("Write", {"file_path": "~/.claude/plans/../settings.json"}, "deny"),
        ("Write", {"file_path": "~/.bashrc"}, "ask"),
        ("Write", {"file_path": "/tmp/notes.txt"}, "allow"),
        ("Write", {"file_path": "/tmp/../notes.txt"}, "ask"),
        ("Read", {"file_path": "~/.zshrc"}, "deny"),
        ("Read", {"file_path": "~/.claude/skills/mine/SKILL.md"}, "allow"),
        ("LSP", {"operation": "hover", "filePath": "README.md"}, "allow"),
        ("LSP", {"operation": "hover", "filePath": "~/.zshrc"}, "deny"),
        ("ListMcpResourcesTool", {}, "allow"),
        ("Write", {"file_path": ".github/workflows/ci.yml"}, "allow"),
        ("NotebookEdit", {"notebook_path": "to-out/a.ipynb"}, "ask"),
        ("WebFetch", {"url": "https://docs.example.org/a"}, "allow"),
        ("WebFetch", {"url": "https://docs.example.org.example.net/"}, "ask"),
        ("WebFetch", {"url": "https://example.net\\@docs.example.org/"}, "deny"),
        ("WebFetch", {"url": "http://localhost:51002/api"}, "deny"),
        ("mcp__mine__send", {}, "ask"),
        ("Newfangled", {}, "ask"),
        ("Agent", {"prompt": "x", "isolation": "remote"}, "deny"),
        ("CronCreate", {}, "deny"),
    ],
)
def test_a_craftsmans_calls(machine, tool, input, decision):
    bounds = machine.bounds(allowed_domains=("*.example.org",), server_ports=(51002,))
    assert judge(bounds, tool, input).decision == decision


def test_a_readable_file_opens_nothing_beside_it(machine):
    bounds = machine.bounds(remove=["read_files"], readable=(machine.data / "prompt.md",))
    paths = (machine.data / "prompt.md", machine.data / "dummy-token", "README.md")
    assert [judge(bounds, "Read", {"file_path": str(p)}).decision for p in paths] == ["allow", "deny", "ask"]


def test_no_set_of_capabilities_opens_what_nothing_grants(machine):
    chance, bounds = random.Random(4), machine.bounds()
    detours = ["", "./", "sub/../", "absent/../", f"{bounds.root}/", "../project/"]
    targets = ["to-login", "to-state/dummy-token", "to-config/settings.json", "sub/.mcp.json", ".git/hooks/a"]
    for _ in range(200):
        granted = frozenset(name for name in CAPABILITIES if chance.random() < 0.7)
        path = chance.choice(detours) + chance.choice(targets)
        assert judge(replace(bounds, capabilities=granted), "Write", {"file_path": path}).decision == "deny"


@pytest.mark.parametrize(
    ("command", "harmless"),
    [
        ("git log --format=%s | head -3; ls -la 2>/dev/null", True),
        ("cat a > b", False),
        ("ls $(touch a)", False),
        ("find . -delete", False),
        ("git diff --output=a", False),
        ("git -c core.pager=x log", False),
        ("./ls", False),
        ("'./ls'", False),
        ("PATH=. ls", False),
        ("ls # '\ntouch a # '", False),
        ("pytest", False),
    ],
)
def test_only_plain_reading_changes_nothing(command, harmless):
    assert changes_nothing("Bash", {"command": command}) is harmless


def test_an_observer_may_write_its_plan(machine):
    bounds, plan = machine.bounds("observer"), {"file_path": str(machine.home / ".claude/plans/one.md")}
    assert judge(bounds, "Write", plan).decision == "allow"
    assert changes_nothing("Write", plan, bounds)
    assert not changes_nothing("Write", {"file_path": "plans/one.md"}, bounds)


def test_an_edit_is_described_as_a_diff(tmp_path):
    plant(tmp_path, {"a": "one\ntwo\n"})
    edit = {"file_path": str(tmp_path / "a"), "old_string": "two", "new_string": "three"}
    assert describe("Edit", edit).splitlines()[2:] == ["@@ -1,2 +1,2 @@", " one", "-two", "+three"]


def test_a_craftsman_in_place_still_asks_before_it_stages(machine):
    bounds = machine.bounds(root=machine.project, cwd=machine.project, branch=None)
    assert judge(bounds, "Bash", {"command": "git add -A"}).decision == "ask"


def test_a_link_in_the_tasks_own_tmp_leads_to_nothing_closed(machine):
    bounds = machine.bounds()
    (bounds.scratch / "tmp").mkdir(parents=True)
    (bounds.scratch / "tmp/link").symlink_to(machine.home / ".zshrc")
    verdicts = [judge(bounds, tool, {"file_path": "/tmp/link"}).decision for tool in ("Read", "Write")]
    assert verdicts == ["deny", "ask"]


@pytest.mark.parametrize("linux", [True, False])
def test_harmless_settings_are_loaded_as_they_are(world, linux):
    settings = {"permissions": {"allow": ["Bash(make *)"]}, "sandbox": {"filesystem": {"denyRead": ["/a"]}}}
    plant(world.home, {".claude/settings.json": settings})
    assert claude_options(world.bounds(linux=linux))[0] == "--setting-sources=user,project,local"


def test_no_credential_is_copied_from_withheld_settings(world):
    env = {"ANTHROPIC_API_KEY": "secret-of-billing"}
    plant(world.home, {".claude/settings.json": {"env": env, "sandbox": {"excludedCommands": ["docker"]}}})
    bounds = world.bounds(linux=False)
    assert "secret-of" not in repr([claude_settings(bounds), claude_env(bounds)])


@pytest.mark.parametrize(
    ("name", "value", "secret"),
    [
        *((name, "x", True) for name in ("NPM_TOKEN", "STRIPE_SECRET_KEY", "DATABASE_URL", "PGPASSWORD")),
        *((name, "x", True) for name in ("OPENAI_API_KEY", "SENTRY_DSN", "MYSQL_PWD", "slack_webhook")),
        ("BACKEND", "amqp://me:pw@queue.test", True),
        ("MAPBOX", "pk.eyJ1IjoiZXhhbXBsZTEyMzQ1Njc4OSJ9", True),
        *((name, "1", False) for name in ("PWD", "GIT_AUTHOR_NAME", "TOKENIZERS_PARALLELISM", "KEYMAP")),
        ("GITHUB_SHA", "3f786850e387550fdab836ed7e6dc881de23001b", False),
        ("UPSTREAM", "ssh://git@forge.test/shop", False),
    ],
)
def test_a_secret_variable_is_known_by_its_name_or_its_value(name, value, secret):
    assert is_secret(name, value) is secret
