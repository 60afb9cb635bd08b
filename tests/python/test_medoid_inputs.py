"""The metrics, the forms that distances take, and bad input."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.metrics.pairwise import haversine_distances
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from nucleate import KMedoids
from oracle import best_swap_cost, fitted_medoids, gower

REASON = "repeating a row changes the random draws, as in scikit-learn's KMeans"


@parametrize_with_checks(
    [KMedoids(), KMedoids(3, metric="gower", method="alternate")],
    expected_failed_checks=lambda _: {"check_sample_weight_equivalence_on_dense_data": REASON},
)
def test_estimator_checks(estimator, check):
    check(estimator)


def fit(X, k=4, **parameters):
    return KMedoids(k, **{"random_state": 0, **parameters}).fit(X)


def assert_follows(model, X, D, new_X, new_D):
    """`D` has the distances within `X`, and `new_D` those from `new_X` to it."""
    medoids = model.medoid_indices_
    assert model.inertia_ == pytest.approx(D[:, medoids].min(axis=1).sum(), rel=1e-12)
    assert best_swap_cost(D, medoids) >= model.inertia_ * (1 - 1e-12)
    assert model.score(X) == -model.inertia_
    expected = new_D[:, medoids]
    distances = model.transform(new_X)
    np.testing.assert_allclose(
        distances, expected, rtol=4 * np.finfo(distances.dtype).eps, atol=1e-15
    )
    chosen = expected[np.arange(len(expected)), model.predict(new_X)]
    np.testing.assert_allclose(chosen, expected.min(axis=1), rtol=1e-12)


@pytest.mark.parametrize("types", ["dd", "ff", "fd", "df"])
@pytest.mark.parametrize(
    "metric", ["euclidean", "sqeuclidean", "cityblock", "chebyshev", "cosine", "hamming", "jaccard"]
)
def test_metrics_are_scipys(rng, metric, types):
    rows = rng.normal(size=(100, 37))
    if metric in ("hamming", "jaccard"):
        rows = np.round(rows)
    X, new_X = rows[:70].astype(types[0]), rows[70:].astype(types[1])
    as_scipy = (lambda A: A != 0) if metric == "jaccard" else (lambda A: A.astype(float))
    D, new_D = (cdist(as_scipy(A), as_scipy(X), metric) for A in (X, new_X))
    model = fit(X, metric=metric)
    np.testing.assert_array_equal(model.cluster_centers_, X[model.medoid_indices_], strict=True)
    assert_follows(pickle.loads(pickle.dumps(model)), X, D, new_X, new_D)


def test_haversine_is_scikit_learns(rng):
    rows = rng.uniform(-1, 1, (100, 2)) * [np.pi / 2, np.pi]
    D = haversine_distances(rows, rows[:70])
    model = fit(rows[:70], metric="haversine")
    np.testing.assert_allclose(model.transform(rows), D[:, model.medoid_indices_], atol=1e-13)
    assert best_swap_cost(D[:70], model.medoid_indices_) >= model.inertia_ * (1 - 1e-12)


def test_cosine_ignores_scale_and_keeps_a_zero_row_at_one():
    X = np.array([[1e-200, 0], [50, 0], [0, 2], [0, 7e100], [0, 0]])
    model = fit(X, 2, metric="cosine")
    assert model.inertia_ == pytest.approx(1, abs=1e-30)
    assert model.transform(X)[4].tolist() == [1, 1]


def test_gower_takes_text_categories_and_blanks(rng):
    numbers = np.column_stack([rng.normal(size=90), rng.integers(0, 4, (90, 4)), np.ones(90)])
    numbers[rng.random(numbers.shape) < 0.1] = np.nan
    numbers[-1, :2] = 100, 9
    frame = pd.DataFrame(numbers, columns=["size", "colour", "kind", "zone", "count", "constant"])
    frame["colour"] = frame["colour"].map(lambda code: f"c{code}", na_action="ignore")
    frame = frame.astype({"kind": "category", "count": "Int64"})
    ranges = (np.nanmax(numbers[:70], axis=0) - np.nanmin(numbers[:70], axis=0)) * [
        1,
        0,
        0,
        0,
        1,
        1,
    ]
    D = gower(numbers, numbers[:70], ranges)
    model = fit(frame[:70], metric="gower", categorical_features=["zone"])
    assert_follows(model, frame[:70], D[:70], frame[70:], D[70:])
    coded = fit(numbers[:70], metric="gower", categorical_features=[1, 2, 3])
    assert fitted_medoids(coded) == fitted_medoids(model)


def test_a_function_may_be_asymmetric_and_take_anything():
    words = ["cat", "cart", "car", "dog", "dig", "dogs", "x"]

    def letters_missing(word, medoid):
        return len(set(word) - set(medoid))

    D = np.array([[letters_missing(a, b) for b in words] for a in [*words, "rat"]], float)
    model = fit(words, 2, metric=letters_missing)
    assert sorted(model.cluster_centers_) == ["cart", "dogs"]
    assert_follows(model, words, D[:-1], ["rat"], D[-1:])


def test_an_error_in_a_function_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        fit(np.eye(5), metric=lambda a, b: 1 / 0)


@pytest.mark.parametrize("method", ["swap", "alternate"])
@pytest.mark.parametrize("k", [3, 30, 200])
def test_every_form_of_a_matrix_gives_the_same(rng, tmp_path, method, k):
    condensed = pdist(rng.random((1100, 3))).astype("f4")
    D = squareform(condensed)
    np.save(tmp_path / "d.npy", np.asfortranarray(D))
    forms = [
        D,
        D.T,
        condensed,
        np.pad(D, 3)[3:-3, 3:-3],
        np.load(tmp_path / "d.npy", mmap_mode="r"),
    ]
    forms += [D.astype("f8"), D.astype("f8").T, condensed.astype("f8"), pd.DataFrame(D)]
    fits = [fit(form, k, metric="precomputed", method=method) for form in forms]
    for form, model in zip(forms, fits, strict=True):
        assert fitted_medoids(model) == fitted_medoids(fits[0])
        np.testing.assert_array_equal(model.predict(form), model.labels_)
        np.testing.assert_array_equal(model.transform(form), D[:, model.medoid_indices_])


def test_precomputed_predicts_from_distances_to_the_fitted_rows(rng):
    X = rng.random((80, 2))
    D = cdist(X, X)
    model = fit(D[:60, :60], metric="precomputed")
    assert model.cluster_centers_ is None
    assert_follows(model, D[:60, :60], D[:60, :60], D[60:, :60], D[60:, :60])
    with pytest.raises(ValueError, match="expecting 60 features"):
        model.predict(D)
    assert (cross_val_score(model, D, cv=2) < 0).all()


@pytest.mark.parametrize("method", ["swap", "alternate"])
@pytest.mark.parametrize("form", ["C", "F", "condensed"])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize(
    ("value", "words"), [(np.nan, "NaN"), (np.inf, "inf"), (-1e-9, "Negative")]
)
def test_one_bad_distance_is_named_wherever_it_is(rng, method, form, dtype, value, words):
    D = squareform(pdist(rng.random((700, 2)))).astype(dtype)
    D[123, 650] = value
    given = squareform(D, checks=False) if form == "condensed" else np.array(D, order=form)
    with pytest.raises(ValueError, match=f"{words}.* at row 123, column 650"):
        fit(given, metric="precomputed", method=method)


@pytest.mark.parametrize(
    ("X", "parameters", "message"),
    [
        (np.ones((5, 6)), {"metric": "precomputed"}, "must be square, but this is 5 x 6"),
        (np.ones(11), {"metric": "precomputed"}, "has 11: 5 rows need 10 and 6 need 15"),
        (np.eye(3), {}, "n_samples=3 should be >= n_clusters=4"),
        (np.eye(5), {"init": [0, 3, 1, 3]}, "index 3 is repeated .* at entries 1 and 3"),
        (np.eye(5), {"init": [0, 1, 2, 5]}, "entry 3 .* is 5, but the indices end at 4"),
        (np.eye(5), {"init": [0, 1, -1, 2]}, "entry 2 of init is negative"),
        (np.eye(5), {"init": [0, 1]}, "2 initial medoids for 4 clusters"),
        (np.eye(5), {"init": []}, "0 initial medoids for 4 clusters"),
        (np.eye(5), {"init": np.eye(5)[:4]}, "init must be a list of indices"),
        (np.eye(5), {"init": "best"}, "init must be one of 'k-medoids\\+\\+'"),
        (np.eye(5), {"metric": "taxi"}, "metric must be one of .* not 'taxi'"),
        (np.eye(5), {"method": None}, "method must be a string"),
        (np.eye(5), {"effort": "huge"}, "effort must be one of"),
        (np.eye(5), {"max_memory": 1000}, "needs at least"),
        (np.eye(5), {"categorical_features": [0]}, "needs the metric 'gower'"),
        (np.eye(5), {"metric": "gower", "categorical_features": [5]}, "5, which is not a column"),
        (np.eye(5), {"metric": "haversine"}, "needs 2 columns"),
        (np.eye(5), {"metric": "precomputed", "method": "narrowed"}, "'narrowed' is for rows"),
        (np.eye(5), {"metric": lambda a, b: np.nan}, "NaN"),
        ([[0, 0], [48.9, 2.4]] * 3, {"metric": "haversine"}, "in radians, but row 1"),
        ([[0, 1], [2, np.nan]] * 3, {"metric": "cosine"}, "NaN at row 1, column 1"),
        ([[0, 1], [2, np.inf]] * 3, {"metric": "gower"}, "infinity at row 1, column 1"),
        ([[0, 1], [2, "1,5"]] * 3, {"metric": "gower"}, "column 1 .* mixes numbers"),
    ],
)
def test_bad_input_is_named(X, parameters, message):
    with pytest.raises(ValueError, match=message):
        fit(X, **parameters)


def test_an_undeclared_matrix_gets_a_warning():
    with pytest.warns(UserWarning, match="looks like a distance matrix"):
        fit(squareform(np.arange(1, 11)), method="fasterpam")


def test_a_function_gets_the_items_as_they_are():
    series = [[1, 2, 3], [1, 2], [50], [50, 1]]
    model = fit(series, 2, metric=lambda a, b: abs(sum(a) - sum(b)))
    assert model.predict([[2, 2], [49, 3]]).tolist() == model.labels_[[0, 3]].tolist()
    rows = [[1.5, "a"], [2.0, "b"], [9.0, "a"]]
    assert fit(rows, 2, metric=lambda a, b: abs(a[0] - b[0])).inertia_ == 0.5
    with pytest.raises(ValueError, match="Expected 2D array"):
        fit(np.eye(5), metric=lambda a, b: abs(a - b).sum()).predict(np.ones(5))


def test_gower_knows_blanks_and_numbers_in_any_container():
    words = pd.array(["a", None, None, "b", None], dtype="string")
    frame = pd.DataFrame({"word": words, "count": pd.array([0, 1, 7, None, 3], dtype="Int64")})
    expected = fitted_medoids(fit(frame, 2, metric="gower"))
    for form in (frame.to_numpy(), frame.to_numpy().tolist()):
        assert fitted_medoids(fit(form, 2, metric="gower")) == expected
    with pytest.raises(ValueError, match="numbers become text"):
        fit(np.array([[1.5, "a"], [1.6, "a"], [90, "b"]]), 2, metric="gower")


@pytest.mark.parametrize("method", ["swap", "alternate", "narrowed"])
@pytest.mark.parametrize("metric", ["cosine", "manhattan"])
def test_rows_in_column_order_give_the_same_medoids_from_a_copy(rng, method, metric):
    X = rng.random((1500, 9))
    model = KMedoids(7, metric=metric, method=method, random_state=0, max_memory=10**8)
    expected = model.fit(X).medoid_indices_.tolist(), model.inertia_
    assert (model.fit(np.asfortranarray(X)).medoid_indices_.tolist(), model.inertia_) == expected
