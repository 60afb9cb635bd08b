"""The benchmark's data sets."""

import csv
import gzip
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist
from sklearn.datasets import load_sample_image
from sklearn.preprocessing import minmax_scale

Floats = NDArray[np.floating[Any]]

PUBLIC_DATA = Path(__file__).parents[2] / "shared/data"


@dataclass(frozen=True)
class Input:
    name: str
    k: int
    load: Callable[[np.random.Generator], Floats]
    slow: bool = False
    """Whether a rival needs many minutes for it."""


def uniform(n: int, d: int, k: int) -> Input:
    def load(rng: np.random.Generator) -> Floats:
        X = rng.random((n, d), dtype=np.float32)
        X *= 10
        return X

    return Input(f"uniform {n:,} x {d}, k {k}", k, load, slow=n * d * k > 2e11)


def blobs(n: int, d: int, k: int) -> Input:
    def load(rng: np.random.Generator) -> Floats:
        centers = rng.uniform(-10, 10, (k, d))
        return (centers[rng.integers(k, size=n)] + rng.normal(size=(n, d))).astype(np.float32)

    return Input(f"blobs {n:,} x {d}, k {k}", k, load)


def scattered_blobs(n: int, k: int) -> Input:
    """In a plane that grows with k, so that neighbouring blobs just touch."""

    def load(rng: np.random.Generator) -> Floats:
        centers = rng.uniform(0, 6 * np.sqrt(k), (k, 2))
        return (centers[rng.integers(k, size=n)] + rng.normal(size=(n, 2))).astype(np.float32)

    return Input(f"scattered blobs {n:,} x 2, k {k}", k, load)


def normal(n: int, d: int, k: int) -> Input:
    return Input(
        f"normal {n:,} x {d}, k {k}", k, lambda rng: rng.standard_normal((n, d), np.float32)
    )


def photo(k: int) -> Input:
    """The pixels of scikit-learn's sample photo china.jpg."""

    def load(_: np.random.Generator) -> Floats:
        return np.asarray(load_sample_image("china.jpg"), np.float32).reshape(-1, 3)

    return Input(f"photo 273,280 x 3, k {k}", k, load)


def labelled(data: Path, file: str) -> Input:
    """A UCI table of three classes, min-max scaled, with the class in the last column."""

    def load(_: np.random.Generator) -> Floats:
        rows = [line.replace(",", " ").split() for line in (data / file).read_text().splitlines()]
        cells = np.array([row for row in rows if row])
        classes = np.unique(cells[:, -1], return_inverse=True)[1]
        return np.column_stack([minmax_scale(cells[:, :-1].astype(float)), classes])

    return Input(file, 3, load)


def _mnist_images(data: Path) -> NDArray[np.uint8]:
    packed = (data / "mnist/t10k-images-idx3-ubyte.gz").read_bytes()
    return np.frombuffer(gzip.decompress(packed), np.uint8, offset=16).reshape(-1, 28, 28)


def mnist(data: Path, k: int) -> Input:
    def load(_: np.random.Generator) -> Floats:
        return _mnist_images(data).reshape(-1, 784).astype(np.float32)

    return Input(f"MNIST 10,000 x 784, k {k}", k, load)


def shifted_mnist(data: Path, k: int) -> Input:
    """Nine copies of MNIST's test images, rolled by up to one pixel each way."""

    def load(_: np.random.Generator) -> Floats:
        images = _mnist_images(data)
        copies = [np.roll(images, (y, x), (1, 2)) for y in (-1, 0, 1) for x in (-1, 0, 1)]
        return np.concatenate(copies).reshape(-1, 784).astype(np.float32)

    return Input(f"shifted MNIST 90,000 x 784, k {k}", k, load)


def letter(data: Path, k: int) -> Input:
    def load(_: np.random.Generator) -> Floats:
        return np.loadtxt((data / "mssc/letter.txt").read_text().splitlines()[1:])

    return Input(f"Letter 20,000 x 16, k {k}", k, load)


