import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import nucleate
from nucleate import KMeans, KMedoids, MiniBatchKMeans, SubclusterKMeans

MODELS = Path(__file__).parents[1] / "models"


@pytest.fixture
def table(rng):
    return pd.DataFrame(rng.random((120, 3)) * [1, 50, 900], columns=["a", "b", "c"])


@pytest.fixture
def predicted(cli, tmp_path):
    def predict(table, **options):
        table.to_csv(tmp_path / "new.csv", index=False, **options)
        cli("predict", "m", "new.csv", "--labels", "p.npy")
        return np.load(tmp_path / "p.npy").tolist()

    return predict


@pytest.mark.parametrize(
    "model",
    [
        KMeans(4, effort="low", random_state=3),
        KMeans(2, init=np.eye(2, 3), metric="cosine"),
        MiniBatchKMeans(4),
        SubclusterKMeans(4, scheme="equal"),
        KMedoids(4, metric="manhattan"),
        KMedoids(4, metric="gower"),
    ],
    ids=str,
)
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_from_python_to_both(tmp_path, table, predicted, model, dtype):
    table = table.astype(dtype)
    nucleate.save(model.fit(table), tmp_path / "m")
    loaded = nucleate.load(tmp_path / "m")
    assert type(loaded) is type(model)
    np.testing.assert_equal(loaded.get_params(), model.get_params())
    for name in set(vars(model)) - {"labels_", "device_"}:
        np.testing.assert_equal(getattr(loaded, name), getattr(model, name))
    np.testing.assert_array_equal(loaded.transform(table), model.transform(table), strict=True)
    assert predicted(table[["c", "a", "b"]].assign(extra=1.5)) == model.labels_.tolist()


@pytest.mark.parametrize("command", ["kmeans", "kmedoids", "subcluster"])
def test_from_the_command_line_with_its_scaling(cli, tmp_path, table, predicted, command):
    table.to_csv(tmp_path / "t.csv")
    outputs = ["--model", "m", "--labels", "l.npy", "--centers", "c.npy"]
    cli(command, "t.csv", "-k", 5, "--scale", "standard", *outputs)
    labels = np.load(tmp_path / "l.npy").tolist()
    assert predicted(table[["b", "c", "a"]]) == predicted(table, header=False) == labels
    model = nucleate.load(tmp_path / "m")
    assert model.predict(table).tolist() == labels
    assert model.score(table) == pytest.approx(-model.inertia_)
    np.testing.assert_allclose(model.cluster_centers_, np.load(tmp_path / "c.npy"))
    nucleate.save(model, tmp_path / "m")
    assert predicted(table) == labels
    assert model.fit(table).score(table) == pytest.approx(-model.inertia_)


def test_ignored_positions_are_remembered(cli, tmp_path, table, predicted):
    np.save(tmp_path / "t.npy", table)
    cli("kmeans", "t.npy", "-k", 3, "--ignore", 1, "--model", "m", "--labels", "l.npy")
    labels = np.load(tmp_path / "l.npy").tolist()
    assert predicted(table, header=False) == predicted(table[["a", "c"]], header=False) == labels


def test_categories_keep_their_meaning(tmp_path, rng, predicted):
    table = pd.DataFrame({"x": rng.random(50), "kind": rng.choice(["a", "b", "c"], 50)})
    table = table.assign(ward=rng.choice([10, 20, 90], 50), paid=rng.random(50) < 0.5)
    model = KMedoids(6, metric="gower", categorical_features=["ward"]).fit(table)
    nucleate.save(model, tmp_path / "m")
    new = table[::-1].replace({"kind": {"a": "unseen", "b": None}})
    expected = model.predict(new).tolist()
    assert nucleate.load(tmp_path / "m").predict(new).tolist() == predicted(new) == expected


def test_medoids_of_a_matrix(tmp_path, table, predicted):
    D = cdist(table, table)
    model = KMedoids(3, metric="precomputed").fit(D)
    nucleate.save(model, tmp_path / "m")
    assert nucleate.load(tmp_path / "m").predict(D).tolist() == model.labels_.tolist()
    assert predicted(pd.DataFrame(D[:7]), header=False) == model.labels_[:7].tolist()


