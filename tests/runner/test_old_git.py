def test_a_runner_names_an_old_git_as_it_starts(world):
    assert "Warning" not in world.cli("run", "--once").stderr
    world.program("git", "echo git version 2.34.1")
    said = "This machine has git 2.34.1, and tasks with their own branch need 2.38 or later."
    assert said in world.cli("run", "--once").stderr
    assert said in world.cli("doctor", code=1).stdout
