"""Iterations, stop rules, empty clusters, weights and seeding."""

import numpy as np
import pytest
import sklearn.cluster
from sklearn.exceptions import ConvergenceWarning

from nucleate import KMeans, instruction_sets
from oracle import assert_self_consistent, col, fitted_bytes

INITS = ["k-means++", "random"]


@pytest.mark.parametrize("tol", [0, 1e-4, 1e-2, 0.3])
@pytest.mark.parametrize("far_center", [False, True])
def test_follows_scikit_learn_step_for_step(rng, tol, far_center):
    X = rng.normal(size=(3000, 7)) * np.arange(1, 8)
    start = X[:20].copy()
    start[3] += 1000 * far_center
    ours = KMeans(20, init=start, tol=tol).fit(X)
    theirs = sklearn.cluster.KMeans(20, init=start, tol=tol).fit(X)
    assert ours.n_iter_ == theirs.n_iter_
    np.testing.assert_array_equal(ours.labels_, theirs.labels_)
    np.testing.assert_allclose(ours.cluster_centers_, theirs.cluster_centers_, atol=1e-12)
    if tol in (0, 0.3):
        assert ours.stop_reason_ == ("tol" if tol else "converged")


@pytest.mark.parametrize(
    ("max_iter", "reason"), [(1, "max_iter"), (2, "max_iter"), (300, "converged")]
)
def test_result_is_consistent_after_an_early_stop(rng, max_iter, reason):
    X = rng.integers(0, 4, (500, 3)).astype("f4")
    model = KMeans(9, init=X[:9], max_iter=max_iter, tol=0).fit(X)
    assert model.stop_reason_ == reason
    assert_self_consistent(model, X)
    if reason == "converged":
        means = [X[model.labels_ == c].mean(axis=0, dtype=float) for c in range(9)]
        np.testing.assert_array_equal(model.cluster_centers_, np.float32(means))


def test_a_seed_gives_the_same_bytes_on_any_threads_and_instructions(rng):
    X = rng.integers(0, 9, (50000, 6)).astype("f4") / 7
    settings = [{"n_threads": count} for count in (1, 2, 3, 8)]
    settings += [{"device": f"cpu:{name}"} for name in instruction_sets()]
    fits = [KMeans(40, n_init=2, max_iter=15, random_state=1, **s).fit(X) for s in settings]
    assert len({fitted_bytes(model) for model in fits}) == 1


@pytest.mark.parametrize("init", INITS)
@pytest.mark.parametrize("weighted", [False, True])
def test_fewer_distinct_rows_than_clusters(rng, init, weighted):
    X = np.tile(np.eye(3) / 10 + 1 / 3, (40, 1))
    for seed in range(10):
        model = KMeans(7, init=init, n_init=1, tol=0, random_state=seed)
        with pytest.warns(ConvergenceWarning, match=r"distinct clusters \(3\)") as caught:
            model.fit(X, sample_weight=rng.random(120) if weighted else None)
        assert len(caught) == 1
        assert model.stop_reason_ == "converged"
        assert model.n_iter_ <= 5
        assert model.inertia_ <= (1e-29 if weighted else 0)
        np.testing.assert_array_equal(model.labels_, np.tile(model.labels_[:3], 40))


@pytest.mark.parametrize("init", INITS)
@pytest.mark.parametrize("rule", ["relocate", "keep"])
def test_rounded_products_do_not_keep_equal_rows_moving(init, rule):
    model = KMeans(400, init=init, n_init=1, tol=0, empty_clusters=rule, random_state=0)
    with pytest.warns(ConvergenceWarning):
        model.fit(np.tile([[0.1], [0.7]], (500, 1)), sample_weight=3.0)
    assert (model.n_iter_, model.inertia_) == (1, 0)


