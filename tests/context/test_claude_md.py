import pytest

from sparetime.context.claude_md import BEGIN, END, write_block
from sparetime.errors import Invalid


def test_a_new_file_holds_only_the_block(shop):
    assert write_block(shop, "one\n").read_text() == f"{BEGIN}\none\n{END}\n"


@pytest.mark.parametrize("before", [b"", b"\xef\xbb\xbf", b"mine", b"\xef\xbb\xbfa\r\nb\r\n", b"caf\xe9\n"])
def test_every_byte_around_the_block_and_the_mode_are_kept(shop, before):
    path = shop / "CLAUDE.md"
    path.write_bytes(before)
    path.chmod(0o640)
    first = write_block(shop, "one\ntwo").read_bytes()
    assert first.startswith(before)
    assert first.count(b"\r\n") == (first.count(b"\n") if b"\r" in before else 0)
    path.write_bytes(first + b"after \r\n\n")
    assert write_block(shop, "1\ntwo").read_bytes() == first.replace(b"one", b"1") + b"after \r\n\n"
    assert path.stat().st_mode & 0o777 == 0o640
    assert sorted(entry.name for entry in shop.iterdir()) == [".git", "CLAUDE.md"]


def test_a_link_to_agents_md_stays_a_link(shop):
    (shop / "AGENTS.md").write_text("mine\n")
    (shop / "CLAUDE.md").symlink_to("AGENTS.md")
    assert write_block(shop, "one").is_symlink()
    assert (shop / "AGENTS.md").read_text() == f"mine\n\n{BEGIN}\none\n{END}\n"


def test_a_link_out_of_the_project_is_refused(shop, outside):
    (shop / "CLAUDE.md").symlink_to(outside / "AGENT.md")
    with pytest.raises(Invalid, match="out of the project"):
        write_block(shop, "one")
    assert (outside / "AGENT.md").read_text() == "PRIVATE"


@pytest.mark.parametrize("markers", [[BEGIN], [END], [END, BEGIN], [BEGIN, END, BEGIN, END]])
def test_broken_markers_change_nothing(shop, markers):
    text = "\n".join(["mine", *markers, "mine too"])
    (shop / "CLAUDE.md").write_text(text)
    with pytest.raises(Invalid, match=r"broken markers.*line 2"):
        write_block(shop, "one")
    assert (shop / "CLAUDE.md").read_text() == text


def test_markers_in_prose_or_in_the_context_are_not_markers(shop):
    (shop / "CLAUDE.md").write_text(f"Do not edit below `{BEGIN}`.\n")
    write_block(shop, f"a\n{END}\nb")
    assert write_block(shop, "c").read_text() == f"Do not edit below `{BEGIN}`.\n\n{BEGIN}\nc\n{END}\n"
