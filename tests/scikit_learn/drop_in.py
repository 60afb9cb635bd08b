"""A pytest plug-in that turns scikit-learn's own k-means tests on our estimators.

pytest -p drop_in -W default --pyargs sklearn.cluster.tests.test_k_means
"""

import inspect

import pytest
import sklearn.cluster

import nucleate

sklearn.cluster.KMeans = nucleate.KMeans
sklearn.cluster.MiniBatchKMeans = nucleate.MiniBatchKMeans

# docs/migration.md tells users of each.
DIFFERENCES = {
    "it reads a private attribute": [
        "test_kmeans_init_auto_with_initial_centroids",
        "test_minibatch_kmeans_init_size",
        "test_n_init_auto",
        "test_sample_weight_init",
        "test_sample_weight_zero",
    ],
    "verbose shows a progress bar": ["test_kmeans_verbose", "test_minibatch_declared_convergence"],
    "errors have other words": ["test_wrong_params"],
    "the default algorithm is a search": ["test_dense_sparse", "test_kmeans_elkan_results"],
    "elkan is as quick as lloyd for one cluster": ["test_warning_elkan_1_cluster"],
}
REASONS = {test: reason for reason, tests in DIFFERENCES.items() for test in tests}


def pytest_collection_modifyitems(items):
    """Leaves out the tests of scikit-learn's functions, which never reach our code."""
    items[:] = [
        item
        for item in items
        if any(name in inspect.getsource(item.function) for name in ("KMeans(", "Estimator("))
    ]
    for item in items:
        if item.originalname in REASONS:
            item.add_marker(pytest.mark.xfail(reason=REASONS[item.originalname]))
