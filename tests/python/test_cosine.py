import numpy as np
import pytest
from scipy.spatial.distance import cdist

from nucleate import KMeans, assign


@pytest.mark.parametrize("algorithm", ["auto", "lloyd"])
@pytest.mark.parametrize(("n", "d"), [(500, 3), (7000, 60)])
@pytest.mark.parametrize(("dtype", "error"), [("f4", 1e-6), ("f8", 1e-13)])
def test_follows_the_definition(rng, algorithm, n, d, dtype, error):
    X = (rng.normal(size=(n, d)) * 10 ** rng.uniform(-9, 9, (n, 1))).astype(dtype)
    weights = rng.random(n) + 0.1
    model = KMeans(12, metric="cosine", algorithm=algorithm, random_state=0)
    distances = cdist(X, model.fit(X, sample_weight=weights).cluster_centers_, "cosine")
    np.testing.assert_allclose(np.linalg.norm(model.cluster_centers_, axis=1), 1, atol=error)
    np.testing.assert_array_equal(model.labels_, distances.argmin(axis=1))
    np.testing.assert_array_equal(model.predict(X), model.labels_)
    np.testing.assert_allclose(model.transform(X), distances, atol=error)
    assert model.inertia_ == pytest.approx(weights @ distances.min(axis=1), rel=error)
    assert model.score(X, sample_weight=weights) == -model.inertia_


def test_the_search_beats_lloyd(rng):
    X = rng.normal(size=(5000, 80)) + 0.3
    auto, lloyd = (
        KMeans(100, metric="cosine", algorithm=name, random_state=0).fit(X).inertia_
        for name in ("auto", "lloyd")
    )
    assert auto < lloyd


def test_a_zero_row_is_at_one_from_everything_and_moves_nothing():
    X = np.array([[1, 0], [50, 0], [0, 0], [0, 2], [0, 1e-310]])
    model = KMeans(2, metric="cosine", n_init=8, random_state=0).fit(
        X, sample_weight=[1, 1, 3, 1, 1]
    )
    assert sorted(model.cluster_centers_.tolist()) == [[0, 1], [1, 0]]
    assert (model.inertia_, model.labels_[2]) == (3, 0)
    assert model.transform(X[2:3]).tolist() == [[1, 1]]
    assert (model.score(X[2:3]), model.predict(X[2:3])) == (-1, 0)


def test_rows_that_cancel_still_get_a_unit_centre():
    model = KMeans(1, metric="cosine").fit([[0, 3], [0, -2]])
    assert (np.linalg.norm(model.cluster_centers_), model.inertia_) == pytest.approx((1, 2))


@pytest.mark.parametrize(
    ("X", "metric", "message"),
    [
        (np.zeros((5, 2)), "cosine", "all zeros"),
        ([[1, 2], [np.inf, 1]], "cosine", "row 1"),
        (np.eye(2), "manhattan", "euclidean or cosine"),
    ],
)
def test_bad_input_is_named(X, metric, message):
    with pytest.raises(ValueError, match=message):
        KMeans(2, metric=metric).fit(X)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("top", [2, 40])
def test_assign_ranks_the_centres(rng, metric, top):
    X, centers = rng.normal(size=(700, 90)), rng.normal(size=(40, 90))
    centers[7] = centers[3]
    expected = cdist(X, centers, metric)
    labels, distances = assign(X, centers, top, metric=metric)
    np.testing.assert_array_equal(labels, expected.argsort(axis=1, kind="stable")[:, :top])
    np.testing.assert_allclose(distances, np.sort(expected, axis=1)[:, :top], rtol=1e-12)


@pytest.mark.parametrize("top", [0, 4, 10**15])
def test_assign_refuses_more_than_there_are(top):
    with pytest.raises(ValueError, match="top must be"):
        assign(np.eye(3), np.eye(3), top)
