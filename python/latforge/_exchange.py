"""Memory as DLPack and the CUDA array interface describe it."""

import ctypes
import math
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np

from . import _gpu
from .errors import ArgumentError

CPU, CUDA, PINNED, MANAGED = 1, 2, 3, 13
READ_ONLY, IS_COPIED = 1, 2
TYPE_CODES = {0: "i", 1: "u", 2: "f", 5: "c"}
LEGACY_STREAM = 1


class Tensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


class VersionedTensor(ctypes.Structure):
    _fields_ = (
        ("major", ctypes.c_uint32),
        ("minor", ctypes.c_uint32),
        ("manager", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("tensor", Tensor),
    )


_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


@dataclass(frozen=True)
class Memory:
    """A contiguous, writable array. It is valid while `owner` lives. `gpu` is None on the host."""

    address: int
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    gpu: int | None
    owner: object

    @property
    def bytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    def interface(self) -> dict[str, Any]:
        """What NumPy's array interface and CUDA's have in common."""
        return {"version": 3, "data": (self.address, False), "shape": self.shape, "typestr": self.dtype.str}


def open_capsule(capsule: object) -> tuple[Tensor, VersionedTensor | None]:
    name = _capsule_name(capsule)
    if name == b"dltensor":
        return Tensor.from_address(_capsule_pointer(capsule, name)), None
    versioned = VersionedTensor.from_address(_capsule_pointer(capsule, name)) if name == b"dltensor_versioned" else None
    if versioned is None or versioned.major != 1:
        raise ArgumentError("the array's DLPack capsule is used up, or of a version beyond 1")
    return versioned.tensor, versioned


def lend(memory: Memory, max_version: tuple[int, int] | None, is_copy: bool) -> object:
    """A DLPack capsule. NumPy makes it, from a view that it never reads, and only the device is changed.

    Its deleter is then NumPy's, in C, which is safe in any thread and while the interpreter ends.
    """
    view = np.asarray(SimpleNamespace(__array_interface__=memory.interface(), owner=memory.owner))
    try:
        capsule = view.__dlpack__(max_version=max_version)
    except TypeError:
        capsule = view.__dlpack__()
    tensor, versioned = open_capsule(capsule)
    if memory.gpu is not None:
        tensor.device_type, tensor.device_id = CUDA, memory.gpu
    if versioned and is_copy:
        versioned.flags |= IS_COPIED
    return capsule


def _check_layout(shape: tuple[int, ...], strides: Any, unit: int, is_read_only: bool) -> None:
    if is_read_only:
        raise ArgumentError("the array is read-only, so it cannot be shared; copy it")
    if 0 in shape:
        raise ArgumentError(f"the array is empty, of shape {shape}")
    for axis, extent in enumerate(shape):
        if strides and extent > 1 and strides[axis] != unit * math.prod(shape[axis + 1 :]):
            raise ArgumentError("the array is not contiguous in C order, so it cannot be shared; copy it")


def _borrow_by_dlpack(array: Any) -> Memory:
    on_gpu = array.__dlpack_device__()[0] in (CUDA, MANAGED)
    stream = {"stream": LEGACY_STREAM} if on_gpu else {}
    try:
        capsule = array.__dlpack__(max_version=(1, 0), **stream)
    except TypeError:
        capsule = array.__dlpack__(**stream)
    tensor, versioned = open_capsule(capsule)
    if tensor.device_type not in (CPU, CUDA, PINNED, MANAGED):
        raise ArgumentError(f"the array is on DLPack device type {tensor.device_type}, neither the host nor CUDA")
    if tensor.code not in TYPE_CODES or tensor.lanes != 1 or tensor.bits < (64 if tensor.code == 5 else 8):
        raise ArgumentError(f"the array's type (DLPack code {tensor.code}, {tensor.bits} bits) is not a field's")
    flags = versioned.flags if versioned else 0
    if flags & IS_COPIED:
        raise ArgumentError("the array offers only a copy of its memory, so it cannot be shared")
    shape = tuple(tensor.shape[: tensor.ndim]) if tensor.ndim else ()
    _check_layout(shape, tensor.strides, 1, bool(flags & READ_ONLY))
    dtype = np.dtype(f"{TYPE_CODES[tensor.code]}{tensor.bits // 8}")
    # The capsule is left unconsumed, so that dropping it runs the producer's deleter.
    return Memory((tensor.data or 0) + tensor.byte_offset, shape, dtype, tensor.device_id if on_gpu else None, capsule)


def _borrow_by_interface(array: Any) -> Memory:
    """Its stream needs no attention, as calls on shared fields wait for all streams."""
    interface = array.__cuda_array_interface__
    address, is_read_only = interface["data"]
    shape, dtype = tuple(interface["shape"]), np.dtype(interface["typestr"])
    if interface.get("mask") is not None:
        raise ArgumentError("the array is masked, so it cannot be shared")
    _check_layout(shape, interface.get("strides"), dtype.itemsize, is_read_only)
    return Memory(address, shape, dtype, _gpu.holding(address), array)


def borrow(array: object) -> Memory:
    if hasattr(array, "__dlpack__"):
        return _borrow_by_dlpack(array)
    if hasattr(array, "__cuda_array_interface__"):
        return _borrow_by_interface(array)
    raise TypeError(f"a {type(array).__name__} has neither __dlpack__ nor __cuda_array_interface__")
