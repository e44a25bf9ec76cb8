from tests.long.soak import soak


def test_a_night_of_crashes_loses_nothing(world):
    logs = soak(world, tasks=8, kills=3, seed=1)["steps in the results"]
    assert sum(logs.values()) == 8
