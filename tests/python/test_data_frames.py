import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet
import pytest

from nucleate import KMeans, KMedoids, assign


@pytest.fixture(params=["pandas", "arrow-backed", "polars", "arrow"])
def frame(request):
    return {
        "pandas": pd.DataFrame,
        "arrow-backed": lambda columns: pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype),
        "polars": pl.DataFrame,
        "arrow": pa.table,
    }[request.param]


def test_numbers_and_names(frame, rng):
    columns = {"x": rng.random(50), "n": rng.integers(9, size=50), "b": rng.random(50) < 0.5}
    X = np.column_stack(list(columns.values()))
    model = KMeans(3, random_state=0).fit(frame(columns))
    assert list(model.feature_names_in_) == list(columns)
    assert (model.cluster_centers_ == KMeans(3, random_state=0).fit(X).cluster_centers_).all()
    assert (assign(frame(columns), model.cluster_centers_)[0] == model.labels_).all()
    with pytest.raises(ValueError, match="feature names"):
        model.predict(frame(dict(reversed(columns.items()))))


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (["p", "q"], "the column 'y' does not hold numbers"),
        (np.array([0, 9], "M8[ms]"), "the column 'y' does not hold numbers"),
        ([1, None], "NaN"),
        ([[1.0, 2], [3, 4]], "the column 'y' holds vectors"),
    ],
)
def test_other_columns_are_named(frame, column, message):
    with pytest.raises(ValueError, match=message):
        KMeans(1).fit(frame({"x": [1.0, 2], "y": column}))


def test_a_column_of_vectors(frame, rng):
    X = rng.random((30, 4))
    model = KMeans(3, random_state=0).fit(frame({"embedding": X.tolist()}))
    assert (model.labels_ == KMeans(3, random_state=0).fit(X).labels_).all()
    fixed = pa.table({"e": pa.FixedSizeListArray.from_arrays(X.ravel(), 4)})
    assert (model.predict(fixed[5:]) == model.labels_[5:]).all()


def test_gower(frame):
    columns = {"x": [0.0, 1.0, None, 9.0, 10.0], "pet": ["cat", "cat", "dog", None, "dog"]}
    model = KMedoids(2, metric="gower", random_state=0).fit(frame(columns))
    assert model.inertia_ == pytest.approx(0.15)
    assert model.predict(frame(columns)).tolist() == model.labels_.tolist()


def test_pandas_stored_index_is_not_data(tmp_path):
    pd.DataFrame({"x": [0.0, 0, 9]}, index=[0, 1000, 2]).to_parquet(tmp_path / "t")
    for table in (pyarrow.parquet.read_table(tmp_path / "t"), pl.read_parquet(tmp_path / "t")):
        assert KMeans(2).fit(table).inertia_ == KMedoids(2, metric="gower").fit(table).inertia_ == 0
