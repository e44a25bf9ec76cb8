from tests.long.soak import soak


def test_a_night_and_a_morning_of_crashes_lose_nothing(world):
    found = soak(world, tasks=8, kills=3, seed=1)
    assert sum(found["steps in the results"].values()) == found["landed"] == 8
