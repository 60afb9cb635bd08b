"""Estimators to and from the model file that the command line uses too."""

from __future__ import annotations

import json
import os
from numbers import Real
from typing import Any

import numpy as np

from nucleate import _native
from nucleate._arrays import as_matrix
from nucleate._clusterer import Clusterer, Origin
from nucleate._kmeans import KMeans
from nucleate._kmedoids import KMedoids
from nucleate._minibatch import MiniBatchKMeans
from nucleate._mixed import decode, encode
from nucleate._subcluster import SubclusterKMeans

_ESTIMATORS: dict[str, Any] = {
    kind.__name__: kind for kind in (KMeans, KMedoids, MiniBatchKMeans, SubclusterKMeans)
}
_ATTRIBUTES = ("method_", "n_points_", "n_steps_", "n_subclusters_", "_counts")
_RESOURCES = ("device", "n_threads", "max_memory", "verbose")


def save(model: Clusterer, path: str | os.PathLike[str]) -> None:
    """Write a fitted estimator to a file that `load` and `nucleate predict` open.

    It holds no `labels_`, no resources such as `device`, and no parameter that is a function or a
    generator. It is written whole or not at all, and loading it runs no code.
    """
    names = [name for name, kind in _ESTIMATORS.items() if isinstance(model, kind)]
    if not names:
        raise ValueError(f"only nucleate's estimators can be saved, not {type(model).__name__}")
    model._check_fitted()
    saved = _native.Model()
    saved.estimator = names[0]
    saved.inertia, saved.n_iter, saved.stop_reason = (
        model.inertia_,
        model.n_iter_,
        model.stop_reason_,
    )
    saved.columns.names = list(getattr(model, "feature_names_in_", []))
    count = model.n_features_in_
    origin = model._origin or Origin(list(range(count)), count, [], [], None)
    saved.columns.positions, saved.columns.file_cols = origin.positions, origin.file_cols
    saved.scaling.offsets, saved.scaling.scales = origin.offsets, origin.scales
    if isinstance(model, KMedoids):
        _save_medoids(model, saved)
    else:
        saved.distance = (vars(model).get("_metric", "euclidean"), [])
        saved.centers = model._scaled_centers(as_matrix(model.cluster_centers_, "the centres"))
    parameters = {name: _plain(value) for name, value in model.get_params().items()}
    known = _ESTIMATORS[names[0]]().get_params().keys() - _RESOURCES
    saved.details = json.dumps(
        {
            "parameters": {n: v for n, v in parameters.items() if n in known and v is not ...},
            "attributes": {n: getattr(model, n) for n in _ATTRIBUTES if hasattr(model, n)},
        }
    )
    _native.save(saved, os.fsencode(path))


def _plain(value: Any) -> Any:
    """As JSON can hold it, or else `...`."""
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, list | tuple) or hasattr(value, "__array__"):
        items = np.asarray(value, dtype=object).tolist()
        return list(map(_plain, items)) if isinstance(items, list) else np.asarray(value).item()
    return ...


def _save_medoids(model: KMedoids, saved: _native.Model) -> None:
    metric = model._fitted_metric
    if callable(metric):
        raise ValueError("a model whose metric is a function cannot be saved; use pickle")
    saved.medoids = model.medoid_indices_.tolist()
    if metric == "precomputed":
        return
    # Categories that are numbers stand for themselves.
    categories = {
        column: codes
        for column, codes in model._categories.items()
        if not all(isinstance(value, Real) and not isinstance(value, bool) for value in codes)
    }
    for column, values in enumerate(model.cluster_centers_.T):
        if column not in categories and bool in map(type, values):
            categories[column] = {False: 0, True: 1}
    for column, codes in categories.items():
        if not {type(value) for value in codes} <= {str, np.str_, bool}:
            raise ValueError(f"column {column} has categories that are not text; use pickle")
    saved.columns.categories = {c: list(map(str, codes)) for c, codes in categories.items()}
    saved.distance = (metric, model._ranges)
    centers = model.cluster_centers_
    is_mixed = categories or centers.dtype.kind == "O"
    saved.centers = model._scaled_centers(
        encode(centers, categories) if is_mixed else as_matrix(centers, "the medoids")
    )


def load(path: str | os.PathLike[str]) -> Any:
    """Open a file from `save` or from `--model` as a fitted estimator.

    If it was fitted with `--scale`, its methods take rows in the original units, which are those of
    `cluster_centers_`; distances and the inertia are in the scaled ones.
    """
    saved = _native.load(os.fsencode(path))
    try:
        details = json.loads(saved.details)
        model = _ESTIMATORS[saved.estimator](**details.get("parameters", {}))
        attributes = dict(details.get("attributes", {}))
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{os.fspath(path)}: the model is damaged: {error!r}") from error
    vars(model).update({name: attributes[name] for name in _ATTRIBUTES if name in attributes})
    columns, scaling, centers = saved.columns, saved.scaling, saved.centers
    model.inertia_, model.n_iter_, model.stop_reason_ = (
        saved.inertia,
        saved.n_iter,
        saved.stop_reason,
    )
    model.n_features_in_ = len(columns.positions)
    if columns.names:
        model.feature_names_in_ = np.array(columns.names, dtype=object)
    scaled = centers if scaling.offsets else None
    model._origin = Origin(
        columns.positions, columns.file_cols, scaling.offsets, scaling.scales, scaled
    )
    if scaled is not None:
        centers = _native.scale(scaled, scaling.offsets, scaling.scales, True)
    model.cluster_centers_ = centers
    if isinstance(model, KMedoids):
        _load_medoids(saved, model)
    else:
        model._metric = saved.distance[0]
    return model


def _load_medoids(saved: _native.Model, model: KMedoids) -> None:
    model.medoid_indices_ = np.array(saved.medoids, dtype=np.intp)
    model._fitted_metric, model._ranges = saved.distance
    model._categories = {}
    for column, names in saved.columns.categories.items():
        is_truth = set(names) <= {"True", "False"}
        values = [name == "True" for name in names] if is_truth else names
        model._categories[column] = {value: code for code, value in enumerate(values)}
    if len(model.cluster_centers_) == 0:
        model._fitted_metric, model.cluster_centers_ = "precomputed", None
    elif model._categories:
        model.cluster_centers_ = decode(model.cluster_centers_, model._categories)