def _published(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text().splitlines())) if path.exists() else []


def orlib(data: Path) -> list[tuple[Input, float]]:
    """OR-Library's p-median problems as matrices of shortest paths, with their optima."""

    def load(name: str, _: np.random.Generator) -> Floats:
        (n, *_rest), *edges = np.loadtxt(data / f"orlib/{name}.txt", dtype=int)
        graph = np.zeros((n, n))
        for i, j, cost in edges:  # Of a repeated edge, the last cost holds.
            graph[i - 1, j - 1] = graph[j - 1, i - 1] = cost
        return np.ascontiguousarray(shortest_path(graph))

    return [
        (
            Input(
                "{instance}, n {n}, p {p}".format(**row),
                int(row["p"]),
                partial(load, row["instance"]),
            ),
            float(row["optimum"]),
        )
        for row in _published(data / "orlib/optima.csv")
    ]


def tsplib(data: Path, most_points: int) -> list[tuple[Input, float]]:
    """TSPLIB's points as p-median problems, with the best published costs."""

    def load(row: dict[str, str], _: np.random.Generator) -> Floats:
        text = (data / f"tsplib/{row['instance']}.tsp").read_text()
        lines = text.split("NODE_COORD_SECTION")[1].removesuffix("EOF\n").splitlines()
        points = np.loadtxt(lines)[:, 1:]
        D: Floats = cdist(points, points)
        return np.floor(D) if row["distance"] == "euclidean_floor" else D

    return [
        (
            Input("{instance}, p {p}, {distance}".format(**row), int(row["p"]), partial(load, row)),
            float(row["objective"]),
        )
        for row in _published(data / "tsplib/pmedian_best_known.csv")
        if int(row["n"]) <= most_points
    ]


def _tensor(model: str, name: str, _: np.random.Generator) -> Floats:
    from huggingface_hub import hf_hub_download
    from safetensors import safe_open

    return np.array(safe_open(hf_hub_download(model, "model.safetensors"), "np").get_tensor(name))


def gpt2_tokens(k: int) -> Input:
    load = partial(_tensor, "openai-community/gpt2", "wte.weight")
    return Input(f"GPT-2 tokens 50,257 x 768, k {k}", k, load)


def xlm_roberta_tokens(k: int) -> Input:
    tensor = "roberta.embeddings.word_embeddings.weight"
    load = partial(_tensor, "FacebookAI/xlm-roberta-base", tensor)
    return Input(f"XLM-RoBERTa tokens 250,002 x 768, k {k}", k, load)


def sipu(data: Path, name: str) -> tuple[Input, Callable[[], Floats]]:
    """One of Fränti and Sieranoja's benchmark sets, and its true centres."""
    rows = Input(name, 0, lambda _: np.loadtxt(data / f"sipu/{name}.txt"))
    return rows, lambda: np.loadtxt(data / f"sipu/{name}-gt.txt")


def best_known(data: Path) -> list[tuple[Input, list[dict[str, str]]]]:
    """Small sets, each with its published losses for several k."""

    def load(name: str, _: np.random.Generator) -> Floats:
        return np.loadtxt(data / f"mssc/{name}.txt", skiprows=1)

    rows = _published(data / "mssc/best_known.csv")
    return [
        (Input(name, 0, partial(load, name)), [row for row in rows if row["dataset"] == name])
        for name in dict.fromkeys(row["dataset"] for row in rows)
    ]


def random_rows(X: Floats, k: int, rng: np.random.Generator) -> Floats:
    return X[rng.choice(len(X), k, replace=False)]


def loss(X: Floats, centers: Floats, labels: NDArray[Any]) -> float:
    """The sum of squares in float64, by code that no contestant shares."""
    total = 0.0
    for rows in np.array_split(np.arange(len(X)), 1 + X.size // 2**22):
        total += float(np.square(X[rows].astype(np.float64) - centers[labels[rows]]).sum())
    return total
