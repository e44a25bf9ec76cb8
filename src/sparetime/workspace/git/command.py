"""Running git on one repository."""

import io
import os
import signal
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from sparetime.errors import Unavailable
from sparetime.workspace.git.environment import git_environment

TIMEOUT_SECONDS = 900.0


class Failed(Unavailable):
    """A program ended with an error; the message has its own words."""


class _Process(subprocess.Popen[bytes]):
    def wait(self, timeout: float | None = None) -> int:
        """`communicate` calls this once the output has ended. With a limit it would poll, and lose 1 ms."""
        return super().wait()


def execute(
    command: Sequence[str],
    cwd: Path,
    env: Mapping[str, str],
    input: bytes = b"",
    ok: Sequence[int] = (0,),
    timeout: float = TIMEOUT_SECONDS,
    locks: Sequence[int] = (),
) -> subprocess.CompletedProcess[bytes]:
    name, pipe = " ".join(command[:2]), subprocess.PIPE
    try:
        # Its own session has no terminal, so ssh and gpg cannot stop to ask for anything.
        process = _Process(
            command,
            cwd=cwd,
            env=env,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            start_new_session=True,
            pass_fds=locks,
        )
    except FileNotFoundError as error:
        raise Unavailable(f"{error.filename} was not found. Install or restore it and try again.") from None
    with process:
        try:
            out, err = process.communicate(input, timeout)
        except subprocess.TimeoutExpired:
            raise Failed(f"`{name}` did not finish in {timeout:.0f} s. Try again.") from None
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGTERM)
    if process.returncode not in ok:
        raise _failure(command, err)
    return subprocess.CompletedProcess(command, process.returncode, out, err)


def _failure(command: Sequence[str], errors: bytes) -> Failed:
    words = " ".join(errors.decode(errors="replace").split())[-600:].rstrip(".")
    return Failed(f"`{' '.join(command[:2])}` failed: {words}. Put that right and try again.")


def listed(paths: Iterable[str]) -> str:
    """File names for a message: the first ten, and how many more there are."""
    names = [os.fsencode(path).decode(errors="replace") for path in sorted(set(paths))]
    return ", ".join(names[:10]) + (f" and {len(names) - 10} more" if len(names) > 10 else "")


def nul_joined(records: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{record}\0" for record in records))


@dataclass(frozen=True)
class Git:
    """The git folder is always named, so git never finds one that an agent wrote."""

    dir: Path
    work_tree: Path | None = None
    settings: Mapping[str, str] = field(default_factory=dict)
    env: Mapping[str, str] = field(default_factory=dict)
    locks: Sequence[int] = ()
    """Git holds these too. If Sparetime is killed and git goes on, a recovery then waits for it."""

    def on(self, work_tree: Path, index: Path) -> "Git":
        return replace(self, work_tree=work_tree, env={**self.env, "GIT_INDEX_FILE": str(index)})

    def run(
        self, *args: str, input: bytes = b"", ok: Sequence[int] = (0,), timeout: float = TIMEOUT_SECONDS
    ) -> subprocess.CompletedProcess[bytes]:
        return execute(
            ["git", *args], self.work_tree or self.dir, self._environment(), input, ok, timeout, self.locks
        )

    def beginning(self, *args: str, size: int) -> bytes:
        """At most `size` bytes of a command's output. Git is stopped there."""
        command, pipe = ["git", *args], subprocess.PIPE
        with subprocess.Popen(
            command, cwd=self.dir, env=self._environment(), stdout=pipe, stderr=pipe
        ) as git:
            assert git.stdout
            if len(output := git.stdout.read(size)) == size:
                git.kill()
            elif (errors := git.communicate()[1]) and git.returncode:
                raise _failure(command, errors)
        return output

    def pipe_to(self, output: int, *args: str) -> None:
        """Has git write straight to a file descriptor, however much that is."""
        done = subprocess.run(["git", *args], env=self._environment(), stdout=output, stderr=subprocess.PIPE)
        if done.returncode not in (0, -signal.SIGPIPE):
            raise _failure(done.args, done.stderr)

    def _environment(self) -> dict[str, str]:
        env = {**git_environment(self.settings), **self.env, "GIT_DIR": str(self.dir)}
        return env | ({"GIT_WORK_TREE": str(self.work_tree)} if self.work_tree else {})

    def text(self, *args: str, input: bytes = b"", ok: Sequence[int] = (0,)) -> str:
        return os.fsdecode(self.run(*args, input=input, ok=ok).stdout).rstrip("\n")

    def records(self, *args: str, input: bytes = b"", ok: Sequence[int] = (0,)) -> list[str]:
        """The output of a command that was given -z."""
        return os.fsdecode(self.run(*args, input=input, ok=ok).stdout).split("\0")[:-1]

    def resolve(self, *names: str) -> list[str | None]:
        """The commit that each name stands for, in one process."""
        request = os.fsencode("".join(f"{name}^{{commit}}\n" for name in names))
        lines = self.text("cat-file", "--batch-check=%(objectname)", input=request).split("\n")
        return [None if " " in line else line for line in lines]

    def blobs(self, names: Iterable[str]) -> list[bytes]:
        """The content of each file, named as `commit:path`, in one process. A missing one is empty."""
        request = os.fsencode("".join(f"{name}\n" for name in names))
        output = io.BytesIO(self.run("cat-file", "--batch=%(objecttype) %(objectsize)", input=request).stdout)
        contents = []
        for header in output:
            kind, _, size = header.strip().rpartition(b" ")
            content = output.read(int(size) + 1)[:-1] if size.isdigit() else b""
            contents.append(content if kind == b"blob" else b"")
        return contents

    def contains(self, commit: str, ancestor: str) -> bool:
        if commit == ancestor:
            return True
        return self.run("merge-base", "--is-ancestor", ancestor, commit, ok=(0, 1)).returncode == 0

    def set_entries(self, entries: Mapping[str, str]) -> None:
        """Write `path: "mode object"` into the index. Mode 0 removes a path, and goes first."""
        ordered = sorted(entries.items(), key=lambda entry: not entry[1].startswith("0"))
        if ordered:
            lines = nul_joined(f"{entry}\t{path}" for path, entry in ordered)
            self.run("update-index", "-z", "--index-info", input=lines)

    def drop_entries(self, paths: Sequence[str]) -> None:
        if paths:
            self.run("update-index", "--force-remove", "-z", "--stdin", input=nul_joined(paths))
