"""Sets of eigenvectors, and their files."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .._marshal import FilePath, refuse
from ..context import Context, Handle
from ..field import Field
from ..files import Reading, split_reading

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Eigenvectors(Handle):
    """What `eigen`, `LinearOperator.eigenvectors` and `read_eigenvectors` give.

    `eigenvalues` and `residuals` start at the end of the spectrum that was asked for. For the Laplacian they have a
    first axis over time slices.
    """

    def __init__(self, context: Context) -> None:
        """For a call of the library to fill."""
        super().__init__(context, "lf_eigenvectors_destroy")

    @functools.cached_property
    def _info(self) -> dict[str, Any]:
        with self.context._turn.lock:
            info = dict(self.context._ask("lf_eigenvectors_describe", self))
            shape = (info["slices"], info["count"]) if info["slices"] > 1 else (info["count"],)
            arrays = {name: np.ctypeslib.as_array(info[name], shape).copy() for name in ("values", "residuals")}
            with Field._borrow(self.context, info["vectors"]) as vectors:
                return info | arrays | {"storage": dict(vectors.storage), "lattice": vectors.lattice}

    def __len__(self) -> int:
        return int(self._info["count"])

    @property
    def eigenvalues(self) -> NDArray[np.float64]:
        return np.asarray(self._info["values"])

    @property
    def residuals(self) -> NDArray[np.float64]:
        """|A v - lambda v| of each stored vector, in double precision."""
        return np.asarray(self._info["residuals"])

    @property
    def precision(self) -> str:
        """In which the vectors are stored."""
        return str(self._info["storage"]["precision"])

    @property
    def products(self) -> int:
        """Of the operator and a vector, that finding them took."""
        return int(self._info["products"])

    @property
    def seconds(self) -> float:
        return float(self._info["seconds"])

    def vector(self, index: int) -> Field:
        """A copy in double precision, with the operator's sites and `span`."""
        storage = {name: self._info["storage"][name] for name in ("nc", "ns", "span", "parity")}
        copy = Field(self._info["lattice"], **storage)
        self.context._call("lf_eigenvectors_get", self, index, copy)
        return copy

    def write(self, path: FilePath, description: str | None = None) -> None:
        self.context._call("lf_eigenvectors_write", self, path, description)


def address_of(context: Context, eigenvectors: object) -> int | None:
    """For a member of a struct of parameters. The caller keeps the set alive."""
    if eigenvectors is None:
        return None
    if not isinstance(eigenvectors, Eigenvectors):
        raise refuse("eigenvectors", eigenvectors, "Eigenvectors, such as those from eigen()")
    with context._turn.lock:
        return context._address("eigenvectors", eigenvectors)


def read_eigenvectors(path: FilePath, **reading: Unpack[Reading]) -> Eigenvectors:
    """A set that `Eigenvectors.write` or `latforge eigen -o` wrote, in the precision that it had."""
    context, params = split_reading(reading)
    made = Eigenvectors(context)
    context._call("lf_eigenvectors_read", context, path, params, made)
    return made
