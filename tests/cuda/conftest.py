"""These tests run on the stand-in, or on a real GPU if NUCLEATE_TEST_REAL_GPU is set."""

import ctypes
import os
from pathlib import Path

import numpy as np
import pytest

import fake_framework
import nucleate

STAND_IN = Path(__file__).parents[2] / "build/native/stand_ins/libnucleate_cuda.so"
IS_REAL = "NUCLEATE_TEST_REAL_GPU" in os.environ


def pytest_configure():
    if not IS_REAL and STAND_IN.exists():
        ctypes.CDLL(str(STAND_IN))  # The library then finds it loaded, under the module's name.


@pytest.fixture(autouse=True)
def _needs_a_device():
    if not IS_REAL and not STAND_IN.exists():
        pytest.skip("the stand-in is not built")
    assert "cuda:0" in nucleate.devices()


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(params=["torch", "cupy", "jax.numpy"] if IS_REAL else ["fake"])
def to_gpu(request):
    """Puts a NumPy array on the GPU, in one framework."""
    if request.param == "fake":
        return fake_framework.upload
    framework = pytest.importorskip(request.param)
    return (
        (lambda x: framework.from_numpy(x).cuda())
        if request.param == "torch"
        else framework.asarray
    )


@pytest.fixture
def to_host():
    return lambda x: np.asarray(
        x.cpu() if hasattr(x, "cpu") else x.get() if hasattr(x, "get") else x
    )
