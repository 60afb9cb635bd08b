import pickle

import numpy as np
import pytest
import sklearn.cluster
from sklearn.utils.estimator_checks import parametrize_with_checks

from nucleate import MiniBatchKMeans
from oracle import assert_self_consistent, fitted_bytes


@parametrize_with_checks(
    [MiniBatchKMeans(3)],
    expected_failed_checks=lambda _: {
        f"check_sample_weight_equivalence_on_{kind}_data": "draws differ, as in scikit-learn"
        for kind in ("dense", "sparse")
    },
)
def test_is_a_scikit_learn_estimator(estimator, check):
    check(estimator)


@pytest.mark.parametrize("d", [2, 30])
def test_labels_are_exact_and_the_loss_is_no_worse_than_scikit_learns(rng, d):
    X = rng.normal(size=(8000, d)) + 3 * rng.normal(size=(40, d))[rng.integers(40, size=8000)]
    model = MiniBatchKMeans(40, random_state=0).fit(X)
    assert_self_consistent(model, X)
    assert model.inertia_ < sklearn.cluster.MiniBatchKMeans(40, random_state=0).fit(X).inertia_
    assert fitted_bytes(MiniBatchKMeans(40, n_threads=3, random_state=0).fit(X)) == fitted_bytes(
        model
    )


def test_each_centre_is_the_running_mean_of_its_rows(rng):
    X, weights = rng.random((300, 2)) + 10 * (np.arange(300) % 3)[:, None], rng.random(300)
    model = MiniBatchKMeans(3, init=X[:3], reassignment_ratio=0)
    for rows in np.array_split(np.arange(300), [3, 4, 100]):
        model.partial_fit(X[rows], sample_weight=weights[rows])
        model = pickle.loads(pickle.dumps(model))
    means = [np.average(X[c::3], axis=0, weights=weights[c::3]) for c in range(3)]
    np.testing.assert_allclose(model.cluster_centers_, means)
    assert model.n_steps_ == 4
    assert_self_consistent(model, X[100:], weights[100:])


def test_an_unused_centre_moves_to_the_rows(rng):
    X = rng.random((500, 2))
    kept, moved = (
        MiniBatchKMeans(2, init=[[0, 0], [99, 99]], reassignment_ratio=ratio).partial_fit(X)
        for ratio in (0, 0.01)
    )
    assert (kept.cluster_centers_.max(), moved.cluster_centers_.max() < 1) == (99, True)


def test_stop_rules(rng):
    X = rng.random((1000, 3))
    limits = {"batch_size": 100, "max_iter": 7, "max_no_improvement": None}
    full = MiniBatchKMeans(5, **limits).fit(X)
    assert (full.n_steps_, full.n_iter_, full.stop_reason_) == (70, 7, "max_iter")
    early = MiniBatchKMeans(5, tol=0.1, compute_labels=False, **limits).fit(X)
    assert (early.n_steps_ < 70, early.stop_reason_, hasattr(early, "labels_")) == (
        True,
        "tol",
        False,
    )


def test_a_bad_batch_leaves_the_model_as_it_was(rng):
    model = MiniBatchKMeans(4).partial_fit(rng.random((50, 3), dtype="f4"))
    before = fitted_bytes(model)
    for batch in ([[1, 2]], [[1, 2, np.nan]], [[1, 2, 1e100]]):
        with pytest.raises(ValueError, match=r"features|row 0"):
            model.partial_fit(batch)
    assert (fitted_bytes(model), model.n_steps_) == (before, 1)
    assert model.partial_fit(np.ones((1, 3))).cluster_centers_.dtype == "f4"
