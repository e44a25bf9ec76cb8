"""How a shell line is read before it runs."""

import pytest

from sparetime.sandbox.commands import deletes, only_reads, simple_commands


@pytest.mark.parametrize(
    ("line", "programs"),
    [
        ("cat <<'END' > notes && git add notes\nrm it's gone\nEND\nls", ["cat", "git", "ls"]),
        ("cat <<-A\n\tA\nrm x\ncat <<A\nrmdir y\nA", ["cat", "rm", "cat"]),
        ('git commit -m "$(cat <<EOF\nDon\'t rm\nEOF\n)" && git push', ["git", "git"]),
        ("echo 'a << b'\nrm x", ["echo", "rm"]),
    ],
)
def test_a_here_documents_text_is_no_command(line, programs):
    assert [words[0] for words in simple_commands(line)] == programs


def test_lines_on_which_a_backtracking_pattern_would_take_minutes():
    assert len(simple_commands("cat <<a\n" * 20_000)) == 20_000
    assert simple_commands("cat <<a" + "\n" * 200_000) == [["cat", "<<a"]]
    assert only_reads("ls" + "\n" * 200_000)
    assert not only_reads("ls;" * 50_000 + " ./ls")


def test_looking_for_rm_deletes_nothing():
    lines = ("find . -name rm", "find . -exec rm {} +", "find . -delete")
    assert [deletes(line.split()) for line in lines] == [False, True, True]
