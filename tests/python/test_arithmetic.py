"""Inputs on which rounding or overflow has given other tools wrong results."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from nucleate import KMeans, assign
from oracle import assert_self_consistent, col, squared_distances


@pytest.mark.parametrize("start", ["given", "seeded"])
def test_pairs_far_from_the_origin(start):
    X = np.kron(col([1, -1]), 2**20 + col([0, 1, 10, 11])).astype("f4")
    model = KMeans(4, init=X[::2]) if start == "given" else KMeans(4, n_init=20, random_state=0)
    model.set_params(tol=0).fit(X)
    expected = [-(2**20) - 10.5, -(2**20) - 0.5, 2**20 + 0.5, 2**20 + 10.5]
    assert sorted(model.cluster_centers_.ravel()) == expected
    assert model.inertia_ == 2


def test_batch_size_changes_nothing(rng):
    X = (300 + rng.random((4096, 32))).astype("f4")
    centers = X[:50] / 2 + X[50:100] / 2
    expected = squared_distances(X, centers)
    for size in (1, 19, 20, 4096):
        parts = [assign(X[first : first + size], centers) for first in range(0, len(X), size)]
        labels, distances = map(np.concatenate, zip(*parts, strict=True))
        np.testing.assert_array_equal(labels, expected.argmin(axis=1))
        np.testing.assert_array_equal(distances, np.sqrt(expected.min(axis=1)))


def test_totals_pass_what_float32_can_count():
    model = KMeans(1).fit(np.tile(np.float32([1, 3]), 2**24 + 1)[:, None])
    assert model.cluster_centers_ == 2
    assert model.inertia_ == 33554434


def test_float16_does_not_overflow():
    model = KMeans(2, random_state=0).fit(np.repeat(np.float16([[300] * 8, [900] * 8]), 500, 0))
    assert sorted(model.cluster_centers_[:, 0]) == [300, 900]
    assert model.inertia_ == 0


def test_rows_times_clusters_may_pass_32_bits():
    X = col(range(66000))
    model = KMeans(33000, init=X[::2], max_iter=1).fit(X)
    np.testing.assert_array_equal(model.labels_, np.arange(66000) // 2)
    np.testing.assert_array_equal(model.cluster_centers_, X[::2] + 0.5)
    assert model.inertia_ == 16500


@pytest.mark.parametrize("d", [1, 3, 15, 17, 769, 4096])
def test_odd_and_large_widths(rng, d):
    X = rng.random((257, d), dtype="f4")
    model = KMeans(5, init=X[:5], max_iter=1).fit(X)
    first = squared_distances(X, X[:5]).argmin(axis=1)
    means = [X[first == c].mean(axis=0, dtype=float) for c in range(5)]
    np.testing.assert_array_equal(model.cluster_centers_, np.float32(means))
    assert_self_consistent(model, X)


def test_means_are_correctly_rounded(rng):
    X = rng.normal(size=(500, 3)) * 10.0 ** rng.integers(-12, 12, (500, 3))
    expected = [float(sum(map(Fraction, column)) / len(X)) for column in X.T]
    assert KMeans(1).fit(X).cluster_centers_[0].tolist() == expected


@pytest.mark.parametrize(
    ("dtype", "exponent"), [("f4", 100), ("f4", -100), ("f8", 350), ("f8", -350)]
)
def test_scale_changes_nothing(rng, dtype, exponent):
    X = rng.random((600, 20)).astype(dtype)
    plain, scaled = (KMeans(40, random_state=0).fit(Y) for Y in (X, np.ldexp(X, exponent)))
    np.testing.assert_array_equal(
        scaled.cluster_centers_, np.ldexp(plain.cluster_centers_, exponent)
    )
    assert scaled.inertia_ == np.ldexp(plain.inertia_, 2 * exponent)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_transform_is_right_near_zero(rng, dtype):
    X = (1000 + rng.random((200, 21)) / 100).astype(dtype)
    model = KMeans(150, random_state=0).fit(X)
    expected = np.sqrt(squared_distances(X, model.cluster_centers_)).astype(dtype)
    np.testing.assert_allclose(model.transform(X), expected, 2 * np.finfo(dtype).eps, strict=True)


def test_centers_are_not_rounded_to_the_rows_type():
    labels, _ = assign(np.float32([[1]]), [[1 + 2e-12], [1 - 1e-12]])
    assert labels == 1


@pytest.mark.filterwarnings("ignore:Number of distinct")
@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(
    arrays(
        "f4",
        array_shapes(min_dims=2, max_dims=2, max_side=40),
        elements=st.floats(allow_nan=False, allow_infinity=False, width=32),
    ),
    st.integers(1, 20),
)
def test_any_finite_floats_give_a_consistent_result(X, k):
    assert_self_consistent(KMeans(min(k, len(X)), random_state=0).fit(X), X)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_a_few_rows_against_many_centres(rng, dtype):
    centers = rng.random((333, 37)).astype(dtype)
    model = KMeans(333, init=centers, max_iter=1).fit(centers)
    assert model.transform(centers[:19]).tobytes() == model.transform(centers)[:19].tobytes()
    model.cluster_centers_[300, 5] = np.nan
    with pytest.raises(ValueError, match="NaN at row 300, column 5 of the centres"):
        model.transform(centers[:2])


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_the_first_of_equal_centres_labels_many_rows_as_it_does_few(rng, metric):
    X = rng.random((3000, 5))
    model = KMeans(2, metric=metric).fit(X)
    model.cluster_centers_ = X[rng.integers(20, size=60)]
    parts = np.split(X, 6)
    labels = np.concatenate([model.predict(part) for part in parts])
    assert model.predict(X).tolist() == labels.tolist()
    assert model.score(X) == pytest.approx(sum(map(model.score, parts)), rel=1e-14)
    assert model.transform(X).shape == (3000, 60)
    if metric == "euclidean":
        assert assign(X, model.cluster_centers_)[0].tolist() == labels.tolist()
        in_parts = [assign(part, model.cluster_centers_, top=2) for part in parts]
        for whole, *pieces in zip(assign(X, model.cluster_centers_, top=2), *in_parts, strict=True):
            assert np.array_equal(whole, np.concatenate(pieces))
    model.cluster_centers_[57, 2] = np.nan
    with pytest.raises(ValueError, match="row 57, column 2"):
        model.predict(X)
