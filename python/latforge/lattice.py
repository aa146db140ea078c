"""Lattices, and each rank's part of them."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ._marshal import position
from .context import Handle, Placement, default_context

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Lattice(Handle):
    """The lattice of extents x, y, z, t. This rank has the box of `extent` sites from `origin`."""

    dims: tuple[int, ...]
    extent: tuple[int, ...]
    origin: tuple[int, ...]
    grid: tuple[int, ...]

    def __init__(self, dims: Sequence[int], **placement: Unpack[Placement]) -> None:
        extents = position("dims", dims)
        super().__init__(default_context(**placement))
        self.context._call("lf_lattice_get", self.context, extents, self)
        self._read()

    @classmethod
    def _of(cls, field: Handle) -> Lattice:
        lattice = cls.__new__(cls)
        Handle.__init__(lattice, field.context)
        lattice._cell.value = field.context._ask("lf_field_lattice", field)
        lattice._read()
        return lattice

    def _read(self) -> None:
        with self.context._turn.lock:
            self.dims = tuple(self.context._ask("lf_lattice_dims", self)[:4])
        part = self.context._ask("lf_lattice_part", self)
        self.extent, self.origin, self.grid = part["extent"], part["origin"], part["grid"]

    def owner(self, site: Sequence[int]) -> int:
        """The rank that has the site at x, y, z, t."""
        rank = ctypes.c_int()
        self.context._call("lf_lattice_find", self, position("the site", site), rank, ctypes.c_int64())
        return rank.value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Lattice) and self.context is other.context and self._cell.value == other._cell.value

    def __hash__(self) -> int:
        return hash(self.dims)

    def __repr__(self) -> str:
        return f"<latforge.Lattice {'x'.join(map(str, self.dims))} on {self.context.backend}>"
