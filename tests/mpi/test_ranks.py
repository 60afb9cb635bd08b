"""Fits under Open MPI's mpirun. tests/cpp/spread_test.cpp searches far more inputs."""

import json
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

import nucleate

PROGRAM = Path(__file__).parents[2] / "build" / "native" / "bin" / "nucleate"
OUTPUTS = ["--labels", "labels.npy", "--centers", "centers.csv", "--model", "model"]


@pytest.fixture
def mpirun(tmp_path):
    def run(ranks, *command, fails=False):
        launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]
        # Shared memory alone: no network is probed, and waiting ranks give up their core.
        launcher += ["--mca", "pml", "ob1", "--mca", "btl", "self,vader"]
        launcher += ["--mca", "mpi_yield_when_idle", "1", "-n", str(ranks)]
        done = subprocess.run(
            [*launcher, *map(str, command)],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=200,
        )
        assert (done.returncode != 0) == fails, done.stderr
        return done

    return run


@pytest.fixture
def X(tmp_path):
    rng = np.random.default_rng(0)
    X = (rng.normal(size=(3000, 14)) + rng.integers(0, 5, (3000, 1))).astype("f4")
    for number, shard in enumerate(np.split(X, [0, 1, 1, 2400])):
        np.save(tmp_path / f"shard-{number}.npy", shard)
    np.save(tmp_path / "weights.npy", rng.random(3000))
    return X


@pytest.mark.parametrize(
    "command",
    [
        "kmeans --algorithm lloyd --n-init 2 --weights weights.npy --scale standard",
        "kmedoids --method alternate --metric sqeuclidean",
        "kmedoids --method alternate --metric manhattan",
    ],
)
def test_any_number_of_ranks_gives_the_same_bytes(command, mpirun, tmp_path, X):
    results = []
    for ranks in (1, 2, 3, 5):
        done = mpirun(ranks, PROGRAM, *command.split(), "shard-*.npy", "-k", 9, "--json", *OUTPUTS)
        summary = json.loads(done.stdout) | {"seconds": None}
        results.append([summary, *((tmp_path / name).read_bytes() for name in OUTPUTS[1::2])])
    assert results == results[:1] * 4


@pytest.mark.parametrize("command", ["kmeans", "subcluster"])
def test_labels_are_exact(command, mpirun, tmp_path, X):
    mpirun(3, PROGRAM, command, "shard-*.npy", "-k", 9, *OUTPUTS)
    model = nucleate.load(tmp_path / "model")
    np.testing.assert_array_equal(np.load(tmp_path / "labels.npy"), model.predict(X))
    assert -model.score(X) == model.inertia_ < 1.1 * nucleate.KMeans(9).fit(X).inertia_


def test_tables_with_blanks_and_more_ranks_than_files(mpirun, tmp_path):
    (tmp_path / "a.csv").write_text("name,x,y\nann,1,2\nbob,,41\ncy,2,1\n")
    (tmp_path / "b.csv").write_text("name,x,y\ndi,40,41\ned,41,40\nflo,42,42\n")
    command = [PROGRAM, "kmedoids", "a.csv", "b.csv", "-k", 2, "--method", "alternate", "--json"]
    results = []
    for ranks in (1, 3):
        summary = json.loads(mpirun(ranks, *command, "--labels", "labels.csv").stdout)
        results.append([summary | {"seconds": None}, (tmp_path / "labels.csv").read_text()])
    assert results[0] == results[1]


def test_a_checkpoint_serves_another_number_of_ranks(mpirun, tmp_path, X):
    command = [PROGRAM, "kmeans", "shard-*.npy", "-k", 9, "--algorithm", "lloyd", *OUTPUTS]
    mpirun(3, *command, "--checkpoint", "state")
    expected = (tmp_path / "model").read_bytes()
    mpirun(2, *command, "--checkpoint", "state")
    assert (tmp_path / "model").read_bytes() == expected
    assert "seed" in mpirun(2, *command, "--checkpoint", "state", "--seed", 1, fails=True).stderr


def test_one_ranks_error_ends_all_with_its_message(mpirun, tmp_path, X):
    def message(*options):
        return mpirun(3, PROGRAM, "kmeans", "shard-*.npy", "-k", 4, *options, fails=True).stderr

    assert "missing" in message("--labels", "missing/labels.npy")
    X[-1, 2] = np.nan
    np.save(tmp_path / "shard-4.npy", X[2400:])
    assert message().count("NaN") == 1
    (tmp_path / "shard-4.npy").write_bytes((tmp_path / "shard-4.npy").read_bytes()[:999])
    assert "shard-4.npy" in message()


def test_python(mpirun, tmp_path):
    script = """
        import pickle
        import numpy as np, pytest
        from mpi4py import MPI
        import nucleate, nucleate.mpi

        rank = MPI.COMM_WORLD.rank
        X = np.random.default_rng(0).random((900, 5))
        own = np.split(np.arange(900), [0, 200])[rank]
        for name, parameters in [
            ("KMeans", {"algorithm": "lloyd"}),
            ("KMedoids", {"method": "alternate", "metric": "cosine"}),
        ]:
            alone = getattr(nucleate, name)(6, random_state=1, **parameters).fit(X)
            spread = getattr(nucleate.mpi, name)(6, random_state=1, **parameters).fit(X[own])
            assert np.array_equal(spread.cluster_centers_, alone.cluster_centers_)
            assert np.array_equal(spread.labels_, alone.labels_[own])
            copy = pickle.loads(pickle.dumps(spread))
            assert np.array_equal(copy.predict(X[own]), spread.labels_)
        for model in (nucleate.mpi.KMeans(6), nucleate.mpi.SubclusterKMeans(6)):
            assert model.fit(X[own]).inertia_ == -model.score(X)
            for bad in (X * np.nan, [["text"]], X[:, :2]):
                with pytest.raises(ValueError, match="rank 2|string"):
                    model.fit(bad if rank == 2 else X)
        print("done")
    """
    assert mpirun(3, sys.executable, "-c", textwrap.dedent(script)).stdout.count("done") == 3


def test_the_manuals_example(mpirun):
    page = Path(__file__).parents[2] / "docs" / "large-data.md"
    code = page.read_text().split("```python\n")[1].split("```")[0]
    assert mpirun(2, sys.executable, "-c", code + "print('done')").stdout.count("done") == 2
