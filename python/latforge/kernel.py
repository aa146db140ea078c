"""Kernels from specs."""

import json
import os
from collections.abc import Mapping
from typing import Any

from ._arguments import by_name, launch, parameters_of
from .context import Handle
from .errors import SpecError
from .field import Field, expect_lattice
from .lattice import Lattice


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
        variant, self.parameters = parameters_of(self)
        self.name: str = variant["name"]
        self._result_shape = lattice.dims[3:] if variant["per_slice"] else ()

    def _load(self, lattice: Lattice, path: os.PathLike[str]) -> None:
        context, variants = self.context, Handle(self.context, "lf_variants_destroy")
        context._call("lf_variants_create", context, variants)
        context._call("lf_variants_add_file", variants, path)
        count = context._ask("lf_variants_count", variants)
        if count != 1:
            raise SpecError(f"{os.fspath(path)} describes {count} variants, but a Kernel is exactly one")
        with context._turn.lock:
            context._call("lf_kernel_from_variant", lattice, context._run("lf_variants_get", [variants, 0]), self)

    def __call__(self, /, parity: str | None = None, **arguments: Field | complex) -> dict[str, Any]:
        """Launches it on the sites of `parity`, by default the spec's, and returns its sums. `in_` is "in"."""
        call = ("lf_kernel_launch", self, parity, None)
        return launch(self.context, call, self.parameters, by_name(arguments), self._result_shape)

    def __repr__(self) -> str:
        return f"<latforge.Kernel {self.name}({', '.join(self.parameters)})>"
