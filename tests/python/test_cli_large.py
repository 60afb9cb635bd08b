"""Files beyond the memory budget, checkpoints, and runs that are cut short."""

import json
import os
import resource
import subprocess
import sys
import time

import numpy as np
import pytest

import nucleate

OUTPUTS = ["--labels", "labels.npy", "--centers", "centers.npy", "--model", "model"]
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)
"""


def outputs_in(folder):
    return [(folder / name).read_bytes() for name in OUTPUTS[1::2]]


def save_shards(folder, X, cuts):
    for number, shard in enumerate(np.split(X, cuts)):
        np.save(folder / f"shard-{number}.npy", shard)


@pytest.mark.parametrize(
    "command",
    [
        "kmeans",
        "kmeans --algorithm lloyd --max-iter 9 --scale standard",
        "kmeans --metric cosine --effort low --ignore 3",
        "kmedoids --method alternate --metric sqeuclidean",
        "subcluster --scheme equal --n-subclusters 40 --compression 20",
    ],
)
def test_streamed_shards_give_the_same_bytes(command, cli, tmp_path, rng):
    X = rng.integers(0, 9, (12_000, 400)).astype("f4")
    X[:, :5] *= 20
    np.save(tmp_path / "whole.npy", X)
    save_shards(tmp_path, X, [0, 1, 1, 7000])
    np.save(tmp_path / "shard-4.npy", X[7000:].astype("f2"))
    cli(*command.split(), "whole.npy", "-k", 6, *OUTPUTS)
    expected = outputs_in(tmp_path)
    cli(*command.split(), "shard-*.npy", "-k", 6, "--max-memory", "12MB", *OUTPUTS)
    assert outputs_in(tmp_path) == expected


@pytest.mark.skipif("NUCLEATE_CLI" in os.environ, reason="a sanitizer takes memory of its own")
def test_a_streamed_file_stays_out_of_memory(program, tmp_path, rng):
    def peak(*args):
        command = [sys.executable, "-c", PEAK, program, *args, "--max-memory", "20MB"]
        return int(subprocess.check_output(command, cwd=tmp_path))

    X = rng.random((100_000, 256), dtype="f4")
    np.save(tmp_path / "large.npy", X)
    np.save(tmp_path / "small.npy", X[:100])
    fit = ["-k", "20", "--effort", "low", "--model", "model"]
    idle = peak("kmeans", "small.npy", *fit)
    assert peak("kmeans", "large.npy", *fit) - idle < 20e6
    assert peak("predict", "model", "large.npy") - idle < 20e6


def test_predict_takes_more_shards_than_it_may_open(cli, tmp_path, rng):
    X = rng.random((900, 4))
    model = nucleate.KMeans(5).fit(X)
    nucleate.save(model, tmp_path / "model")
    save_shards(tmp_path, X, range(0, 900, 3))
    cli(
        *("predict", "model", "shard-*.npy", "--labels", "labels.npy"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (40, 40)),
    )
    np.testing.assert_array_equal(np.load(tmp_path / "labels.npy"), model.labels_)


@pytest.mark.parametrize(
    "command",
    [
        "kmeans --algorithm lloyd --n-init 2",
        "kmeans --n-init 3",
        "kmedoids --method alternate --metric sqeuclidean --n-init 9",
    ],
)
def test_kills_at_any_moment_change_nothing(command, cli, program, tmp_path, rng):
    np.save(tmp_path / "x.npy", rng.random((20_000, 16), dtype="f4"))
    arguments = [*command.split(), "x.npy", "-k", "60", *OUTPUTS]
    cli(*arguments)
    expected = outputs_in(tmp_path)
    delay, status = 0.002, None
    while status != 0:
        with subprocess.Popen(
            [program, *arguments, "--checkpoint", "state"], cwd=tmp_path, stdout=subprocess.DEVNULL
        ) as process:
            time.sleep(delay := delay * 1.4)
            process.kill()
            status = process.wait()
        assert status in (0, -9)
        assert outputs_in(tmp_path) == expected


def test_a_checkpoint_of_other_data_or_options_is_refused(cli, tmp_path, rng):
    X = rng.random((300, 4))
    np.save(tmp_path / "x.npy", X)
    save_shards(tmp_path, X, [100])
    X[299, 3] += 1e-9
    np.save(tmp_path / "other.npy", X)
    summary = lambda *args: json.loads(cli(*args, "--checkpoint", "state", "--json").stdout)  # noqa: E731
    first = summary("kmeans", "x.npy", "-k", 5)
    saved = (tmp_path / "state").read_bytes()
    for arguments, cause in [
        ("other.npy -k 5", "other data"),
        ("x.npy -k 6", "n_clusters=5"),
        ("x.npy -k 5 --seed 1", "seed=0"),
        ("x.npy -k 5 --scale minmax", "other data"),
    ]:
        assert cause in cli("kmeans", *arguments.split(), "--checkpoint", "state", status=1).stderr
    assert (
        "not a checkpoint"
        in cli("kmeans", "x.npy", "-k", 5, "--checkpoint", "other.npy", status=1).stderr
    )
    assert (tmp_path / "state").read_bytes() == saved
    assert summary("kmeans", "shard-*.npy", "-k", 5, "--threads", 1)["inertia"] == first["inertia"]


def test_a_full_disk_leaves_outputs_and_checkpoint_whole(cli, tmp_path, rng):
    np.save(tmp_path / "x.npy", rng.random((5000, 16)))
    arguments = ["kmeans", "x.npy", "-k", 30, "--algorithm", "lloyd", *OUTPUTS]
    cli(*arguments)
    expected = outputs_in(tmp_path)
    for room in (1000, 6000, 15_000):  # For no step, the first, and all but the labels.
        full = cli(
            *arguments,
            *("--checkpoint", "state"),
            status=1,
            preexec_fn=lambda room=room: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        )
        assert "cannot write" in full.stderr
        assert outputs_in(tmp_path) == expected
    cli(*arguments, "--checkpoint", "state")
    assert outputs_in(tmp_path) == expected
    assert len(list(tmp_path.iterdir())) == 5


@pytest.mark.parametrize("budget", ["1GB", "5MB"], ids=["mapped", "streamed"])
def test_a_shard_that_is_cut_off_changes_nothing(budget, cli, program, tmp_path, rng):
    save_shards(tmp_path, rng.random((40_000, 64), dtype="f4"), [10_000])
    arguments = ["kmeans", "shard-*.npy", "-k", "20", "--algorithm", "lloyd", *OUTPUTS]
    arguments += ["--max-memory", budget]
    cli(*arguments, "--max-iter", 2)
    expected = outputs_in(tmp_path)
    lengthy = [program, *arguments, "--n-init", "300", "--checkpoint", "state"]
    with subprocess.Popen(lengthy, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        while not (tmp_path / "state").exists() and process.poll() is None:
            time.sleep(0.01)
        os.truncate(tmp_path / "shard-1.npy", 5000)
        assert "cut off" in process.communicate()[1]
        assert process.returncode == 1
    assert "shard-1.npy" in cli(*arguments, status=1).stderr
    assert outputs_in(tmp_path) == expected
