"""Kernels from specs, and by name."""

import json
import os
import weakref
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import RESULT_TYPES, argument_list, by_name, is_array, launch, parameters_of
from ._marshal import refuse
from .context import Context, Handle
from .errors import ArgumentError, SpecError
from .field import Field, expect_lattice
from .lattice import Lattice
from .scalars import Scalars

# By the kernel's address, which is its own for the life of the context. Reading them takes longer than a launch.
_parameters: weakref.WeakKeyDictionary[Context, dict[int | None, tuple[dict[str, Any], dict[str, str]]]]
_parameters = weakref.WeakKeyDictionary()


def _plain_value(value: Any) -> Any:
    """For what json does not know: NumPy's numbers and arrays, and paths."""
    return value.tolist() if hasattr(value, "tolist") else os.fspath(value)


class Kernel(Handle):
    """One variant of a kernel on a lattice. The spec is a dict, JSON text, or the Path of a file.

    `parameters` maps each argument's name to its kind, such as "field", "real" or "result".
    """

    def __init__(self, lattice: Lattice, spec: Mapping[str, Any] | str | os.PathLike[str]) -> None:
        super().__init__(expect_lattice(lattice).context)
        if isinstance(spec, os.PathLike):
            self._load(lattice, spec)
        else:
            text = spec if isinstance(spec, str) else json.dumps(dict(spec), default=_plain_value)
            self.context._call("lf_kernel_from_json", lattice, text, self)
        self._read(lattice)

    def _read(self, lattice: Lattice) -> None:
        known, address = _parameters.setdefault(self.context, {}), self._cell.value
        if address not in known:
            known[address] = parameters_of(self)
        variant, kinds = known[address]
        self.parameters: dict[str, str] = dict(kinds)
        self.name: str = variant["name"]
        self._slices = lattice.dims[3:] if variant["per_slice"] else ()
        self._takes_sets: bool = variant["takes_sets"]
        self._times: tuple[int, ...] = lattice.dims[3:]
        self._sliced: set[str] = variant["sliced"]
        self._arrays: dict[str, tuple[int | str, ...]] = variant["shapes"]
        self._ranges: dict[str, range] = variant["ranges"]
        self._tiled = [name for name, tile in variant["sets"].items() if tile]

    def _vectors(self, values: Mapping[str, object]) -> int:
        """How many the launch runs along."""
        fields = [value for value in values.values() if isinstance(value, Field) and self._takes_sets]
        return max((field.vectors for field in fields), default=1)

    def _leading_axes(self, values: Mapping[str, object]) -> tuple[int, ...]:
        """Of every result: one for the vectors that the launch runs along, or for each tiled set."""
        if not self._takes_sets and not self._tiled:
            return ()
        counts = {name: value.storage["count"] for name, value in values.items() if isinstance(value, Field)}
        vectors = self._vectors(values)
        along = (vectors,) if vectors > 1 else ()
        return (*along, *(counts.get(name, 1) for name in self._tiled))

    def _with_extents(self, values: dict[str, Any]) -> dict[str, Any]:
        """An integer that gives an extent of an array may be left out if such an array is given."""
        implied: dict[str, int] = {}
        for name in self._arrays.keys() & values.keys():
            value = values[name]
            shape = np.shape(np.array(value, object)) if is_array(value) else getattr(value, "shape", ())
            first = len(self._leading_axes(values)) if self.parameters[name] in RESULT_TYPES else 0
            implied |= {
                n: size for n, size in zip(self._arrays[name], shape[first:], strict=False) if isinstance(n, str)
            }
        return implied | values

    def _extent(self, extent: int | str, values: Mapping[str, Any]) -> int:
        if isinstance(extent, int):
            return extent
        allowed = self._ranges[extent]
        if not isinstance(values.get(extent), int | np.integer) or int(values[extent]) not in allowed:
            raise refuse(extent, values.get(extent), f"an integer from {allowed[0]} to {allowed[-1]}")
        return int(values[extent])

    def _shapes(self, values: Mapping[str, object]) -> dict[str, tuple[int, ...]]:
        """Of each result, and of each scalar that is an array. Time comes last."""
        shapes, leading = {}, self._leading_axes(values)
        for name, kind in self.parameters.items():
            own = tuple(self._extent(extent, values) for extent in self._arrays.get(name, ()))
            if kind in RESULT_TYPES:
                shapes[name] = (*leading, *own, *self._slices)
            elif own or name in self._sliced:
                shapes[name] = own + (self._times if name in self._sliced else ())
        return shapes

    def _load(self, lattice: Lattice, path: os.PathLike[str]) -> None:
        context, variants = self.context, Handle(self.context, "lf_variants_destroy")
        context._call("lf_variants_create", context, variants)
        context._call("lf_variants_add_file", variants, path)
        count = context._ask("lf_variants_count", variants)
        if count != 1:
            raise SpecError(f"{os.fspath(path)} describes {count} variants, but a Kernel is exactly one")
        with context._turn.lock:
            context._call("lf_kernel_from_variant", lattice, context._run("lf_variants_get", [variants, 0]), self)

    def __call__(self, /, parity: str | None = None, **arguments: Field | Scalars | ArrayLike) -> dict[str, Any]:
        """Launches it on the sites of `parity`, and returns its sums. `in_` is "in".

        By default the parity is that of the spec or the signature, and if they have none, all that the fields cover.
        A scalar may be an array or `Scalars`, and a sum that is given their `out` stays on the device and is not
        returned.
        """
        call, values = ("lf_kernel_launch", self, parity, None), self._with_extents(by_name(arguments))
        return launch(self.context, call, self.parameters, values, self._shapes(values), self._vectors(values))

    def __repr__(self) -> str:
        return f"<latforge.Kernel {self.name}({', '.join(self.parameters)})>"


def run(
    kernel: str,
    /,
    parity: str | None = None,
    options: str | Iterable[str] | None = None,
    **arguments: Field | Scalars | ArrayLike,
) -> dict[str, Any]:
    """Launches the variant of a built-in or defined kernel that fits the fields given, and returns its sums.

    `options` names the switches that are on: by default none, or those of the spec that defined the kernel. The
    rest is as in calling a Kernel.
    """
    fields = {name: value for name, value in by_name(arguments).items() if isinstance(value, Field)}
    if not fields:
        raise ArgumentError("a kernel that is run by name needs at least one Field among its keywords")
    # Iterating over a dict would also turn on the switches that it says are off.
    if isinstance(options, Mapping) or not (options is None or isinstance(options, Iterable)):
        raise refuse("options", options, "the names of the switches that are on")
    switches = options if options is None or isinstance(options, str) else " ".join(options)
    model, found = next(iter(fields.values())), Kernel.__new__(Kernel)
    context = model.context
    Handle.__init__(found, context)
    with context._turn.lock:
        context._call("lf_kernel_from_args", kernel, switches, argument_list(context, {}, fields), found)
    found._read(model.lattice)
    return found(parity, **arguments)
