import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning

from nucleate import KMeans, kmeans_batch
from oracle import fitted_bytes


def bytes_of(batch, i):
    return batch.centers[i].tobytes(), batch.labels[i].tobytes(), batch.inertia[i], batch.n_iter[i]


@pytest.mark.parametrize("d", [1, 2, 8])
@pytest.mark.parametrize("options", [{}, {"init": "random", "n_init": 2, "max_iter": 4}])
def test_each_problem_gets_what_kmeans_gives(rng, d, options):
    X = rng.random((700, 5 * d), dtype="f4").reshape(700, 5, d).swapaxes(0, 1)
    batch = kmeans_batch(X, 9, random_state=4, **options)
    for i, points in enumerate(X):
        assert bytes_of(batch, i) == fitted_bytes(KMeans(9, random_state=4, **options).fit(points))


@pytest.mark.parametrize("shared", [False, True])
def test_starts_and_weights_are_shared_or_one_each(rng, shared):
    X, w = rng.random((3, 80, 2)), rng.random((3, 80))
    starts = X[:, :4]
    batch = kmeans_batch(
        X, 4, init=starts[2] if shared else starts, sample_weight=w[2] if shared else w
    )
    assert bytes_of(batch, 2) == fitted_bytes(
        KMeans(4, init=starts[2]).fit(X[2], sample_weight=w[2])
    )


def test_threads_and_budget_change_nothing(rng):
    X = rng.random((6, 5000, 3))
    results = [
        kmeans_batch(X, 20, random_state=0, **resources).centers.tobytes()
        for resources in ({}, {"n_threads": 1}, {"n_threads": 8, "max_memory": 600_000})
    ]
    assert len(set(results)) == 1


def test_faults_name_their_problem(rng):
    X = rng.random((4, 30, 2))
    X[1] = 5
    with pytest.warns(ConvergenceWarning, match="problem 1"):
        kmeans_batch(X, 3)
    X[2, 7, 1] = np.inf
    with pytest.raises(ValueError, match="problem 2: there is an infinity at row 7, column 1"):
        kmeans_batch(X, 3)


@pytest.mark.parametrize(
    ("shape", "options", "message"),
    [
        ((30, 2), {}, r"needs the shape \(problems, rows, columns\)"),
        ((0, 30, 2), {}, "needs the shape"),
        ((2, 3, 2), {}, "more clusters than rows"),
        ((2, 30, 2), {"init": np.zeros((3, 4, 2))}, "centres for 2 problems"),
        ((2, 30, 2), {"init": np.zeros((2, 2, 2))}, "init needs"),
        ((2, 30, 2), {"sample_weight": np.ones(60)}, "sample_weight.shape"),
    ],
)
def test_bad_shapes(shape, options, message):
    with pytest.raises(ValueError, match=message):
        kmeans_batch(np.ones(shape), 4, **options)
