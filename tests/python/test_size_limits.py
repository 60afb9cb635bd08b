import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from nucleate import KMeans, kmeans_batch


def optimal_loss(costs, least, most):
    """Each cluster has `most` seats, of which `least` are too cheap to stay empty."""
    seats = np.repeat(costs, most, axis=1)
    seats[:, np.tile(np.arange(most) < least, costs.shape[1])] -= costs.max() * len(costs) + 1
    rows, taken = linear_sum_assignment(seats)
    return costs[rows, taken // most].sum()


def sizes_of(model):
    return np.bincount(model.labels_, minlength=model.n_clusters)


@pytest.mark.parametrize("seed", range(24))
def test_small_fits_have_the_best_labels_for_their_centres(seed):
    rng = np.random.default_rng(seed)
    n, k, d = rng.integers(60, 250), rng.integers(2, 25), rng.choice([1, 2, 20])
    X = [
        rng.normal(size=(n, d)) + 30 * (rng.random((n, 1)) < 0.1),
        rng.integers(0, 3, (n, d)),
        rng.standard_cauchy((n, d)),
    ][seed % 3]
    weights = rng.integers(0, 5, n) if seed % 4 == 0 else np.ones(n)
    least = int(n // k * rng.choice([0, 0.7, 1]))
    most = int(np.ceil(n / k * rng.choice([1, 1.2])))
    model = KMeans(k, size_min=least, size_max=most, random_state=0).fit(X, sample_weight=weights)
    costs = cdist(X, model.cluster_centers_, "sqeuclidean") * weights[:, None]
    assert least <= sizes_of(model).min() <= sizes_of(model).max() <= most
    assert model.inertia_ == pytest.approx(costs[np.arange(n), model.labels_].sum())
    assert model.inertia_ <= 1.001 * optimal_loss(costs, least, most) + 1e-12


@pytest.mark.parametrize("d", [2, 40])
@pytest.mark.parametrize("limits", [(None, 220), (180, None), (200, 200)])
@pytest.mark.parametrize("algorithm", ["auto", "lloyd"])
def test_limits_hold_on_larger_data_at_a_small_price(rng, d, limits, algorithm):
    X = rng.normal(size=(20000, d)) * rng.uniform(0.5, 1, (20000, 1))
    free = KMeans(100, algorithm=algorithm, random_state=0).fit(X)
    model = KMeans(100, algorithm=algorithm, size_min=limits[0], size_max=limits[1], random_state=0)
    sizes = sizes_of(model.fit(X))
    assert (limits[0] or 1) <= sizes.min() <= sizes.max() <= (limits[1] or 20000)
    assert model.inertia_ == pytest.approx(((X - model.cluster_centers_[model.labels_]) ** 2).sum())
    assert model.inertia_ < (1.9 if d == 2 else 1.03) * free.inertia_


def test_centres_go_where_the_rows_are(rng):
    spreads, sizes = [0.1, 3], [9000, 1000]
    X = np.vstack(
        [100 * s + s * rng.normal(size=(n, 20)) for s, n in zip(spreads, sizes, strict=True)]
    )
    model = KMeans(20, size_max=600, random_state=0).fit(X)
    assert not set(model.labels_[:9000]) & set(model.labels_[9000:])


def test_copies_of_one_row_are_shared_out():
    model = KMeans(100, size_max=300).fit(np.ones((30000, 3)))
    assert (set(sizes_of(model)), model.inertia_) == ({300}, 0)


def test_batches_and_the_cosine_keep_to_them(rng):
    X = rng.normal(size=(3, 90, 4))
    X[0, :40] = 0
    labels = kmeans_batch(X, 9, metric="cosine", size_max=10, random_state=0).labels
    assert all(set(np.bincount(own)) == {10} for own in labels)


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        (
            {"size_max": 33},
            "3 clusters x 33 = 99 is fewer than the 100 rows; it must be at least 34",
        ),
        ({"size_min": 34}, "3 clusters x 34 is more than the 100 rows; it can be at most 33"),
        ({"size_max": 0}, "size_max must be an integer of at least 1"),
        ({"size_min": 0.2}, "size_min must be an integer"),
    ],
)
def test_impossible_limits_are_refused_with_the_arithmetic(rng, limits, message):
    with pytest.raises(ValueError, match=message):
        KMeans(3, **limits).fit(rng.random((100, 2)))
