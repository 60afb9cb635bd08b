"""The Python package on a GPU: every result equals the CPU's."""

import os
import pickle
from functools import partial

import numpy as np
import pytest

import nucleate
from nucleate import KMeans, KMedoids, SubclusterKMeans

estimators = pytest.mark.parametrize(
    "new",
    [
        partial(KMeans, algorithm="lloyd"),
        partial(KMeans, algorithm="lloyd", metric="cosine"),
        SubclusterKMeans,
        KMedoids,
    ],
    ids=["lloyd", "cosine", "subcluster", "medoids"],
)


def fitted(model):
    return model.cluster_centers_.tobytes(), model.labels_.tobytes(), model.inertia_


@estimators
@pytest.mark.parametrize("d", [2, 5, 20])
def test_host_arrays_run_there_only_if_asked(rng, new, d):
    X, w = rng.random((300, d)), rng.random(300)
    on_cpu, on_gpu = (
        new(5, random_state=0, device=at).fit(X, sample_weight=w) for at in ("auto", "cuda")
    )
    assert (on_cpu.device_, on_gpu.device_) == ("cpu", "cuda:0")
    assert fitted(on_gpu) == fitted(on_cpu)
    np.testing.assert_array_equal(on_gpu.predict(X), on_cpu.labels_)


@estimators
@pytest.mark.parametrize("dtype", ["f4", "f2", "u1"])
def test_gpu_arrays_come_in_and_go_out(rng, to_gpu, to_host, new, dtype):
    X, w = rng.integers(0, 99, (200, 12)).astype(dtype), rng.random(200, dtype="f4")
    expected = new(4, random_state=0).fit(X, sample_weight=w)
    model, rows = new(4, random_state=0), to_gpu(X)
    labels = model.fit_predict(rows, sample_weight=to_gpu(w))
    assert (model.device_, fitted(model)) == ("cuda:0", fitted(expected))
    outputs = [labels, model.predict(rows), model.transform(rows)]
    assert {type(output) for output in outputs} == {type(rows)}
    np.testing.assert_array_equal([to_host(labels), to_host(outputs[1])], [expected.labels_] * 2)
    np.testing.assert_allclose(to_host(outputs[2]), expected.transform(X), rtol=1e-5)
    assert model.score(rows) == expected.score(X)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict(X), expected.labels_)


@pytest.mark.parametrize(("d", "algorithm"), [(3, "auto"), (20, "lloyd")])
@pytest.mark.parametrize("size_max", [None, 55])
def test_the_default_searches_only_on_short_rows(rng, to_gpu, d, algorithm, size_max):
    X = rng.random((200, d), dtype="f4")
    expected = KMeans(4, algorithm=algorithm, size_max=size_max, random_state=0).fit(X)
    model = KMeans(4, size_max=size_max, random_state=0).fit(to_gpu(X))
    assert (model.device_, fitted(model)) == ("cuda:0", fitted(expected))


def test_top_centres_come_back_on_the_gpu(rng, to_gpu, to_host):
    X = rng.random((50, 5), dtype="f4")
    ours, expected = (nucleate.assign(to(X), X[:9], 3) for to in (to_gpu, np.asarray))
    np.testing.assert_array_equal(to_host(ours[0]), expected[0])
    np.testing.assert_allclose(to_host(ours[1]), expected[1], rtol=1e-7)  # JAX narrows them.


def test_functions_take_gpu_arrays(rng, to_gpu, to_host):
    X = rng.random((3, 100, 2), dtype="f4")
    ours, expected = (nucleate.assign(to(X[0]), to(X[1, :7])) for to in (to_gpu, np.asarray))
    np.testing.assert_array_equal(to_host(ours[0]), expected[0])
    np.testing.assert_allclose(to_host(ours[1]), expected[1], rtol=1e-7)  # JAX narrows them.
    ours, expected = (
        nucleate.kmeans_batch(to(X), 6, random_state=0) for to in (to_gpu, np.asarray)
    )
    np.testing.assert_array_equal(to_host(ours.centers), expected.centers)
    ours, expected = (nucleate.compress(to(X[0]), random_state=0) for to in (to_gpu, np.asarray))
    np.testing.assert_array_equal(to_host(ours[0]), expected[0])


def test_a_named_device_wins_over_the_arrays(rng, to_gpu, to_host):
    X = rng.random((100, 3), dtype="f4")
    model = KMeans(3, init=to_gpu(X[:3]), device="cpu").fit(to_gpu(X))
    assert (model.device_, fitted(model)) == ("cpu", fitted(KMeans(3, init=X[:3]).fit(X)))
    np.testing.assert_array_equal(to_host(model.predict(to_gpu(X))), model.labels_)


def test_bad_gpu_arrays_are_named(rng, to_gpu):
    X = rng.random((100, 12), dtype="f4")
    model = KMeans(3).fit(to_gpu(X))
    with pytest.raises(ValueError, match="X has 4 features, but KMeans is expecting 12"):
        model.predict(to_gpu(X[:, :4].copy()))
    with pytest.raises(ValueError, match="needs two dimensions"):
        model.predict(to_gpu(X[0]))
    X[41, 7] = np.nan
    with pytest.raises(ValueError, match="NaN at row 41, column 7"):
        model.fit(to_gpu(X))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_is_told_why_it_cannot_use_the_gpu():
    if (child := os.fork()) == 0:
        try:
            KMeans(1, device="cuda").fit([[1.0]])
        except RuntimeError as error:
            os._exit(0 if "forked" in str(error) else 1)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0


@pytest.mark.skipif("NUCLEATE_TEST_REAL_GPU" not in os.environ, reason="needs real streams")
def test_waits_for_work_on_another_stream():
    torch = pytest.importorskip("torch")
    with torch.cuda.stream(torch.cuda.Stream()):
        X = torch.zeros(16, 1000, device="cuda", requires_grad=True).T
        torch.cuda._sleep(10**9)
        assert KMeans(1).fit(X + 1).cluster_centers_.tolist() == [[1] * 16]
