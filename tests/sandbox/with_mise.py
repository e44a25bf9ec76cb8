"""The real mise in a task. `scripts/test` leaves this out, as Debian has no package of it.

With mise on the PATH: .venv/bin/pytest tests/sandbox/with_mise.py
"""

import pytest

from tests.sandbox.test_projects import passes, use
from tests.sandbox.world import plant, refuse_layers
from tests.support.world import bash

PROJECT = """
[tools]
node = "1.0.0"
[env]
PRICE = "2"
[tasks]
test = 'test "$(node) $PRICE" = "$(cat expected)"'
"""


@pytest.mark.parametrize("layers", [True, False], ids=["layered", "copied"])
def test_a_task_has_the_tools_and_the_trust_of_the_checkout(own_world, layers):
    world = own_world
    if not layers:
        refuse_layers(world)
    use(world, "mise")
    world.env["MISE_OFFLINE"] = "1"
    node = world.home / ".local/share/mise/installs/node/1.0.0/bin/node"
    plant(node.parent, {"node": "#!/bin/sh\necho hello\n"})
    node.chmod(0o755)
    plant(world.project, {"mise.toml": PROJECT, "expected": "hello 2"})
    world.sh("mise trust && mise run test")

    steps = [bash("mise set PRICE=3 && mise exec -- sh -c 'echo $(node) $PRICE' >expected")]
    assert passes(world, steps, "mise run test", world.home / ".local") == ["expected", "mise.toml"]
    assert (world.file("expected"), world.told("WARN")) == ("hello 3\n", False)
