"""The benchmark's data sets, all float32."""

import gzip
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]

MNIST = Path(__file__).parents[2] / "shared/data/mnist/t10k-images-idx3-ubyte.gz"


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


def shifted_mnist(path: Path, k: int) -> Input:
    """Nine copies of MNIST's test images, rolled by up to one pixel each way."""

    def load(_: np.random.Generator) -> Floats:
        pixels = np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8, offset=16)
        images = pixels.reshape(-1, 28, 28)
        copies = [np.roll(images, (y, x), (1, 2)) for y in (-1, 0, 1) for x in (-1, 0, 1)]
        return np.concatenate(copies).reshape(-1, 784).astype(np.float32)

    return Input(f"shifted MNIST 90,000 x 784, k {k}", k, load)


def gpt2_tokens(k: int) -> Input:
    def load(_: np.random.Generator) -> Floats:
        from huggingface_hub import hf_hub_download
        from safetensors import safe_open

        path = hf_hub_download("openai-community/gpt2", "model.safetensors")
        return np.array(safe_open(path, "np").get_tensor("wte.weight"))

    return Input(f"GPT-2 tokens 50,257 x 768, k {k}", k, load)


def random_rows(X: Floats, k: int, rng: np.random.Generator) -> Floats:
    return X[rng.choice(len(X), k, replace=False)]


def loss(X: Floats, centers: Floats, labels: NDArray[Any]) -> float:
    """The sum of squares in float64, by code that no contestant shares."""
    total = 0.0
    for rows in np.array_split(np.arange(len(X)), 1 + X.size // 2**22):
        total += float(np.square(X[rows].astype(np.float64) - centers[labels[rows]]).sum())
    return total