def test_mini_batches_go_on(tmp_path, table):
    model = MiniBatchKMeans(3, random_state=0).partial_fit(table[:60])
    nucleate.save(model, tmp_path / "m")
    loaded = nucleate.load(tmp_path / "m").partial_fit(table[60:])
    assert (loaded.cluster_centers_ == model.partial_fit(table[60:]).cluster_centers_).all()


def test_a_missing_column_is_named(cli, tmp_path, table):
    nucleate.save(KMeans(2).fit(table), tmp_path / "m")
    assert "'b' is needed" in cli("predict", "m", "-", input="a,c\n1,2\n", status=1).stderr


def test_a_damaged_or_newer_file_is_refused(cli, tmp_path, table):
    path = tmp_path / "m"
    nucleate.save(KMeans(2).fit(table), path)
    whole = path.read_bytes()
    for at in range(0, len(whole), 7):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            path.write_bytes(damaged)
            with pytest.raises(ValueError, match=r"damaged|not a nucleate model|version"):
                nucleate.load(path)
    path.write_bytes(whole[:8] + b"\2" + whole[9:])
    assert "version 2" in cli("predict", "m", "-", input="1\n", status=1).stderr


def test_what_cannot_be_saved_or_found(tmp_path, table):
    with pytest.raises(ValueError, match="use pickle"):
        nucleate.save(KMedoids(2, metric=lambda a, b: 1).fit(table[:5]), tmp_path / "m")
    with pytest.raises(FileNotFoundError):
        nucleate.save(KMeans(2).fit(table), tmp_path / "absent/m")
    with pytest.raises(FileNotFoundError):
        nucleate.load(tmp_path / "m")


@pytest.mark.parametrize(
    ("name", "centers", "inertia"),
    [
        ("v1-kmeans", [[1, 10], [9, 30]], 0.04),
        ("v1-gower", [[0, 10, "cat"], [8, 30, "dog"]], 0.4 / 3),
    ],
)
def test_every_released_format_opens_whole(cli, name, centers, inertia):
    """The files were fitted on this text, and must never be written again."""
    text = "x,y,pet\n0,10,cat\n2,10,cat\n8,30,dog\n10,30,dog\n"
    model = nucleate.load(MODELS / name)
    table = pd.read_csv(io.StringIO(text))[model.feature_names_in_]
    assert model.cluster_centers_[model.predict(table)[::2]].tolist() == centers
    assert (model.inertia_, -model.score(table)) == pytest.approx((inertia, inertia))
    assert (model.n_clusters, model.random_state) == (2, 0)
    assert json.loads(cli("predict", MODELS / name, "-", "--json", input=text).stdout)["sizes"] == [
        2,
        2,
    ]


@pytest.mark.parametrize("header", ["2021,2020", "# 2021x,2020x"])
def test_columns_are_found_under_any_header(cli, tmp_path, header):
    names = header.removeprefix("# ").split(",")
    model = KMeans(2, init=[[0, 9], [9, 0]]).fit(
        pd.DataFrame([[0, 9], [9, 0]], columns=names[::-1])
    )
    nucleate.save(model, tmp_path / "m")
    cli("predict", "m", "-", "--labels", "l.npy", input=f"{header}\n2000,1900\n")
    assert np.load(tmp_path / "l.npy").tolist() == [0]


def test_truth_values_as_spreadsheets_write_them(cli, tmp_path):
    text = "x,b\n0,TRUE\n1,TRUE\n2,TRUE\n0,FALSE\n1,FALSE\n2,FALSE\n"
    cli(
        "kmedoids",
        "-",
        "-k",
        2,
        "--metric",
        "gower",
        "--model",
        "m",
        "--labels",
        "l.npy",
        input=text,
    )
    labels = nucleate.load(tmp_path / "m").predict(pd.read_csv(io.StringIO(text)))
    assert (
        labels.tolist()
        == np.load(tmp_path / "l.npy").tolist()
        == [labels[0]] * 3 + [1 - labels[0]] * 3
    )
