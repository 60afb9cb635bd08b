"""The command line's options, outputs and exit statuses."""

import json
import resource
import signal

import numpy as np
import pytest

from nucleate import KMeans


@pytest.fixture
def X(rng, tmp_path):
    X = rng.random((300, 5), dtype="f4")
    np.save(tmp_path / "x.npy", X)
    return X


@pytest.mark.parametrize(
    ("options", "parameters"),
    [
        ("", {}),
        ("--seed 010 --threads 3 --max-memory 50MB", {"random_state": 10}),
        ("--init random --n-init 3 --max-iter 2", {"init": "random", "n_init": 3, "max_iter": 2}),
        ("--tol 0.5 --algorithm lloyd --empty-clusters keep", {"tol": 0.5, "algorithm": "lloyd"}),
        ("--effort low --metric cosine", {"effort": "low", "metric": "cosine"}),
        ("--size-min 42 --size-max 44", {"size_min": 42, "size_max": 44}),
    ],
)
def test_gives_what_python_gives(cli, tmp_path, X, options, parameters):
    outputs = ["--json", "--labels", "l.npy", "--centers", "c.npy"]
    summary = json.loads(cli("kmeans", "x.npy", "-k", 7, *outputs, *options.split()).stdout)
    model = KMeans(7, **{"random_state": 0, **parameters}).fit(X)
    np.testing.assert_array_equal(np.load(tmp_path / "l.npy"), model.labels_, strict=True)
    np.testing.assert_array_equal(np.load(tmp_path / "c.npy"), model.cluster_centers_, strict=True)
    assert summary.pop("seconds") > 0
    assert summary.pop("metric", None) == parameters.get("metric")
    assert summary == {
        "n_samples": 300,
        "n_features": 5,
        "n_clusters": 7,
        "columns": list("01234"),
        "inertia": model.inertia_,
        "n_iter": model.n_iter_,
        "sizes": np.bincount(model.labels_).tolist(),
        "stop_reason": model.stop_reason_,
        "device": "cpu",
    }


def test_weights_a_start_and_csv_outputs(cli, tmp_path):
    (tmp_path / "w.txt").write_text("1\n3\n1\n1\n")
    (tmp_path / "start.txt").write_text("0\n9\n")
    options = [
        "--weights",
        "w.txt",
        "--init",
        "start.txt",
        "--labels",
        "l.csv",
        "--centers",
        "c.csv",
    ]
    summary = cli("kmeans", "-", "-k", 2, *options, input="=spend\n0\n2\n10\n11\n").stdout
    assert "Columns     1: =spend\n" in summary
    assert "Inertia     3.5\n" in summary
    assert (tmp_path / "l.csv").read_text() == "cluster\n0\n0\n1\n1\n"
    assert (tmp_path / "c.csv").read_text() == '"\'=spend"\n1.5\n10.5\n'


def test_its_own_centers_serve_as_a_start(cli):
    text = '-logp,"5"" disks"\n1,2\n3,4\n'
    cli("kmeans", "-", "-k", 2, "--centers", "c.csv", input=text)
    summary = json.loads(
        cli("kmeans", "-", "-k", 2, "--init", "c.csv", "--json", input=text).stdout
    )
    assert summary["columns"] == ["-logp", '5" disks']


def test_says_when_clusters_are_empty(cli):
    assert "1 of 3 clusters are empty" in cli("kmeans", "-", "-k", 3, input="1\n1\n2\n").stderr


def test_generate(cli, tmp_path):
    for name in ("u.npy", "u.csv"):
        cli("generate", name, "--kind", "uniform", "-n", 2000, "-d", 3)
    uniform = np.load(tmp_path / "u.npy")
    assert uniform.shape == (2000, 3)
    assert 0 <= uniform.min() < 0.1 < 9.9 < uniform.max() < 10
    np.testing.assert_array_equal(np.loadtxt(tmp_path / "u.csv", delimiter=","), uniform)

    cli("generate", "b.npy", "-n", 3000, "-d", 10, "-k", 5, "--dtype", "float64", "--seed", 4)
    blobs = np.load(tmp_path / "b.npy")
    assert blobs.dtype == "f8"
    assert KMeans(5, random_state=0).fit(blobs).inertia_ / blobs.size == pytest.approx(1, rel=0.05)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("", 2, "subcommand"),
        ("kmeans x.npy", 2, "--n-clusters is required"),
        ("kmeans x.npy -k -3", 2, "whole number"),
        ("kmeans x.npy -k 2 --init plus", 2, "not k-means++, random or a file"),
        ("kmeans x.npy -k 2 --labels out.xlsx", 2, "must end in .csv or .npy"),
        ("kmeans absent.npy -k 2", 1, "cannot read absent.npy: No such file"),
        ("kmeans x.npy -k 2 --model x.npy", 1, "also an input"),
        ("kmeans x.npy -k 2 --labels a.csv --report absent/r.html", 1, "cannot write absent"),
        ("kmeans x.npy -k 301", 1, "n_samples=300 should be >= n_clusters=301"),
        ("kmeans x.npy -k 2 --device cuda:99", 1, "not available"),
        ("kmeans x.npy -k 2 --weights x.npy", 1, "weights need one column"),
        ("kmeans x.npy -k 2 --labels ./x.npy", 1, "also an input"),
        ("kmeans x.npy -k 2 --labels a.csv --centers ./a.csv", 1, "another output"),
        ("kmeans x.npy -k 2 --labels a.csv --centers absent/c.csv", 1, "cannot write absent/c.csv"),
        ("generate big.npy -n 99999999999 -d 99999999999", 1, "exceeds the limit"),
    ],
)
def test_errors_change_no_file(cli, tmp_path, X, arguments, status, message):
    done = cli(*arguments.split(), status=status)
    assert message in done.stderr
    assert done.stdout == ""
    assert [path.name for path in tmp_path.iterdir()] == ["x.npy"]
    np.testing.assert_array_equal(np.load(tmp_path / "x.npy"), X)


def test_a_failed_write_leaves_the_old_file(cli, tmp_path, X):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    (tmp_path / "l.csv").write_text("old")
    done = cli(
        "kmeans", "x.npy", "-k", 2, "--labels", "l.csv", status=1, preexec_fn=limit_file_size
    )
    assert "cannot write l.csv" in done.stderr
    assert (tmp_path / "l.csv").read_text() == "old"
    assert len(list(tmp_path.iterdir())) == 2
