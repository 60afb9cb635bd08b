import json

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from nucleate import KMedoids


@pytest.fixture
def X(rng, tmp_path):
    X = np.round(rng.random((200, 4)) * 9)
    np.savetxt(tmp_path / "x.csv", X, delimiter=",", header="a,b,c,d", comments="")
    return X


def summary_of(cli, *args):
    return json.loads(cli("kmedoids", "-k", 3, "--json", *args).stdout)


@pytest.mark.parametrize(
    ("options", "parameters"),
    [
        ("", {}),
        ("--metric manhattan --effort high", {"metric": "manhattan", "effort": "high"}),
        ("--method alternate --init 5,9,011", {"method": "alternate", "init": [5, 9, 11]}),
        ("--init build --max-iter 0", {"init": "build", "max_iter": 0}),
        (
            "--method narrowed --seed 4 --n-init 2",
            {"method": "narrowed", "random_state": 4, "n_init": 2},
        ),
        (
            "--metric gower --categorical-features b,3",
            {"metric": "gower", "categorical_features": [1, 3]},
        ),
    ],
)
def test_gives_what_python_gives(cli, tmp_path, X, options, parameters):
    summary = summary_of(cli, *options.split(), "x.csv", "--labels", "l.npy", "--centers", "c.npy")
    model = KMedoids(3, **{"random_state": 0, **parameters}).fit(X)
    np.testing.assert_array_equal(np.load(tmp_path / "l.npy"), model.labels_)
    np.testing.assert_array_equal(np.load(tmp_path / "c.npy"), model.cluster_centers_)
    assert summary["medoids"] == model.medoid_indices_.tolist()
    assert (summary["inertia"], summary["method"]) == (model.inertia_, model.method_)
    assert summary["columns"] == list("abcd")


@pytest.mark.parametrize("name", ["d.npy", "d.csv"])
@pytest.mark.parametrize("form", ["C", "F", "condensed"])
def test_distance_matrices(cli, tmp_path, rng, name, form):
    D = squareform(pdist(rng.random((60, 2)))) if form == "condensed" else rng.random((60, 60))
    given = squareform(D) if form == "condensed" else np.array(D, order=form)
    (np.save if name.endswith("npy") else np.savetxt)(tmp_path / name, given)
    weights = rng.random(60)
    np.save(tmp_path / "w.npy", weights)
    summary = summary_of(cli, name, "--distances", "--weights", "w.npy", "--centers", "m.csv")
    model = KMedoids(3, metric="precomputed", random_state=0).fit(D, sample_weight=weights)
    assert (summary["medoids"], summary["inertia"]) == (list(model.medoid_indices_), model.inertia_)
    assert (tmp_path / "m.csv").read_text().split() == ["medoid", *map(str, summary["medoids"])]


def test_the_summary_names_the_search_and_the_medoids(cli):
    lines = cli("kmedoids", "-", "-k", 2, input="0\n1\n2\n50\n").stdout.splitlines()
    assert "Method      swap" in lines
    assert [line.split()[1:] for line in lines[-2:]] == [["3", "75.0%", "1"], ["1", "25.0%", "3"]]


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ("--distances", 1, "must be square, but this is 200 x 4"),
        ("--init 1,2,1", 1, "index 1 is repeated"),
        ("--metric gower --categorical-features e", 1, "no column 'e'"),
        ("--categorical-features a", 1, "need the gower metric"),
        ("--init 1,x,2", 2, "not 'x'"),
        ("--metric taxi", 2, "not 'taxi'"),
        ("--method best", 2, "not 'best'"),
        ("--metric cosine --distances", 2, "excludes"),
    ],
)
def test_mistakes_are_named(cli, X, options, status, message):
    assert message in cli("kmedoids", "x.csv", "-k", 3, *options.split(), status=status).stderr
