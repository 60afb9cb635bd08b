"""The main pictures of a clustering. They need matplotlib, and each returns its axes."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nucleate import _native
from nucleate._arrays import as_matrix
from nucleate._gpu import on_host
from nucleate._scores import KChoice

__all__ = ["choice_of_k", "clusters", "profiles", "sizes"]


def _axes(ax: Any) -> Any:
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt

    return plt.subplots(layout="constrained")[1]


def _colours(labels: NDArray[Any]) -> list[str]:
    return [f"C{label % 10}" for label in labels]


def _names(model: Any) -> list[str]:
    """With any dollar sign kept from starting a formula."""
    names = getattr(model, "feature_names_in_", range(model.n_features_in_))
    return [str(name).replace("$", r"\$") for name in names]


def _labels(model: Any, X: ArrayLike | None) -> NDArray[Any]:
    """Those of the fit where only they keep to its size limits."""
    is_limited = getattr(model, "size_min", None) or getattr(model, "size_max", None)
    if X is None or (is_limited and len(getattr(model, "labels_", ())) == np.shape(X)[0]):
        if not hasattr(model, "labels_"):
            raise ValueError("this model holds no labels; pass X")
        return np.asarray(model.labels_)
    return np.asarray(on_host(model.predict(X), "labels"))


def clusters(model: Any, X: ArrayLike, ax: Any = None) -> Any:
    """Up to 1,500 rows of `X`, in the plane that keeps their distances best, by cluster."""
    ax = _axes(ax)
    data, distance = model._measured(X)
    rows, places, keeps_columns = _native.project(data, distance)
    labels = _labels(model, X)[rows]
    is_plain = keeps_columns and model.n_features_in_ == 2
    if is_plain:
        places = as_matrix(X, "X")[rows]
    ax.scatter(*places.T, c=_colours(labels), s=14, alpha=0.7, linewidths=0)
    box = {"boxstyle": "circle", "facecolor": "white", "alpha": 0.8, "linewidth": 0}
    for label in np.unique(labels) if len(set(labels)) <= 50 else []:
        ax.text(*places[labels == label].mean(0), str(label), ha="center", va="center", bbox=box)
    names = _names(model) if is_plain else ["first principal axis", "second principal axis"]
    ax.set(xlabel=names[0], ylabel=names[1])
    return ax


def sizes(model: Any, X: ArrayLike | None = None, ax: Any = None) -> Any:
    """The rows in each cluster, the largest first: of `X`, or else of the fit."""
    ax = _axes(ax)
    counts = np.bincount(_labels(model, X), minlength=model.n_clusters)
    order = np.argsort(-counts, kind="stable")
    places = np.arange(len(order))
    ax.bar(places, counts[order], color=_colours(order))
    step = len(order) // 30 + 1
    ax.set_xticks(places[::step], map(str, order[::step]))
    ax.set(xlabel="cluster", ylabel="rows")
    return ax


def profiles(model: Any, X: ArrayLike, ax: Any = None) -> Any:
    """How far each cluster's mean is from the overall one, in the 30 columns that differ most."""
    ax = _axes(ax)
    values, labels = model._measured(X)[0], _labels(model, X)
    is_known = ~np.isnan(values)
    is_known[:, list(getattr(model, "_categories", []))] = False  # They have no mean.
    known = np.ma.masked_array(values.astype(float), ~is_known)
    present = np.unique(labels)
    means = np.ma.stack([known[labels == label].mean(0) for label in present])
    scores = ((means - known.mean(0)) / known.std(0)).filled(0)
    order = np.argsort(-np.abs(scores).max(0), kind="stable")
    shown = np.sort(order[is_known.any(0)[order]][:30])
    limit = max(np.abs(scores).max(), 1)
    image = ax.imshow(scores[:, shown].T, cmap="RdBu_r", vmin=-limit, vmax=limit, aspect="auto")
    step = len(present) // 30 + 1
    ax.set_xticks(np.arange(len(present))[::step], map(str, present[::step]))
    ax.set_yticks(np.arange(len(shown)), np.array(_names(model))[shown])
    ax.set_xlabel("cluster")
    ax.figure.colorbar(image, ax=ax, label="standard deviations from the overall mean")
    return ax


def choice_of_k(choice: KChoice, score: str = "silhouette", ax: Any = None) -> Any:
    """One column of `choose_k`'s table against k, with the recommendation marked."""
    ax = _axes(ax)
    ax.plot(choice.k, choice[score], "o-")
    ax.axvline(choice.best_k, color="C1", linestyle=":")
    ax.locator_params(axis="x", integer=True)
    ax.set(xlabel="k", ylabel=score.replace("_", " "))
    return ax
