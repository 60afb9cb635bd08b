"""The default algorithm: exact labels, and a loss below Lloyd's."""

import csv

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from nucleate import KMeans
from oracle import assert_self_consistent, fitted_bytes


def blobs(rng, sizes, d, spread):
    centers = rng.uniform(-10, 10, (len(sizes), d))
    return np.repeat(centers, sizes, axis=0) + spread * rng.normal(size=(sum(sizes), d)), centers


def finds_each(model, centers):
    distances = cdist(model.cluster_centers_, centers)
    return len(set(distances.argmin(axis=0))) == len(centers) == len(set(distances.argmin(axis=1)))


@pytest.mark.parametrize("effort", ["low", "medium", "high"])
@pytest.mark.parametrize(("n", "d", "k"), [(6000, 3, 40), (5000, 70, 60), (300, 20, 8)])
@pytest.mark.parametrize("weighted", [False, True])
def test_labels_and_loss_are_exact(rng, effort, n, d, k, weighted):
    X = rng.random((n, d), dtype="f4")
    weights = rng.integers(0, 4, n).astype(float) if weighted else None
    model = KMeans(k, effort=effort, random_state=0).fit(X, sample_weight=weights)
    assert_self_consistent(model, X, weights)


@pytest.mark.parametrize(("n", "d", "k"), [(4000, 2, 200), (6000, 100, 100), (20000, 16, 700)])
def test_more_effort_gives_a_lower_loss_than_lloyd(rng, n, d, k):
    X = rng.normal(size=(n + 200, d))
    lloyd = KMeans(k, algorithm="lloyd", random_state=0).fit(X).inertia_
    low, medium, high = (
        KMeans(k, effort=effort, random_state=0).fit(X).inertia_
        for effort in ("low", "medium", "high")
    )
    assert high < medium < min(low, lloyd)


@pytest.mark.parametrize("d", [2, 40])
@pytest.mark.parametrize("spread", [1e-2, 1e-5, 1e-11])
def test_finds_tight_clusters_of_very_different_sizes(rng, d, spread):
    X, centers = blobs(rng, [20000, 3000, *[200] * 8, 5, 2, 1], d, spread / 10)
    model = KMeans(len(centers), random_state=0).fit(X)
    assert finds_each(model, centers)


def test_divides_clusters_that_codes_cannot_see_into(rng):
    X, _ = blobs(rng, [2000] * 3, 30, 1e-4)
    lloyd = KMeans(60, algorithm="lloyd", random_state=0).fit(X)
    assert KMeans(60, random_state=0).fit(X).inertia_ < lloyd.inertia_


@pytest.mark.parametrize("d", [3, 50])
def test_no_tolerance_ends_at_the_means(rng, d):
    X = rng.random((8000, d))
    model = KMeans(30, tol=0, random_state=0).fit(X)
    means = [X[model.labels_ == c].mean(axis=0) for c in range(30)]
    assert model.stop_reason_ == "converged"
    np.testing.assert_allclose(model.cluster_centers_, means, rtol=1e-12)


@pytest.mark.parametrize("max_iter", [1, 2, 5])
def test_says_when_it_ran_out_of_passes(rng, max_iter):
    model = KMeans(30, max_iter=max_iter, random_state=0).fit(rng.random((9000, 50)))
    assert model.n_iter_ <= max_iter
    assert model.stop_reason_ == "max_iter"


def test_a_budget_too_small_for_the_codes_changes_nothing(rng):
    X = rng.random((6000, 400), dtype="f4")
    free, limited = (KMeans(20, max_memory=m, random_state=0).fit(X) for m in (None, 2.2e6))
    assert fitted_bytes(limited) == fitted_bytes(free)


@pytest.mark.parametrize("effort", ["low", "medium"])
def test_names_a_bad_value_that_no_sample_holds(rng, effort):
    X = rng.random((30000, 20))
    X[12345, 7] = np.nan
    with pytest.raises(ValueError, match="12345"):
        KMeans(3, effort=effort).fit(X)


@pytest.mark.parametrize("name", ["s1", "s4", "a2", "unbalance"])
def test_finds_the_true_clusters(public_data, name):
    X, centers = (np.loadtxt(public_data / f"sipu/{name}{end}.txt") for end in ("", "-gt"))
    fits = (KMeans(len(centers), random_state=seed).fit(X) for seed in range(10))
    assert all(finds_each(model, centers) for model in fits)


def test_high_effort_reaches_proven_optima(public_data):
    for row in csv.DictReader((public_data / "mssc/best_known.csv").read_text().splitlines()):
        if row["status"] == "optimal" and int(row["k"]) in (9, 20):
            X = np.loadtxt(public_data / f"mssc/{row['dataset']}.txt", skiprows=1)
            model = KMeans(int(row["k"]), effort="high", random_state=0).fit(X)
            assert model.inertia_ == pytest.approx(float(row["objective"]), rel=1e-4), row


def test_outliers_that_a_sample_would_miss_get_their_centres(rng):
    X = rng.standard_cauchy((100_000, 5))
    search, lloyd = (
        np.median([KMeans(5, algorithm=a, random_state=s).fit(X).inertia_ for s in range(9)])
        for a in ("auto", "lloyd")
    )
    assert search < 1.001 * lloyd


def test_groups_pair_off_when_there_are_too_few_centres(rng):
    X = rng.normal(size=(9000, 200)) + 8 * rng.normal(size=(90, 200))[np.arange(9000) % 90]
    search, lloyd = (KMeans(70, algorithm=a, random_state=0).fit(X) for a in ("auto", "lloyd"))
    assert search.inertia_ < 1.02 * lloyd.inertia_


@pytest.mark.parametrize("rows_each", [2, 5, 12, 20, 40])
@pytest.mark.parametrize("decades", [1, 3.9])
def test_uneven_weights_end_no_worse_than_by_lloyd(rng, rows_each, decades):
    X, weights = rng.random((1000, 100), dtype="f4"), 10 ** rng.uniform(0, decades, 1000)
    default, lloyd = (
        KMeans(1000 // rows_each, algorithm=name, random_state=0).fit(X, sample_weight=weights)
        for name in ("auto", "lloyd")
    )
    assert default.inertia_ < 1.01 * lloyd.inertia_
