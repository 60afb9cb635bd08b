"""The scikit-learn interface, the forms that input takes, and bad input."""

import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from nucleate import KMeans, SubclusterKMeans, assign
from oracle import fitted_bytes

REASON = "repeating a row changes the random draws, as in scikit-learn's KMeans"


@pytest.mark.filterwarnings("ignore:Number of distinct")
@parametrize_with_checks(
    [KMeans(), SubclusterKMeans()],
    expected_failed_checks=lambda _: {
        f"check_sample_weight_equivalence_on_{kind}_data": REASON for kind in ("dense", "sparse")
    },
)
def test_estimator_checks(estimator, check):
    check(estimator)


def fit(X, **parameters):
    return KMeans(**{"n_clusters": 4, "random_state": 0, **parameters}).fit(X)


def test_data_frames_in_a_pipeline(rng):
    frame = pd.DataFrame(rng.random((50, 3)), columns=["a", "b", "c"])
    pipeline = make_pipeline(StandardScaler(), KMeans(2)).set_output(transform="pandas")
    assert list(pipeline.fit_transform(frame).columns) == ["kmeans0", "kmeans1"]
    model = fit(frame)
    with pytest.raises(ValueError, match="feature names"):
        model.predict(frame[["c", "b", "a"]])
    assert not hasattr(model.fit(frame.to_numpy()), "feature_names_in_")


def test_every_pair_of_types_predicts_alike(rng):
    X = rng.integers(0, 99, (300, 5))
    for fit_type, new_type in itertools.product(["f2", "f4", "f8", "u1", "i8"], repeat=2):
        model = fit(X.astype(fit_type), n_clusters=6)
        assert model.cluster_centers_.dtype == ("f8" if fit_type in ("f8", "i8") else "f4")
        np.testing.assert_array_equal(model.predict(X.astype(new_type)), model.labels_)


def test_memory_layout_changes_nothing(rng, tmp_path):
    X = rng.random((200, 6), dtype="f4")
    np.save(tmp_path / "x.npy", X)
    packed = np.zeros(200, [("flag", "u1"), ("row", "f4", 6)])
    packed["row"] = X
    layouts = [
        np.asfortranarray(X),
        np.hstack([X, X])[:, :6],
        np.repeat(X, 2, axis=1)[:, ::2],
        X[::-1].copy()[::-1],
        X.astype(">f4"),
        packed["row"],
        np.load(tmp_path / "x.npy", mmap_mode="r"),
    ]
    assert {fitted_bytes(fit(layout)) for layout in layouts} == {fitted_bytes(fit(X))}
    assert fit(np.broadcast_to(X[0], (9, 6)), n_clusters=1).inertia_ == 0


def test_the_input_is_left_alone(rng):
    X = rng.random((100, 3))
    before = X.copy()
    fit(X, init=X[:4], copy_x=False)
    np.testing.assert_array_equal(X, before)


def test_a_pickle_holds_little_more_than_the_centers(rng):
    X = rng.random((3000, 32))
    saved = pickle.dumps(fit(X))
    assert len(saved) < 4 * len(X) + 3000
    np.testing.assert_array_equal(pickle.loads(saved).predict(X), fit(X).labels_)


def test_random_states(rng):
    X = rng.random((300, 2))
    for make in (int, np.random.RandomState, np.random.default_rng):
        fits = [fit(X, n_clusters=30, random_state=make(seed)) for seed in (1, 1, 2)]
        assert fits[0].labels_.tolist() == fits[1].labels_.tolist() != fits[2].labels_.tolist()


def test_a_callable_init_is_restarted(rng):
    X = rng.random((200, 2))
    starts = []

    def init(X, n_clusters, random_state):
        starts.append(X[random_state.choice(len(X), n_clusters, replace=False)])
        return starts[-1]

    best = fit(X, n_clusters=15, init=init, n_init=5).inertia_
    assert len(starts) == 5
    assert best == min(fit(X, n_clusters=15, init=start).inertia_ for start in starts)


def test_prints_only_when_verbose(rng, capfd):
    fit(rng.random((50, 2)))
    assert capfd.readouterr() == ("", "")
    fit(rng.random((50, 2)), verbose=1, tol=0)
    assert "iterations (converged)" in capfd.readouterr().err


def with_value(value):
    X = np.ones((5000, 3))
    X[4321, 2] = X[4999, 0] = value
    return X


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (with_value(np.nan), "NaN at row 4321, column 2"),
        (with_value(-np.inf).astype("f4"), "infinity at row 4321, column 2"),
        (with_value(1e200), "1e.200 at row 4321, column 2 .* exceeds the limit"),
        (np.ma.masked_equal(with_value(-999), -999), "masked values"),
        (np.empty((0, 3)), "0 sample"),
        (np.ones(7), "Expected 2D array"),
        (np.ones((7, 3, 2)), "dim 3"),
        ([["a", "b", "c"]] * 7, "string"),
    ],
)
def test_bad_data_is_named_and_the_model_survives(rng, X, message):
    good = rng.random((20, 3))
    model = fit(good)
    centers = model.cluster_centers_
    for call in (
        model.fit,
        model.predict,
        model.transform,
        model.score,
        lambda X: assign(X, centers),
    ):
        with pytest.raises(ValueError, match=message):
            call(X)
    np.testing.assert_array_equal(model.predict(good), fit(good).labels_)


def test_a_failed_fit_keeps_the_old_columns(rng):
    model = fit(rng.random((20, 3)))
    with pytest.raises(ValueError, match="n_samples=2 should be >= n_clusters=4"):
        model.fit(np.eye(2))
    assert model.n_features_in_ == 3


def test_values_whose_squares_underflow_are_refused():
    with pytest.raises(ValueError, match="rescale"):
        fit(np.eye(5) * 1e-200)


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([1, 1, -2, 1, 1], "negative, but row 2 has -2"),
        ([1, np.nan, 1, 1, 1], "finite .* row 1"),
        ([0] * 5, "all zero"),
        ([1, 1], r"\(2,\), expected \(5,\)"),
        ([], r"\(0,\), expected \(5,\)"),
    ],
)
def test_bad_weights(weights, message):
    with pytest.raises(ValueError, match=message):
        KMeans(2).fit(np.eye(5), sample_weight=weights)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("n_clusters", 0, "n_clusters"),
        ("n_clusters", 2.5, "n_clusters"),
        ("n_init", "many", "n_init"),
        ("max_iter", -1, "max_iter"),
        ("tol", -1, "tol"),
        ("tol", np.nan, "tol"),
        ("init", "kmeans++", "init"),
        ("init", np.ones((3, 5)), "3 x 5, but there are 4 clusters and 5 columns"),
        ("init", np.full((4, 5), np.nan), "NaN at row 0, column 0 of the initial centres"),
        ("algorithm", "full", "algorithm"),
        ("empty_clusters", "drop", "empty_clusters"),
        ("random_state", -1, "random_state"),
        ("n_threads", 10**6, "n_threads"),
        ("max_memory", 10, "needs at least"),
        ("device", "gpu", "unknown device"),
    ],
)
def test_bad_parameters(name, value, message):
    with pytest.raises(ValueError, match=message):
        fit(np.eye(5), **{name: value})


@pytest.mark.parametrize("device", ["cuda:99", "ascend:99", "cpu:mmx"])
def test_a_missing_device_is_not_ignored(device):
    with pytest.raises(RuntimeError, match="not available"):
        fit(np.eye(5), device=device)
    assert fit(np.eye(5)).device_ == "cpu"
