"""Vector updates and sums on fields. docs/blas.md has the language of expressions."""

import ctypes
import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _abi
from ._arguments import RESULT_TYPES, by_name, kind_of, launch, parameters_of
from ._marshal import pointer, struct
from ._shapes import REAL_KINDS
from .context import Context, Handle
from .errors import ArgumentError
from .field import Field, expect_field
from .scalars import Scalars

# Resolving an expression takes far longer than a launch.
_kinds: weakref.WeakKeyDictionary[Context, dict[tuple[object, ...], dict[str, str]]] = weakref.WeakKeyDictionary()


def _resolve(expression: str, given: dict[str, str], model: Field) -> dict[str, str]:
    """The kind of each name in the expression, its results included."""
    names = {kind: [name for name in given if given[name] == kind] for kind in ("field", "real", "complex")}
    storage = ctypes.pointer(struct(_abi.lf_field_params, **model.storage))
    fields = [struct(_abi.lf_spec_field, name=name, storage=storage) for name in names["field"]]
    spec = struct(
        _abi.lf_spec,
        kernel="blas",
        expression=expression,
        nc=storage.contents.nc,
        ns=storage.contents.ns,
        fields=(_abi.lf_spec_field * (len(fields) + 1))(*fields),
        real_scalars=" ".join(names["real"]),
        complex_scalars=" ".join(names["complex"]),
    )
    kernel = Handle(model.context)
    model.context._call("lf_kernel_from_spec", model.lattice, spec, kernel)
    return parameters_of(kernel)[1]


def blas(
    expression: str, /, parity: str | None = None, slices: bool = False, **arguments: Field | Scalars | ArrayLike
) -> dict[str, Any]:
    """Runs an expression such as "y += a*x; s = norm2(y)" as one kernel, and returns its sums by name.

    A sum is a number, or an array with an axis over the vectors of a set and, with `slices`, one over time.
    A scalar may be `Scalars`, and a sum that is given their `out` stays on the device and is not returned.
    """
    values = by_name(arguments)
    model = next((value for value in values.values() if isinstance(value, Field)), None)
    if model is None:
        raise ArgumentError("an expression needs at least one Field among its keywords")
    given = {name: kind_of(value) for name, value in values.items()}
    known, key = _kinds.setdefault(model.context, {}), (expression, *given.items())
    if key not in known:
        known[key] = _resolve(expression, given, model)
    count = model.vectors
    shape = ((count,) if count > 1 else ()) + (model.lattice.dims[3:] if slices else ())
    shapes = {name: shape for name, kind in known[key].items() if kind in RESULT_TYPES}
    call = ("lf_blas_run_slices" if slices else "lf_blas_run", expression, parity)
    return launch(model.context, call, known[key], values, shapes, count)


def norm2(x: Field) -> Any:
    """|x|^2: a float, or an array over the members of a set."""
    return blas("s = norm2(x)", x=expect_field("x", x))["s"]


def dot(x: Field, y: Field) -> Any:
    """x^+ y: a number, which is real if the fields are, or an array over the members of a set."""
    is_real = expect_field("x", x).storage["kind"] in REAL_KINDS
    return blas("s = redot(x, y)" if is_real else "s = cdot(x, y)", x=x, y=expect_field("y", y))["s"]


def axpy(a: complex | Scalars, x: Field, y: Field) -> None:
    """y += a x"""
    blas("y += a*x", x=expect_field("x", x), y=expect_field("y", y), a=a)


Vectors = Field | Sequence[Field]


def _block(function: str, before: tuple[Any, ...], sides: list[list[Field]]) -> None:
    context, lists = sides[0][0].context, []
    with context._turn.lock:
        for name, side in zip("xy", sides, strict=True):
            lists += [(ctypes.c_void_p * len(side))(*(context._address(name, field) for field in side)), len(side)]
        context._call(function, *before, *lists)


def _sides(x: Vectors, y: Vectors) -> tuple[list[list[Field]], tuple[int, ...]]:
    """The fields of a block's rows and columns, and the shape of its matrix."""
    sides = [
        [expect_field(name, field) for field in (side if isinstance(side, Sequence) else [side])]
        for name, side in (("x", x), ("y", y))
    ]
    if not all(sides):
        raise ArgumentError("a block needs at least one x and one y")
    return sides, tuple(sum(field.storage["count"] for field in side) for side in sides)


def _whole_matrix(name: str, matrix: Scalars, shape: tuple[int, ...]) -> Handle:
    if not isinstance(matrix, Scalars) or matrix.shape != shape or matrix.dtype.kind != "c" or matrix._at:
        raise ArgumentError(f"{name} is {matrix!r}; expected complex Scalars of shape {shape} that are no view")
    return matrix._handle


def block_dot(x: Vectors, y: Vectors, out: Scalars | None = None) -> NDArray[Any] | None:
    """The matrix of all x_i^+ y_j, for two sets or lists of fields. With `out`, it is left there on the device."""
    sides, shape = _sides(x, y)
    if out is not None:
        _block("lf_blas_block_dot_on_device", (_whole_matrix("out", out, shape),), sides)
        return None
    dots = np.empty(shape, complex)
    _block("lf_blas_block_dot", (pointer(dots, _abi.lf_complex),), sides)
    return dots


def block_axpy(a: ArrayLike | Scalars, x: Vectors, y: Vectors, factor: float = 1) -> None:
    """y_j += factor sum_i a[i, j] x_i, for two sets or lists of fields."""
    sides, shape = _sides(x, y)
    if isinstance(a, Scalars):
        _block("lf_blas_block_caxpy_on_device", (factor, _whole_matrix("a", a, shape)), sides)
        return
    matrix = np.ascontiguousarray(factor * np.asarray(a), complex)
    if matrix.shape != shape:
        raise ArgumentError(f"a has the shape {matrix.shape}, but the block has {shape}")
    _block("lf_blas_block_caxpy", (pointer(matrix, _abi.lf_complex),), sides)
