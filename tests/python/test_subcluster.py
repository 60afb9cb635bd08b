"""Landmark subclustering, against the paper's steps in NumPy."""

import json
from itertools import permutations

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import minmax_scale

from nucleate import KMeans, SubclusterKMeans, compress
from oracle import assert_self_consistent, col, fitted_bytes

schemes = pytest.mark.parametrize("scheme", ["unequal", "equal"])


def groups_of(X, scheme, count, order):
    scaled = minmax_scale(X)
    if scheme == "equal":
        return np.array_split(np.argsort(np.linalg.norm(scaled, order, axis=1)), count)
    offsets = scaled[:, None] - np.linspace(0, 1, count)[:, None]
    nearest = np.linalg.norm(offsets, order, axis=2).argmin(axis=1)
    return [np.flatnonzero(nearest == landmark) for landmark in np.unique(nearest)]


@schemes
@pytest.mark.parametrize(("metric", "order"), [("euclidean", 2), ("manhattan", 1)])
@pytest.mark.parametrize("count", [1, 6, 41])
def test_groups_are_the_papers_and_centres_are_in_the_users_units(
    rng, scheme, metric, order, count
):
    X = rng.random((500, 3)) * [1, 1000, 0.01] + [5, -300, 0]
    groups = groups_of(X, scheme, count, order)
    with_constant = np.column_stack([X, np.full(500, 7)])
    points, weights = compress(with_constant, scheme, count, 1e6, landmark_metric=metric)
    np.testing.assert_allclose(points, [with_constant[rows].mean(axis=0) for rows in groups])
    assert weights.tolist() == [len(rows) for rows in groups]


@schemes
def test_local_centres_keep_the_weight_and_the_mean(rng, scheme):
    X, w = rng.normal(size=(3000, 2)), rng.integers(0, 4, 3000)
    X[w == 0] = 1e9
    points, weights = compress(X, scheme, 7, 5, 0, sample_weight=w)
    assert 0 <= len(points) - np.count_nonzero(w) / 5 < 7
    assert weights.sum() == w.sum()
    np.testing.assert_allclose(weights @ points, w @ X)


@schemes
@pytest.mark.parametrize(("d", "k"), [(1, 10), (2, 100), (24, 150)])
def test_defaults_come_near_plain_kmeans(rng, scheme, d, k):
    centers = rng.uniform(0, 8 * k ** (1 / d), (k, d))
    X = centers[rng.integers(k, size=12000)] + rng.normal(size=(12000, d))
    model = SubclusterKMeans(k, scheme=scheme, n_init=3, random_state=0).fit(X)
    assert model.n_subclusters_ > 1
    assert model.inertia_ < 1.05 * KMeans(k, algorithm="lloyd", random_state=0).fit(X).inertia_


def test_the_result_covers_all_rows_and_refinement_is_lloyd(rng):
    X, w = rng.random((2000, 3), dtype="f4"), rng.random(2000)
    model = SubclusterKMeans(12, random_state=0).fit(X, sample_weight=w)
    assert model.cluster_centers_.dtype == "f4"
    assert_self_consistent(model, X, w)
    refined = SubclusterKMeans(12, refine=True, random_state=0).fit(X, sample_weight=w)
    lloyd = KMeans(12, init=model.cluster_centers_).fit(X, sample_weight=w)
    assert fitted_bytes(refined) == fitted_bytes(lloyd)


def test_an_outlier_does_not_leave_one_huge_group(rng):
    X = rng.random((20000, 2))
    X[0] = 1e9
    model = SubclusterKMeans(2, random_state=0).fit(X)
    assert model.n_subclusters_ > 10
    assert sorted(np.bincount(model.labels_)) == [1, 19999]


def test_too_few_local_centres_leave_it_to_kmeans(rng):
    X = rng.random((100, 2))
    model = SubclusterKMeans(30, compression=20, random_state=3).fit(X)
    assert model.n_points_ < 30
    assert fitted_bytes(model) == fitted_bytes(KMeans(30, algorithm="lloyd", random_state=3).fit(X))


def test_equal_local_centres_leave_no_cluster_empty():
    X = col([0] * 20 + [10, 11, 12, 13])
    model = SubclusterKMeans(4, scheme="equal", n_subclusters=6, compression=4).fit(X)
    assert len(set(model.labels_)) == 4


