"""The least array library that speaks DLPack, over the stand-in's memory."""

import ctypes
import struct

import numpy as np

from nucleate import _native

float32, float64 = np.float32, np.float64


class Array:
    """As with a real one, its values may be pending until a consumer names a stream."""

    def __init__(self, memory, shape, dtype, pending=None):
        self.memory, self.shape, self.dtype, self.pending = memory, shape, np.dtype(dtype), pending

    def __dlpack_device__(self):
        return 2, 0

    def __dlpack__(self, *, stream=None, max_version=None):
        if stream == 1 and self.pending is not None:
            _native.gpu_copy(self.memory, self.pending)
            self.pending = None
        return self.memory.__dlpack__(max_version=max_version)

    def get(self):
        values = np.empty(self.shape, self.dtype)
        _native.gpu_copy(values, self.memory)
        return values if self.pending is None else self.pending


def upload(values):
    memory = _native.gpu_empty(values.shape, np.empty(1, values.dtype), 0)
    return Array(memory, values.shape, values.dtype, np.ascontiguousarray(values))


def asarray(array, dtype):
    return upload(array.get().astype(dtype))


def from_dlpack(memory):
    capsule = memory.__dlpack__()
    pointer_of = ctypes.pythonapi.PyCapsule_GetPointer
    pointer_of.restype, pointer_of.argtypes = ctypes.c_void_p, [ctypes.py_object, ctypes.c_char_p]
    # A DLTensor: data, device type and id, dimensions, type code, bits and lanes, and the shape.
    header = ctypes.string_at(pointer_of(capsule, b"dltensor"), 32)
    _, device_type, _, ndim, code, bits, _, shape = struct.unpack("PiiiBBHP", header)
    assert device_type == 2
    lengths = struct.unpack(f"{ndim}q", ctypes.string_at(shape, 8 * ndim))
    return Array(memory, lengths, f"{'iuf'[code]}{bits // 8}")
