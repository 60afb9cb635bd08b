import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist, pdist
from sklearn import metrics

from nucleate import KMeans, KMedoids, choose_k, silhouette_score


@pytest.fixture
def blobs(rng):
    return rng.normal(size=(600, 4)) + 9 * np.eye(4)[np.arange(600) % 4]


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "cityblock", "cosine"])
@pytest.mark.parametrize(("n", "k"), [(3, 2), (257, 3), (1300, 2), (1100, 700)])
def test_the_silhouette_is_scikit_learns(rng, metric, n, k):
    X, labels = rng.normal(size=(n, 5)), np.append(rng.integers(k, size=n - 2), [0, 1])
    expected = metrics.silhouette_score(
        cdist(X, X, metric) * (1 - np.eye(n)), labels, metric="precomputed"
    )
    found = silhouette_score(X, labels, metric, n_threads=1)
    assert found == pytest.approx(expected, abs=1e-12)
    assert silhouette_score(X, labels, metric, n_threads=3) == found
    assert silhouette_score(X.astype("f4"), labels, metric) == pytest.approx(expected, abs=1e-6)
    assert silhouette_score(pdist(X, metric), labels, "precomputed") == pytest.approx(expected)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_a_row_of_zeros_is_at_cosine_distance_one(rng, dtype):
    X, labels = rng.normal(size=(300, 3)).astype(dtype), np.arange(300) % 3
    X[::7] = 0
    expected = metrics.silhouette_score(X.astype("f8"), labels, metric="cosine")
    assert silhouette_score(X, labels, "cosine") == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "cityblock", "chebyshev", "cosine"])
@pytest.mark.parametrize("scale", [2.0**-100, 2.0**100, 2.0**124])
def test_the_silhouette_of_floats_has_no_scale(blobs, metric, scale):
    X, labels = blobs.astype("f4"), np.arange(600) % 4
    X -= X.mean(axis=0)
    expected = silhouette_score(X, labels, metric)
    assert silhouette_score(X * np.float32(scale), labels, metric) == pytest.approx(expected)


def test_sparse_rows_are_refused_before_any_fit():
    with pytest.raises(TypeError, match="toarray"):
        choose_k(KMeans(), sparse.eye(2, format="csr"), [5])


def test_the_silhouette_far_from_the_origin_and_with_any_labels():
    X = 1e12 + np.array([[0], [1], [4], [4], [9]])
    expected = (3 / 4 + 2 / 3 + 1 + 1 + 0) / 5
    assert silhouette_score(X, list("aabbc")) == pytest.approx(expected)
    assert silhouette_score(X, list("aabbc"), lambda a, b: abs(a - b)[0]) == pytest.approx(expected)
    assert silhouette_score(pd.DataFrame({"x": list("ppqq")}), [0, 0, 1, 1], "gower") == 1


@pytest.mark.parametrize(
    ("labels", "message"),
    [([0, 0, 0], "from 2 to"), ([0, 1, 2], "from 2 to"), ([0, 1], "2 labels")],
)
def test_labels_without_a_silhouette(labels, message):
    with pytest.raises(ValueError, match=message):
        silhouette_score(np.eye(3), labels)


def test_choose_k(blobs):
    choice = choose_k(KMeans(random_state=0), blobs, range(1, 7))
    assert choice.best_k == choice.best_estimator.n_clusters == 4
    table = pd.DataFrame(dict(choice)).set_index("k")
    labels = choice.best_estimator.labels_
    assert table.loc[4].tolist() == pytest.approx(
        [
            choice.best_estimator.inertia_,
            metrics.silhouette_score(blobs, labels),
            600,
            metrics.calinski_harabasz_score(blobs, labels),
            metrics.davies_bouldin_score(blobs, labels),
        ]
    )
    assert np.isnan(table.silhouette[1])
    assert repr(choice).endswith("best_k = 4")


def test_choose_k_on_a_sample_or_a_matrix(blobs):
    sampled = choose_k(KMeans(random_state=0), blobs, [3, 4, 5], sample_size=200)
    assert (sampled.best_k, set(sampled.silhouette_rows)) == (4, {200})
    assert choose_k(KMedoids(metric="precomputed"), cdist(blobs, blobs), [3, 4, 5]).best_k == 4


def test_a_range_on_the_command_line(cli, tmp_path, blobs):
    np.save(tmp_path / "x.npy", blobs)
    summary = json.loads(
        cli("kmeans", "x.npy", "-k", "2..5,9", "--json", "--labels", "l.npy").stdout
    )
    choice = choose_k(KMeans(random_state=0), blobs, [2, 3, 4, 5, 9])
    assert summary["best_k"] == summary["n_clusters"] == 4
    assert summary["candidates"] == pd.DataFrame(dict(choice)).to_dict("records")
    assert (np.load(tmp_path / "l.npy") == choice.best_estimator.labels_).all()
    assert "Recommended: k = 4" in cli("kmedoids", "x.npy", "-k", "1..5").stdout
    for bad in ("5..2", "2..", "1..5000", "2,"):
        cli("kmeans", "x.npy", "-k", bad, status=2)