def test_an_empty_cluster_takes_the_farthest_row():
    X = col(range(12))
    first_step = KMeans(3, init=col([0, 11, 1e6]), max_iter=1).fit(X)
    assert first_step.cluster_centers_.ravel().tolist() == [2, 8.5, 5]
    model = KMeans(3, init=col([0, 11, 1e6]), tol=0).fit(X)
    assert model.cluster_centers_.ravel().tolist() == [
        X[model.labels_ == c].mean() for c in range(3)
    ]


def test_an_empty_cluster_can_keep_its_center():
    with pytest.warns(ConvergenceWarning):
        model = KMeans(3, init=col([0, 11, 1e6]), empty_clusters="keep").fit(col(range(12)))
    assert model.cluster_centers_.ravel().tolist() == [2.5, 8.5, 1e6]


def test_whole_weights_equal_repeated_rows(rng):
    X = rng.random((400, 5), dtype="f4")
    weights = rng.integers(0, 5, len(X))
    weighted = KMeans(12, init=X[:12], tol=1e-2).fit(X, sample_weight=weights)
    repeated = KMeans(12, init=X[:12], tol=1e-2).fit(np.repeat(X, weights, axis=0))
    np.testing.assert_array_equal(weighted.cluster_centers_, repeated.cluster_centers_)
    assert weighted.n_iter_ == repeated.n_iter_
    assert_self_consistent(weighted, X, weights)


@pytest.mark.parametrize("init", INITS)
@pytest.mark.parametrize("nothing", [0, 1e-320])
def test_a_weightless_outlier_takes_no_center(init, nothing):
    for seed in range(20):
        model = KMeans(2, init=init, random_state=seed)
        model.fit(col([0, 2, 20, 22, 1e9]), sample_weight=[1, 1, 1, 1, nothing])
        assert sorted(model.cluster_centers_.ravel()) == [1, 21]
        assert model.inertia_ == 4
        assert model.cluster_centers_[model.labels_[-1]] == 21


def test_seeding_finds_a_single_odd_row():
    model = KMeans(2, random_state=0).fit(np.eye(200000, 2, dtype="f4") * np.float32([1000, 0]))
    assert np.count_nonzero(model.labels_ == model.labels_[0]) == 1
    assert model.inertia_ == 0


@pytest.mark.parametrize("init", INITS)
def test_seeds_are_distinct_rows_however_uneven_the_weights(rng, init):
    X = rng.random((60, 2))
    model = KMeans(60, init=init, n_init=1, max_iter=1, empty_clusters="keep", random_state=0)
    assert len(set(model.fit(X, sample_weight=0.1 ** np.arange(60)).labels_)) == 60


def test_seeding_puts_one_center_in_each_blob(rng):
    blob = np.arange(6000) % 200
    X = rng.normal(size=(200, 12))[blob] * 100 + rng.normal(size=(6000, 12))
    for seed in range(5):
        labels = KMeans(200, max_iter=1, random_state=seed).fit_predict(X)
        assert len(set(zip(blob, labels, strict=True))) == len(set(labels)) == 200


def test_restarts_keep_the_lowest_loss(rng):
    X = rng.random((300, 2))
    losses = [
        KMeans(20, init="random", n_init=n, random_state=0).fit(X).inertia_ for n in range(1, 11)
    ]
    assert losses == sorted(losses, reverse=True)
    assert KMeans(20, init="random", random_state=0).fit(X).inertia_ == losses[-1] < losses[0]


def test_reaches_the_papers_loss(rng):
    X = 10 * rng.random((10000, 64), dtype="f4")
    model = KMeans(600, init="random", n_init=1, tol=0, empty_clusters="keep", random_state=0)
    model.set_params(algorithm="lloyd")
    assert model.fit(X).inertia_ == pytest.approx(4.06e6, rel=0.01)


def test_reaches_the_published_optimum_of_iris(public_data):
    X = np.loadtxt(public_data / "uci" / "bezdekIris.data", delimiter=",", usecols=range(4))
    assert KMeans(3, n_init=10, random_state=0).fit(X).inertia_ == pytest.approx(78.851441)
