import numpy as np

from leafboard_datasets import load


def test_it_has_the_papers_shape_and_is_called_simulated():
    by_plant, by_leaf = load("tomato-sim"), load("tomato-sim", group="leaf")
    facts = by_plant.summary()
    assert "simulated" in facts["name"]
    sizes = [facts[key] for key in ("samples", "bands", "axis_min", "axis_max", "groups")]
    assert sizes == [1625, 327, 400, 1100, 20]
    assert list(facts["classes"]) == ["day0", "day1", "day2", "day3"]
    assert set(np.unique(by_leaf.groups, return_counts=True)[1]) == {4, 5}
    assert by_leaf.summary()["groups"] == 400
    np.testing.assert_array_equal(by_plant.X, by_leaf.X)


def test_it_looks_like_a_leaf():
    leaves = load("tomato-sim")
    blue, green, red, infrared, water = np.interp(
        [450, 550, 672, 850, 970], leaves.axis, leaves.X.mean(axis=0)
    )
    assert max(blue, red) < green < water < infrared < 1
