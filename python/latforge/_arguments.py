"""Keywords as the named arguments of a launch, and its sums as a dict."""

import ctypes
import numbers
from collections.abc import Mapping
from typing import Any, cast

import numpy as np

from . import _abi
from ._marshal import pointer, refuse, struct, to_c
from .context import Context, Handle
from .errors import ArgumentError
from .field import Field, expect_field
from .scalars import Scalars

RESULT_TYPES: dict[str, np.dtype[Any]] = {"result": np.dtype(float), "complex-result": np.dtype(complex)}

ARRAY_TYPES: dict[str, np.dtype[Any]] = {
    "real": np.dtype(float),
    "complex": np.dtype(complex),
    "integer": np.dtype(np.int64),
}


def is_array(value: object) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def by_name(keywords: Mapping[str, object]) -> dict[str, object]:
    """`in_` is the argument "in", and likewise for any other name that Python or the call has taken."""
    return {name.removesuffix("_"): value for name, value in keywords.items()}


def kind_of(value: object) -> str:
    if isinstance(value, Scalars):
        return value._kind
    if is_array(value):
        return "complex" if np.iscomplexobj(cast(Any, value)) else "real"
    return "field" if isinstance(value, Field) else "real" if isinstance(value, numbers.Real) else "complex"


def parameters_of(kernel: Handle) -> tuple[dict[str, Any], dict[str, str]]:
    """The kernel's lf_variant, and the kind of each argument.

    The first also has the tile of each of its `sets`, the scalars that are `sliced`, the `ranges` of its integers,
    and the `shapes` of its arrays, in which an extent may be the name of an integer argument.
    """
    context = kernel.context
    with context._turn.lock:
        variant = context._run("lf_kernel_variant", [kernel])
        found = [context._ask("lf_variant_parameter", variant, i) for i in range(variant.contents.parameter_count)]
        sets = {p["name"]: p["tile"] for p in found if p["is_set"]}
        shapes = {
            p["name"]: tuple(found[i]["name"] if i >= 0 else n for n, i in zip(p["shape"], p["sized_by"], strict=True))[
                : p["axes"]
            ]
            for p in found
            if p["axes"]
        }
        ranges = {p["name"]: range(p["low"], p["top"] + 1) for p in found if p["kind"] == "integer"}
        more = {
            "sets": sets,
            "shapes": shapes,
            "ranges": ranges,
            "sliced": {p["name"] for p in found if p["per_slice"]},
        }
        return context._ask("lf_kernel_variant", kernel) | more, {p["name"]: p["kind"] for p in found}


def _device_argument(context: Context, name: str, kind: str, value: Scalars) -> Any:
    if kind != value._kind:
        raise ArgumentError(f"{name} is a {kind} argument, but the Scalars given serve as a {value._kind} one")
    argument = struct(_abi.lf_arg, name=name, kind=f"device-{kind}")
    made = context._run(f"lf_arg_device_{kind.replace('-', '_')}", [None, value._handle, value._at])
    setattr(argument, "as", getattr(made, "as"))
    return argument


def _array_argument(name: str, kind: str, value: Any) -> Any:
    """`value` is as `host_array` leaves it, and must outlive the argument."""
    argument = struct(_abi.lf_arg, name=name, kind=f"{kind}-array")
    held = getattr(argument, "as").array
    held.values, held.count = value.ctypes.data, value.size
    return argument


def host_array(name: str, kind: str, value: Any) -> Any:
    """Contiguous, and of the type that the library takes for a scalar of that kind."""
    try:
        return np.ascontiguousarray(np.asarray(value).astype(ARRAY_TYPES[kind], casting="same_kind"))
    except (TypeError, ValueError):
        raise refuse(name, value, f"an array of {kind} numbers") from None


def _argument(context: Context, name: str, kind: str, value: Any) -> Any:
    if isinstance(value, Scalars):
        return _device_argument(context, name, kind, value)
    if kind in ARRAY_TYPES and is_array(value):
        return _array_argument(name, kind, value)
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
    given: Mapping[str, object],
    shapes: Mapping[str, tuple[int, ...]],
    vectors: int,
) -> dict[str, Any]:
    """`call` is a function's name and its arguments before the list. The library refuses names that it lacks.

    `shapes` has that of each result, and of each scalar whose signature gives it one. `vectors` is the length of the
    sets that the launch runs along, or 1.
    """
    values = dict(given)
    for name, value in given.items():
        kind = kinds.get(name) or kind_of(value)
        if kind in RESULT_TYPES and not isinstance(value, Scalars):
            raise TypeError(f"{name} is a result, which is returned rather than given")
        if kind in ARRAY_TYPES and is_array(value):
            value = values[name] = host_array(name, kind, value)
        if not isinstance(value, Scalars | np.ndarray) or not (value.shape or isinstance(value, Scalars)):
            continue
        # The library knows only where the whole array ends, and not a view of it.
        if name in shapes and value.shape != shapes[name]:
            what = "its Scalars have" if isinstance(value, Scalars) else "its array has"
            role = "result" if kind in RESULT_TYPES else "scalar"
            raise ArgumentError(f"the {role} {name} has the shape {shapes[name]}, but {what} {value.shape}")
        if name not in shapes and vectors > 1 and value.shape[:1] != (vectors,):
            raise ArgumentError(f"{name} needs an entry for each of {vectors} vectors, but has the shape {value.shape}")
    results = {
        name: np.zeros(shapes[name], RESULT_TYPES[kind])
        for name, kind in kinds.items()
        if kind in RESULT_TYPES and name not in values
    }
    with context._turn.lock:
        context._call(*call, argument_list(context, kinds, {**values, **results}))
    return {name: array if array.shape else array.item() for name, array in results.items()}
