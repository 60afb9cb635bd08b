"""Random shapes and kinds of data, which nobody has tuned to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Item = TypeVar("Item")
Array = NDArray[Any]

MOST_VALUES = 40_000_000
KINDS = ["uniform", "clustered", "heavy", "far", "scaled", "sorted", "duplicates", "ties"]


def pick(rng: np.random.Generator, items: Sequence[Item]) -> Item:
    return items[int(rng.integers(len(items)))]


def log_uniform(rng: np.random.Generator, least: int, most: int) -> int:
    return min(int(least * ((most + 1) / least) ** rng.random()), most)


@dataclass(frozen=True)
class Shape:
    rows: int
    cols: int
    k: int
    kind: str
    dtype: str
    layout: str

    def __str__(self) -> str:
        size = f"{self.rows:,} x {self.cols}, k {self.k}"
        return f"{self.kind} {size}, {self.dtype} {self.layout}"


def draw_shape(rng: np.random.Generator, is_query: bool, allows: Callable[[Shape], bool]) -> Shape:
    """Sizes are log-uniform among those it `allows`. A query may have more centres than rows."""
    while True:
        kind = pick(rng, KINDS)
        narrow = ["uint8", "float16"] if kind not in ("heavy", "far", "scaled") else []
        shape = Shape(
            log_uniform(rng, 1 if is_query else 50, 5_000_000),
            log_uniform(rng, 1, 4096),
            log_uniform(rng, 1, 65_536),
            kind,
            pick(rng, ["float32"] * 4 + ["float64"] * 3 + narrow),
            pick(rng, ["rows"] * 4 + ["columns", "strided"]),
        )
        fits = max(shape.rows, shape.k) * shape.cols <= MOST_VALUES
        if fits and (is_query or 2 * shape.k <= shape.rows) and allows(shape):
            return shape


def _values(rng: np.random.Generator, shape: Shape, rows: int) -> Array:
    size = (rows, shape.cols)
    if shape.kind == "uniform":
        return rng.random(size, np.float32) * 10
    if shape.kind == "ties":
        return rng.integers(0, pick(rng, [2, 4, 16]), size, np.uint8)
    if shape.kind == "duplicates":
        distinct = rng.random((max(2, rows // 20), shape.cols), np.float32) * 10
        return distinct[rng.integers(len(distinct), size=rows)]
    X = rng.standard_normal(size, np.float32)
    if shape.kind == "heavy":
        return np.asarray(X / np.sqrt(rng.chisquare(3, (rows, 1)) / 3).astype(np.float32))
    groups = min(rows, max(2, round(shape.k * 3 ** rng.uniform(-1, 1))))
    members = rng.integers(groups, size=rows)
    if shape.kind == "sorted":
        members.sort()
    X += (rng.random((groups, shape.cols), np.float32) * pick(rng, [3, 10, 20]))[members]
    if shape.kind == "scaled":
        X *= 10 ** rng.uniform(-3, 3, shape.cols)
    return X + 10_000 if shape.kind == "far" else X


def make_rows(rng: np.random.Generator, shape: Shape, more: int = 0) -> tuple[Array, Array]:
    """The rows in their type and layout, and `more` of their kind."""
    X = _values(rng, shape, shape.rows + more)
    if shape.dtype == "uint8" and shape.kind != "ties":
        X = np.clip(8 * X + 40, 0, 255)
    X = X.astype(shape.dtype, copy=False)
    is_extra = np.zeros(len(X), bool)
    is_extra[rng.choice(len(X), more, replace=False)] = True
    X, extra = X[~is_extra], X[is_extra]
    if shape.layout == "strided":
        return np.repeat(X, 2, axis=1)[:, ::2], extra
    return (np.asfortranarray(X) if shape.layout == "columns" else X), extra