@schemes
def test_equal_rows_and_tiny_groups(scheme):
    with pytest.warns(ConvergenceWarning, match="distinct"):
        assert SubclusterKMeans(3, scheme=scheme).fit(np.ones((50, 2))).inertia_ == 0
    model = SubclusterKMeans(2, scheme=scheme, n_subclusters=10**9).fit(col([1e-200, 2e-200, 1]))
    assert model.labels_[0] == model.labels_[1] != model.labels_[2]


def test_a_budget_changes_nothing_or_is_refused(rng):
    X = rng.random((20000, 2))
    fit = lambda budget: SubclusterKMeans(  # noqa: E731
        5, n_subclusters=4, random_state=0, n_threads=4, max_memory=budget
    ).fit(X)
    assert fitted_bytes(fit(1_500_000)) == fitted_bytes(fit(None))
    with pytest.raises(ValueError, match="max_memory is 1000 bytes"):
        fit(1000)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"scheme": "even"}, "scheme must be one of 'unequal', 'equal'"),
        ({"landmark_metric": "cosine"}, "landmark_metric must be one of"),
        ({"compression": 0.5}, "compression must be finite and at least 1"),
        ({"compression": np.nan}, "compression must be finite"),
        ({"n_subclusters": 0}, "n_subclusters must be an integer of at least 1"),
        ({"refine": "no"}, "refine must be True or False"),
        ({"n_clusters": 21}, "n_samples=20 should be >= n_clusters=21"),
    ],
)
def test_bad_parameters(rng, parameters, message):
    with pytest.raises(ValueError, match=message):
        SubclusterKMeans(**parameters).fit(rng.random((20, 2)))


def test_a_nan_is_named_by_its_place_in_the_input(rng):
    X = rng.random((50, 2))
    X[31, 1] = np.nan
    with pytest.raises(ValueError, match="NaN at row 31, column 1"):
        compress(X)


@schemes
def test_reaches_the_papers_accuracy_on_seeds(public_data, scheme):
    table = np.loadtxt(public_data / "uci/seeds_dataset.txt")
    X, classes = minmax_scale(table[:, :-1]), table[:, -1]
    right = []
    for seed in range(100):
        model = SubclusterKMeans(
            3, scheme=scheme, n_subclusters=6, compression=6, random_state=seed
        )
        labels = model.fit_predict(X)
        right.append(max((np.array(p)[labels] == classes).sum() for p in permutations([1, 2, 3])))
    assert np.median(right) >= 184
    assert max(right) >= 191


@pytest.mark.parametrize(
    ("options", "parameters"),
    [
        ("--n-subclusters auto", {}),
        (
            "--scheme equal --compression 2.5 --refine",
            {"scheme": "equal", "compression": 2.5, "refine": True},
        ),
        (
            "--n-subclusters 6 --landmark-metric manhattan",
            {"n_subclusters": 6, "landmark_metric": "manhattan"},
        ),
    ],
)
def test_the_command_gives_the_same_result(rng, cli, tmp_path, options, parameters):
    X = rng.random((900, 2))
    np.save(tmp_path / "x.npy", X)
    done = cli("subcluster", "x.npy", "-k", 7, "--json", "--labels", "y.npy", *options.split())
    summary, model = (
        json.loads(done.stdout),
        SubclusterKMeans(7, random_state=0, **parameters).fit(X),
    )
    assert (summary["inertia"], summary["n_points"]) == (model.inertia_, model.n_points_)
    np.testing.assert_array_equal(np.load(tmp_path / "y.npy"), model.labels_)


@pytest.mark.parametrize("option", ["--scheme even", "--compression 0", "--n-subclusters 0"])
def test_the_command_refuses_bad_usage(cli, option):
    assert (
        option.split()[0] in cli("subcluster", "x.npy", "-k", 2, *option.split(), status=2).stderr
    )


def test_a_group_of_tiny_values_gets_the_references_result(rng):
    X = rng.random((3000, 16)) * 1e-161
    X[0] = 1
    ours, reference = (compress(X, "unequal", 2, 20, 0, device=d)[0] for d in ("cpu", "reference"))
    np.testing.assert_array_equal(ours, reference)
