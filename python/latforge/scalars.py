"""Device scalars: numbers that stay on the device between launches."""

from __future__ import annotations

import copy
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._marshal import pointer, refuse
from .context import Handle
from .field import expect_lattice
from .lattice import Lattice


class Scalars:
    """Real or complex numbers on the lattice's device, with the shape and the first contents of `values`.

    Given for a scalar of a kernel or an expression, they are read when the launch runs. `out`, given for a result,
    takes that sum without the host waiting. An integer index gives a view of one row or one number.
    """

    def __init__(self, lattice: Lattice, values: ArrayLike) -> None:
        array = np.asarray(values)
        if array.dtype.kind not in "biufc" or not array.size:
            raise refuse("values", values, "at least one real or complex number")
        self.context = expect_lattice(lattice).context
        self.shape: tuple[int, ...] = array.shape
        self.dtype: np.dtype[Any] = np.dtype(complex if array.dtype.kind == "c" else float)
        self._handle, self._at, self._is_result = Handle(self.context, "lf_scalars_destroy"), 0, False
        self.context._call("lf_scalars_create", self.context, self._doubles, self._handle)
        self.load(array)

    @property
    def _doubles(self) -> int:
        return int(np.prod(self.shape)) * self.dtype.itemsize // 8

    @property
    def _kind(self) -> str:
        """That of the parameter that it can be given for."""
        kinds = ("result", "complex-result") if self._is_result else ("real", "complex")
        return kinds[self.dtype.kind == "c"]

    @property
    def out(self) -> Scalars:
        """The same numbers, as the place for a launch to leave a result."""
        view = copy.copy(self)
        view._is_result = True
        return view

    def __getitem__(self, index: int) -> Scalars:
        if not self.shape or not isinstance(index, int | np.integer) or not -self.shape[0] <= index < self.shape[0]:
            raise IndexError(f"{index!r} is no index into Scalars of shape {self.shape}")
        view = copy.copy(self)
        view.shape = self.shape[1:]
        view._at += int(index) % self.shape[0] * view._doubles
        return view

    def load(self, values: ArrayLike) -> None:
        """Sets the numbers, after the work that is queued. All ranks must give the same."""
        array = np.empty(self.shape, self.dtype)
        try:
            np.copyto(array, values)
        except (TypeError, ValueError):
            raise refuse("values", values, f"{self.dtype} numbers of shape {self.shape}") from None
        self.context._call("lf_scalars_load", self._handle, self._at, pointer(array), self._doubles)

    def to_numpy(self) -> NDArray[Any]:
        """Waits for the work that is queued, and gives a copy of the numbers."""
        array = np.empty(self.shape, self.dtype)
        self.context._call("lf_scalars_save", self._handle, self._at, pointer(array), self._doubles)
        return array

    def __repr__(self) -> str:
        return f"<latforge.Scalars of shape {self.shape}, {self.dtype}>"
