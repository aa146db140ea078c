"""Keywords as the named arguments of a launch, and its sums as a dict."""

import ctypes
import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _abi
from ._marshal import pointer, refuse, struct, to_c
from .context import Context, Handle
from .errors import ArgumentError
from .field import Field, expect_field
from .scalars import Scalars

RESULT_TYPES: dict[str, np.dtype[Any]] = {"result": np.dtype(float), "complex-result": np.dtype(complex)}


def by_name(keywords: Mapping[str, object]) -> dict[str, object]:
    """`in_` is the argument "in", and likewise for any other name that Python or the call has taken."""
    return {name.removesuffix("_"): value for name, value in keywords.items()}


def kind_of(value: object) -> str:
    if isinstance(value, Scalars):
        return value._kind
    return "field" if isinstance(value, Field) else "real" if isinstance(value, numbers.Real) else "complex"


def parameters_of(kernel: Handle) -> tuple[dict[str, Any], dict[str, str]]:
    """The kernel's lf_variant, with the tile of each of its `sets`, and the kind of each argument."""
    context = kernel.context
    with context._turn.lock:
        variant = context._run("lf_kernel_variant", [kernel])
        found = [context._ask("lf_variant_parameter", variant, i) for i in range(variant.contents.parameter_count)]
        sets = {p["name"]: p["tile"] for p in found if p["is_set"]}
        return context._ask("lf_kernel_variant", kernel) | {"sets": sets}, {p["name"]: p["kind"] for p in found}


def _device_argument(context: Context, name: str, kind: str, value: Scalars) -> Any:
    if kind != value._kind:
        raise ArgumentError(f"{name} is a {kind} argument, but the Scalars given serve as a {value._kind} one")
    argument = struct(_abi.lf_arg, name=name, kind=f"device-{kind}")
    made = context._run(f"lf_arg_device_{kind.replace('-', '_')}", [None, value._handle, value._at])
    setattr(argument, "as", getattr(made, "as"))
    return argument


def _argument(context: Context, name: str, kind: str, value: Any) -> Any:
    if isinstance(value, Scalars):
        return _device_argument(context, name, kind, value)
    argument = struct(_abi.lf_arg, name=name, kind=kind)
    held = getattr(argument, "as")
    if kind == "field":
        held.field = context._address(name, expect_field(name, value))
    elif kind == "real":
        held.real = to_c(ctypes.c_double, name, value)
    elif kind == "integer":
        held.integer = to_c(ctypes.c_int64, name, value)
    elif kind in RESULT_TYPES:
        held.result = pointer(value)
    elif isinstance(value, numbers.Complex):
        held.number = _abi.lf_complex(complex(value).real, complex(value).imag)
    else:
        raise refuse(name, value, "a Field or a number")
    return argument


def argument_list(context: Context, kinds: Mapping[str, str], values: Mapping[str, object]) -> Any:
    """It holds bare addresses, so it is good only for as long as the caller holds the context's lock."""
    listed = [_argument(context, name, kinds.get(name) or kind_of(value), value) for name, value in values.items()]
    return (_abi.lf_arg * (len(listed) + 1))(*listed)


def launch(
    context: Context,
    call: tuple[Any, ...],
    kinds: Mapping[str, str],
    values: Mapping[str, object],
    result_shape: tuple[int, ...],
    vectors: int,
) -> dict[str, Any]:
    """`call` is a function's name and its arguments before the list. The library refuses names that it lacks.

    `vectors` is the length of the sets that the launch runs along, or 1.
    """
    for name, value in values.items():
        if isinstance(value, Scalars) and vectors > 1 and value.shape[:1] != (vectors,):
            raise ArgumentError(f"{name} needs an entry for each of {vectors} vectors, but has the shape {value.shape}")
    results = {name: np.zeros(result_shape, RESULT_TYPES[kind]) for name, kind in kinds.items() if kind in RESULT_TYPES}
    for name in results.keys() & values.keys():
        place = values[name]
        if not isinstance(place, Scalars):
            raise TypeError(f"{name} is a result, which is returned rather than given")
        # The library knows only where the whole array ends, and not a view of it.
        if place.shape != result_shape:
            raise ArgumentError(f"the result {name} has the shape {result_shape}, but its Scalars have {place.shape}")
        del results[name]
    with context._turn.lock:
        context._call(*call, argument_list(context, kinds, {**values, **results}))
    return {name: array if result_shape else array.item() for name, array in results.items()}
