"""Fields from the arrays of other libraries: copies, and views of their memory."""

from __future__ import annotations

import ctypes
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import _exchange
from ._marshal import from_c
from ._shapes import REAL_KINDS, plain_order, read_shape
from .context import Context, default_context
from .errors import ArgumentError
from .field import Field, Storage, expect_lattice, field_params
from .lattice import Lattice

if TYPE_CHECKING:
    from typing_extensions import Unpack

PRECISIONS = {"complex128": "double", "float64": "double", "complex64": "single", "float32": "single"}
PRECISIONS |= {"int16": "half", "int8": "quarter"}


def _lattice_for(extent: tuple[int, ...], where: Lattice | Context | None) -> Lattice:
    if isinstance(where, Lattice):
        if where.extent != extent:
            raise ArgumentError(
                f"the array has the extents {extent} along x, y, z, t, but this rank has {where.extent}"
            )
        return where
    context = default_context(where)
    if context.ranks > 1:
        raise ArgumentError("with several ranks an array is one rank's part, so give the Lattice as `on`")
    return Lattice(extent, context=context)


def _agree(found: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    for name in found.keys() & given.keys():
        if given[name] != found[name]:
            raise ArgumentError(f"{name} is {given[name]!r}, but the array's is {found[name]!r}")
    return given | found


def from_numpy(array: ArrayLike, kind: str, on: Lattice | Context | None = None, **storage: Unpack[Storage]) -> Field:
    """A new field of any kind but "clover", with a copy of a host array, shaped as `to_numpy()` is."""
    values = np.asarray(array)
    extent, found = read_shape(kind, values.shape)
    field = Field(_lattice_for(extent, on), kind, **_agree(found, dict(storage)))
    field.assign(values)
    return field


def _check_device(memory: _exchange.Memory, context: Context) -> None:
    if memory.gpu is not None and memory.gpu != context._gpu:
        own = "the CPU" if context._gpu is None else f"GPU {context._gpu}"
        raise ArgumentError(
            f"the array is on GPU {memory.gpu}, but the context is on {own}; "
            f'wrap it on a Context("cuda", device={memory.gpu})'
        )


def wrap(array: object, kind: str, on: Lattice | Context | None = None, **storage: Unpack[Storage]) -> Field:
    """A field in the memory of an array of NumPy, CuPy, PyTorch or the like, which it keeps alive. No copy is made.

    The array is real or complex, and shaped, as `to_numpy()` is. Given an `order`, it may instead have any shape and
    be real: `on` is then a Lattice, and the keywords say how the memory is laid out.
    """
    memory = _exchange.borrow(array)
    is_shaped = "order" not in storage
    is_real = kind in REAL_KINDS
    if str(memory.dtype) not in PRECISIONS or (is_shaped and memory.dtype.kind != ("f" if is_real else "c")):
        expected = "float64 or float32" if is_real else "complex128 or complex64, or reals and an order"
        raise ArgumentError(f"the array holds {memory.dtype}; expected {expected}")
    found: dict[str, Any] = {"kind": kind, "precision": PRECISIONS[str(memory.dtype)]}
    if is_shaped:
        extent, sizes = read_shape(kind, memory.shape)
        lattice = _lattice_for(extent, on)
        found |= sizes | {"order": plain_order(kind), "site_order": "lexicographic", "parity": "both"}
    elif on is None:
        raise ArgumentError("an array with an order needs its Lattice as `on`")
    else:
        lattice = expect_lattice(on)
    context = lattice.context
    _check_device(memory, context)
    found["location"] = "host" if memory.gpu is None and context.backend == "cuda" else "device"
    params, needed = field_params(_agree(found, dict(storage))), ctypes.c_size_t()
    context._call("lf_field_bytes", lattice, params, needed)
    # Links in QDP's orders are four arrays, which here lie end to end.
    pieces = 4 if from_c(params.kind) == "links" and from_c(params.order).startswith("qdp") else 1
    if memory.bytes != pieces * needed.value:
        raise ArgumentError(f"the array has {memory.bytes} bytes, but the field has {pieces * needed.value}")
    starts = (ctypes.c_void_p * 4)(*(memory.address + i * needed.value for i in range(pieces)))
    field = Field._unfilled(context, kept=memory.owner)
    context._share(field)
    context._call("lf_field_wrap", lattice, params, starts, needed.value, field)
    return field
