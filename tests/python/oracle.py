"""The definitions in NumPy, sharing no code with the library."""

import math

import numpy as np


def col(values):
    return np.asarray(values, float)[:, None]


def squared_distances(X, centers):
    """The reference distance: column j goes to lane j mod 16, and the lanes fold in halves."""
    squares = (np.asarray(X, float)[:, None] - np.asarray(centers, float)[None]) ** 2
    lanes = np.zeros((*squares.shape[:2], 16))
    for first in range(0, squares.shape[2], 16):
        part = squares[..., first : first + 16]
        lanes[..., : part.shape[2]] += part
    for half in (8, 4, 2, 1):
        lanes = lanes[..., :half] + lanes[..., half:]
    return lanes[..., 0]


def assert_self_consistent(model, X, weights=None):
    distances = squared_distances(X, model.cluster_centers_)
    np.testing.assert_array_equal(model.labels_, distances.argmin(axis=1))
    np.testing.assert_array_equal(model.predict(X), model.labels_)
    assert model.inertia_ == math.fsum(distances.min(axis=1) * (1 if weights is None else weights))
    assert model.score(X, sample_weight=weights) == -model.inertia_


def fitted_bytes(model):
    return model.cluster_centers_.tobytes(), model.labels_.tobytes(), model.inertia_, model.n_iter_


def line_distances(places):
    return abs(col(places) - col(places).T)


def gower(X, Y, ranges):
    """A range of 0 marks categories."""
    sizes = abs(X[:, None] - Y[None])
    terms = np.where(ranges > 0, np.minimum(sizes / np.where(ranges > 0, ranges, 1), 1), sizes > 0)
    shared = ~np.isnan(sizes)
    counts = shared.sum(axis=2)
    return np.where(counts > 0, np.where(shared, terms, 0).sum(axis=2) / np.maximum(counts, 1), 1)


def service_cost(costs, sites, weights=None):
    cheapest = costs[:, list(sites)].min(axis=1)
    if weights is None:
        return math.fsum(cheapest)
    return math.fsum(cheapest[weights > 0] * weights[weights > 0])


def best_swap_cost(costs, sites, weights=None, fixed=()):
    """The lowest cost that exchanging one site can give."""
    return min(
        service_cost(costs, [*set(sites) - {closed}, opened], weights)
        for closed in set(sites) - set(fixed)
        for opened in range(costs.shape[1])
    )


def fitted_medoids(model):
    return model.medoid_indices_.tolist(), model.labels_.tobytes(), model.inertia_, model.n_iter_
