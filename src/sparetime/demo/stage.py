"""A throw-away machine for the demo: its own home, queue and project, and the scripted model."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

from sparetime.core import Queue
from sparetime.demo.scripted_model import ScriptedModel

KEPT = ("PATH", "LANG", "LC_ALL", "TERM", "NO_COLOR", "TZ")
CONFIG = "slots = 3\nnotify_desktop = false\nkeep_awake = false\n"


@contextmanager
def staged(seed: Callable[[Queue, Path], None]) -> Iterator[Queue]:
    """Replaces this process's environment meanwhile, so that nothing can reach the user's login or data."""
    theirs, model = dict(os.environ), ScriptedModel().start()
    with tempfile.TemporaryDirectory(prefix="sparetime-demo-", ignore_cleanup_errors=True) as temporary:
        root = Path(temporary).resolve()
        for name in ("home", "queue", "bin"):
            (root / name).mkdir()
        (root / "queue/config.toml").write_text(CONFIG)
        # The `python3` of a version manager, such as pyenv, would look for itself in the user's real home.
        (root / "bin/python3").symlink_to(Path(sys.executable).resolve())
        os.environ.clear()
        os.environ.update({name: theirs[name] for name in KEPT if name in theirs}, **model.claude_env())
        os.environ.update(HOME=str(root / "home"), SPARETIME_HOME=str(root / "queue"), SPARETIME_HOST="demo")
        os.environ["PATH"] = os.pathsep.join([str(root / "bin"), *os.get_exec_path()])
        try:
            queue = Queue()
            seed(queue, root / "shop")
            queue.store.memos.set("digest", queue.now())  # the sample history is not news
            with chdir(root):
                yield queue
        finally:
            model.stop()
            os.environ.clear()
            os.environ.update(theirs)
