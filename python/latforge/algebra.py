"""Vector updates and sums on spinor fields. docs/blas.md has the language of expressions."""

import ctypes
import weakref
from typing import Any

from . import _abi
from ._arguments import by_name, kind_of, launch, parameters_of
from ._marshal import struct
from .context import Context, Handle
from .errors import ArgumentError
from .field import Field, expect_field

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
    expression: str, /, parity: str | None = None, slices: bool = False, **arguments: Field | complex
) -> dict[str, Any]:
    """Runs an expression such as "y += a*x; s = norm2(y)" as one kernel, and returns its sums by name.

    A sum is a number, or an array with an axis over the members of a set and, with `slices`, one over time.
    """
    values = by_name(arguments)
    model = next((value for value in values.values() if isinstance(value, Field)), None)
    if model is None:
        raise ArgumentError("an expression needs at least one Field among its keywords")
    given = {name: kind_of(value) for name, value in values.items()}
    known, key = _kinds.setdefault(model.context, {}), (expression, *given.items())
    if key not in known:
        known[key] = _resolve(expression, given, model)
    count = model.storage["count"]
    shape = ((count,) if count > 1 else ()) + (model.lattice.dims[3:] if slices else ())
    call = ("lf_blas_run_slices" if slices else "lf_blas_run", expression, parity)
    return launch(model.context, call, known[key], values, shape)


def norm2(x: Field) -> Any:
    """|x|^2: a float, or an array over the members of a set."""
    return blas("s = norm2(x)", x=expect_field("x", x))["s"]


def dot(x: Field, y: Field) -> Any:
    """x^+ y: a complex number, or an array over the members of a set."""
    return blas("s = cdot(x, y)", x=expect_field("x", x), y=expect_field("y", y))["s"]


def axpy(a: complex, x: Field, y: Field) -> None:
    """y += a x"""
    blas("y += a*x", x=expect_field("x", x), y=expect_field("y", y), a=a)
