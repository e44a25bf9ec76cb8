from tests.soak import soak


def test_a_night_of_crashes_loses_nothing(world):
    logs = soak(world, tasks=12, kills=4, seed=1)["steps in the results"]
    assert sum(logs.values()) == 12
