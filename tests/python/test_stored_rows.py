"""Narrow types, odd layouts and sparse rows give the results of a plain copy."""

import ml_dtypes
import numpy as np
import pytest
from scipy import sparse

from nucleate import KMeans, KMedoids, MiniBatchKMeans, SubclusterKMeans, assign
from oracle import fitted_bytes, squared_distances

IN_PLACE = {"random_state": 0, "max_memory": 2**30}
"""With any limit, not even a small input is copied."""

MODELS = [
    KMeans(9, **IN_PLACE),
    KMeans(9, algorithm="lloyd", metric="cosine", **IN_PLACE),
    KMeans(9, size_max=80, **IN_PLACE),
    MiniBatchKMeans(9, batch_size=100, **IN_PLACE),
    SubclusterKMeans(9, **IN_PLACE),
    KMedoids(9, metric="manhattan", **IN_PLACE),
    KMedoids(9, method="alternate", metric="sqeuclidean", **IN_PLACE),
]


@pytest.mark.filterwarnings("ignore:Number of distinct")
@pytest.mark.parametrize("model", MODELS, ids=range(len(MODELS)))
@pytest.mark.parametrize("cols", [1, 3, 37])
def test_narrow_types_and_layouts(model, cols, rng):
    values = rng.integers(1, 120, (600, cols))
    plain = values.astype("f4")
    expected = fitted_bytes(model.fit(plain)), model.predict(plain).tobytes()
    for dtype in ["u1", "i1", "i2", "f2", ml_dtypes.bfloat16, "f4"]:
        X = values.astype(dtype)
        for layout in (X, np.asfortranarray(X), X[::-1, ::-1].copy()[::-1, ::-1]):
            assert (fitted_bytes(model.fit(layout)), model.predict(layout).tobytes()) == expected


@pytest.mark.parametrize("dtype", ["f2", ml_dtypes.bfloat16])
def test_a_narrow_nan_is_named(dtype):
    X = np.ones((50, 20), dtype)
    X[31, 7] = np.nan
    with pytest.raises(ValueError, match="NaN at row 31, column 7"):
        KMeans(2, **IN_PLACE).fit(X)


@pytest.fixture
def counts(rng):
    return sparse.random(400, 300, 0.03, "csr", random_state=rng)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_sparse_lloyd_follows_the_dense_one(metric, counts, rng):
    dense = counts.toarray()
    weights = rng.random(400)
    model = KMeans(7, init=dense[:70].reshape(7, 10, -1).mean(axis=1), metric=metric, tol=0)
    labels, centers = model.fit(dense, sample_weight=weights).labels_, model.cluster_centers_
    inertia, distances = model.inertia_, model.transform(dense)
    model.fit(counts, sample_weight=weights)
    np.testing.assert_array_equal(model.labels_, labels)
    np.testing.assert_allclose(model.cluster_centers_, centers, atol=1e-14)
    np.testing.assert_allclose(model.transform(counts), distances, atol=1e-7)
    assert model.inertia_ == pytest.approx(inertia, rel=1e-12)


@pytest.mark.parametrize("kind", [KMeans, MiniBatchKMeans])
@pytest.mark.parametrize("dtype", ["f4", "f8", "i8"])
def test_sparse_labels_are_nearest(kind, dtype, counts):
    X = (counts * 50).astype(dtype)
    model = kind(11, random_state=0).fit(X)
    distances = squared_distances(X.toarray(), model.cluster_centers_)
    np.testing.assert_allclose(distances[range(400), model.labels_], distances.min(axis=1))
    np.testing.assert_array_equal(model.predict(X), model.labels_)
    assert model.inertia_ == -model.score(X) == pytest.approx(distances.min(axis=1).sum())
    nearest = assign(X, model.cluster_centers_, top=3)[1]
    np.testing.assert_allclose(nearest**2, np.sort(distances)[:, :3], atol=1e-9)


def test_every_sparse_form_gives_the_same(counts):
    halves = sparse.csr_matrix(
        (np.repeat(counts.data / 2, 2), np.repeat(counts.indices, 2), 2 * counts.indptr),
        counts.shape,
    )
    forms = [counts, counts.tocsc(), counts.tocoo(), sparse.csr_array(counts), halves]
    assert len({fitted_bytes(KMeans(5, random_state=0).fit(X)) for X in forms}) == 1
    assert halves.nnz == 2 * counts.nnz


@pytest.mark.parametrize("kind", [KMeans, MiniBatchKMeans])
def test_sparse_rows_are_never_made_dense(kind, rng):
    rows = np.arange(200_000)  # Dense, they would take 800 GB.
    X = sparse.csr_array((np.ones(len(rows), "f4"), (rows, rows % 2)), (len(rows), 10**6))
    assert kind(2, random_state=0).fit(X).inertia_ == 0


def test_what_sparse_rows_cannot_do_is_named(counts):
    with pytest.raises(ValueError, match="dense rows"):
        KMeans(5, size_max=90).fit(counts)
    with pytest.raises(TypeError, match=r"[Ss]parse"):
        KMedoids(5).fit(counts)
    counts.data[counts.indptr[9]] = np.inf
    with pytest.raises(ValueError, match="row 9"):
        KMeans(5).fit(counts)


def test_rows_times_columns_may_pass_31_bits(tmp_path):
    """The file is one hole but for its last row."""
    X = np.memmap(tmp_path / "x", np.uint8, "w+", shape=(2**21 + 1, 1024))
    X[-1] = 200
    model = KMeans(2, random_state=0).fit(X)
    assert model.inertia_ == 0
    assert np.flatnonzero(model.labels_ != model.labels_[0]).tolist() == [2**21]


def test_millions_of_long_rows_are_searched_by_a_sample_that_keeps_outliers(rng):
    groups = rng.integers(3, size=2**22 + 5, dtype=np.uint8)
    X = 40 * groups[:, None] + rng.integers(4, size=(len(groups), 12), dtype=np.uint8)
    X[:2000], groups[:2000] = 250, 3
    model = KMeans(4, random_state=0).fit(X)
    assert len(np.unique(4 * model.labels_ + groups)) == 4
    assert model.inertia_ == -model.score(X)
