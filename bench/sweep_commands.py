"""The command line's contests. Rivals read and write the same files."""

import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import pairwise_distances

import medoid_contestants
import nucleate
from command_line import command_for
from inputs import loss
from sweep_contest import MOST_WORK, Contest, estimators, plain
from sweep_inputs import Array, draw_shape, make_rows, pick
from sweep_queries import with_centers

Outputs = tuple[Array, Array]
"""The centres and the labels."""


def _as_program(work: Callable[[Array], Outputs], path: Path, files: list[Path]) -> Outputs:
    """A rival pays for starting a bare Python and for safe writes, but not for its imports."""
    outputs = work(np.load(path))
    for file, array in zip(files, outputs[-len(files) :], strict=True):
        with file.open("wb") as stream:
            np.save(stream, array)
            stream.flush()
            os.fsync(stream.fileno())
    subprocess.run([sys.executable, "-S", "-c", ""], check=True)
    return outputs


def _fit(model: Any, X: Array) -> Outputs:
    return model.fit(X).cluster_centers_, model.labels_


def _fasterpam(k: int, threads: int, X: Array) -> Outputs:
    D = pairwise_distances(plain(X))
    medoids = medoid_contestants.fasterpam(D, k, 0, threads)
    return X[medoids], D[medoids].argmin(axis=0)


def _most_work(name: str, rows: int, cols: int, k: int) -> float:
    if name == "kmedoids":
        return rows**2 * (cols + 1000) if k > 1 else np.inf
    return (2 if name == "predict" else 150) * rows * (k + 8) * (cols + 32)


def command(rng: np.random.Generator, folder: Path) -> Contest:
    """On inputs that are not so small that only the start of a process counts."""
    name = pick(rng, ["kmeans", "kmeans", "subcluster", "kmedoids", "predict"])
    shape = draw_shape(
        rng, False, lambda own: 1.5e9 < _most_work(name, own.rows, own.cols, own.k) <= MOST_WORK
    )
    X, extra = make_rows(rng, shape, shape.k)
    np.save(path := folder / "x.npy", X)
    files = [folder / "centers.npy", folder / "labels.npy"]
    line = command_for(name, path, n_clusters=shape.k, centers=files[0], labels=files[1])
    rivals: dict[str, Callable[[Array], Outputs]] = {}

    if name == "predict":
        centers, files = plain(extra), files[1:]
        models = with_centers(centers, rng)
        nucleate.save(models.pop("nucleate"), saved := folder / "x.model")
        line = command_for(name, saved, path, labels=files[0])
        for rival, model in models.items():
            rivals[rival] = partial(lambda own, X: (centers, own.predict(plain(X))), model)
    elif name == "kmedoids":
        rivals = {f"FasterPAM/{n}": partial(_fasterpam, shape.k, n) for n in (1, 2)}
    else:
        kinds = list(estimators().items())[1:]
        rivals = {rival: partial(_fit, kind(shape.k, random_state=0)) for rival, kind in kinds}

    def ours() -> Outputs:
        subprocess.run(line, check=True, capture_output=True)
        return centers if name == "predict" else np.load(files[0]), np.load(files[-1])

    def loss_of(outputs: Outputs) -> float:
        found, labels = outputs[0].reshape(-1, shape.cols), outputs[1]
        if name != "kmedoids":
            return loss(X, found, labels)
        return float(np.linalg.norm(X - found[labels].astype(np.float64), axis=1).sum())

    calls = {rival: partial(_as_program, work, path, files) for rival, work in rivals.items()}
    return Contest(shape, name, {"nucleate": ours, **calls}, loss_of)
