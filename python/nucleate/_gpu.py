"""PyTorch's, CuPy's and JAX's arrays on a GPU, which come and go by DLPack."""

import sys
from contextlib import nullcontext
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from nucleate import _native

Output = TypeVar("Output")

_CUDA_DEVICE = 2
_LEGACY_DEFAULT_STREAM = 1


def is_on_gpu(array: Any) -> bool:
    return (
        not isinstance(array, np.ndarray)
        and hasattr(type(array), "__dlpack_device__")
        and array.__dlpack_device__()[0] == _CUDA_DEVICE
    )


def _framework(array: Any) -> Any:
    if hasattr(array, "__array_namespace__"):
        return array.__array_namespace__()
    modules = (sys.modules.get(kind.__module__.partition(".")[0]) for kind in type(array).__mro__)
    return next(module for module in modules if hasattr(module, "from_dlpack"))


def _is_dense(array: Any) -> bool:
    """Whether it is in row order with no gaps, as a JAX array always is."""
    if hasattr(array, "is_contiguous"):
        return bool(array.is_contiguous())
    return not hasattr(array, "flags") or bool(array.flags.c_contiguous)


def _on_gpu_of(array: Any) -> Any:
    """PyTorch and CuPy order the work of their current GPU alone."""
    cuda = getattr(_framework(array), "cuda", None)
    if cuda is None:
        return nullcontext()
    select = cuda.Device if hasattr(cuda, "Device") else cuda.device
    return select(int(array.__dlpack_device__()[1]))


class GpuArray:
    """A user's array as dense floats, converted on its own GPU if it must be."""

    def __init__(self, array: Any, name: str) -> None:
        framework = _framework(array)
        kind = str(array.dtype).rpartition(".")[2]
        if "complex" in kind:
            raise ValueError(f"{name} is complex; it needs real numbers")
        is_wide = kind.endswith("64") or kind.endswith("int32")
        self.dtype = np.dtype(np.float64 if is_wide else np.float32)
        if hasattr(array, "detach"):
            array = array.detach()
        self.shape: tuple[int, ...] = tuple(array.shape)
        with _on_gpu_of(array):
            if kind != self.dtype.name:
                array = framework.asarray(array, dtype=getattr(framework, self.dtype.name))
                # JAX keeps to float32 unless it is told otherwise.
                self.dtype = np.dtype(str(array.dtype).rpartition(".")[2])
            self._array = array if _is_dense(array) else (array.reshape(-1) * 1).reshape(self.shape)

    def __len__(self) -> int:
        return self.shape[0]

    def __dlpack_device__(self) -> Any:
        return self._array.__dlpack_device__()

    def __dlpack__(self, **_: Any) -> Any:
        """The extension names no stream. Its own streams wait for the legacy default one."""
        with _on_gpu_of(self._array):
            return self._array.__dlpack__(stream=_LEGACY_DEFAULT_STREAM)

    def to_host(self) -> NDArray[Any]:
        copy = np.empty(self.shape, self.dtype)
        if copy.size:
            _native.gpu_copy(copy, self)
        return copy


def on_host(array: Any, name: str) -> Any:
    return GpuArray(array, name).to_host() if is_on_gpu(array) else array


def empty_beside(points: Any, shape: tuple[int, ...], dtype: DTypeLike) -> Any:
    """An output for the extension to fill, in the same memory as `points`."""
    if not is_on_gpu(points):
        return np.empty(shape, dtype)
    return _native.gpu_empty(shape, np.empty(1, dtype), int(points.__dlpack_device__()[1]))


def like(X: Any, output: Output) -> Output:
    """An output in the framework and on the GPU of `X`, if that is on one."""
    if not is_on_gpu(X):
        return output
    on_gpu: Any = output
    if isinstance(output, np.ndarray):
        on_gpu = empty_beside(X, output.shape, output.dtype)
        _native.gpu_copy(on_gpu, np.ascontiguousarray(output))
    return cast(Output, _framework(X).from_dlpack(on_gpu))


def following(X: Any, device: Any) -> Any:
    """`device`, with "auto" or "cuda" replaced by the GPU that `X` is on, if any."""
    follows = is_on_gpu(X) and device in ("auto", "cuda")
    return f"cuda:{X.__dlpack_device__()[1]}" if follows else device
