"""A multigrid set-up, for many solves of light quarks of the Wilson family."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from .. import _abi
from .._library import function
from .._marshal import FilePath, assign, record, refuse, struct
from .._options import Options
from .._progress import Progress
from ..context import Handle
from ..field import Field, expect_field
from ..quark import Quark
from .solving import Inversion, invert_each, krylov_params, like


@dataclass(frozen=True)
class Level:
    """`vectors` counts the null vectors from which the next level is made, and `steps` those of the smoother.

    On the coarsest level there are no vectors, and the steps are its solver's.
    """

    dims: tuple[int, int, int, int]
    vectors: int
    steps: int


def levels_of(info: dict[str, Any] | None) -> tuple[Level, ...]:
    """From the members of an lf_multigrid_info."""
    return tuple(record(Level, level) for level in info["levels"][: info["level_count"]]) if info else ()


def _operator_of(quark: Quark) -> Handle:
    if not isinstance(quark, Quark):
        raise refuse("quark", quark, "a Quark")
    operator = Handle(quark.context, "lf_linop_destroy", quark)
    quark.context._call("lf_quark_linop", quark, "both", None, operator)
    return operator


class Multigrid(Handle):
    """The null vectors and coarse levels for a quark. It can also be the `preconditioner` of a `Solver`.

    `blocks` and `vectors` have an entry for each level from the finest down, or are one entry. None is the default.
    """

    def __init__(
        self,
        quark: Quark,
        *,
        blocks: Sequence[int] | Sequence[Sequence[int]] | None = None,
        vectors: int | Sequence[int] | None = None,
    ) -> None:
        keywords = {"blocks": blocks, "vectors": vectors}
        params = Options("solve", keywords, only=keywords).params("multigrid")
        self._begin(quark, "lf_multigrid_create", params)

    def _begin(self, quark: Quark, name: str, *arguments: object) -> None:
        operator = _operator_of(quark)
        self._quarks = [quark]
        super().__init__(quark.context, "lf_multigrid_destroy", self._quarks)
        self.context._call(name, operator, *arguments, self, progress=Progress())

    def _serve(self, name: str, quark: Quark) -> None:
        operator = _operator_of(quark)
        # After a failure the library may hold either. The first stays the last one that was served.
        self._quarks.append(quark)
        self.context._call(name, self, operator, progress=Progress())
        del self._quarks[:-1]

    def update(self, quark: Quark) -> None:
        """Serves another quark on the same links, such as one with another kappa or mu."""
        self._serve("lf_multigrid_update", quark)

    def refresh(self, quark: Quark | None = None) -> None:
        """Follows links that have changed a little: those of another quark, or of its own after `replace_gauge`."""
        self._serve("lf_multigrid_refresh", self._quarks[0] if quark is None else quark)

    @property
    def levels(self) -> tuple[Level, ...]:
        return levels_of(self.context._ask("lf_multigrid_describe", self))

    @property
    def seconds(self) -> float:
        """Of the latest set-up, update or refresh."""
        return float(self.context._ask("lf_multigrid_describe", self)["seconds"])

    def solve(
        self,
        b: Field,
        *,
        out: Field | None = None,
        has_guess: bool = False,
        tol: float | None = None,
        heavy_quark_tol: float | None = None,
        residual_only: bool = False,
        max_iterations: int | None = None,
        inner: str | None = None,
        progress: Callable[[int, float], object] | None = None,
    ) -> Inversion:
        """Solves M x = b for a field or a set, in `out` or in a new one. There is a report for each source."""
        callback = Progress(progress)
        options = {"tol": tol, "heavy_quark_tol": heavy_quark_tol, "max_iterations": max_iterations, "inner": inner}
        params = krylov_params(options)
        assign(params, residual_only=residual_only, has_guess=has_guess, progress=callback.if_given())
        expect_field("b", b)
        x = like(b, 1) if out is None else expect_field("out", out)
        return invert_each(self.context, ("lf_multigrid_solve", self, params), x, b, callback)

    def write(self, path: FilePath, description: str | None = None) -> None:
        self.context._call("lf_multigrid_write", self, path, description)

    def _as_operator(self) -> Handle:
        """It belongs to this set-up."""
        cycle = Handle(self.context)
        cycle._cell.value = function("lf_multigrid_as_linop")(self.context._address("preconditioner", self))
        return cycle


def read_multigrid(quark: Quark, path: FilePath, *, ignore_checksum: bool = False) -> Multigrid:
    """A set-up that `Multigrid.write` wrote, for a quark on the same links."""
    made = Multigrid.__new__(Multigrid)
    made._begin(quark, "lf_multigrid_read", path, struct(_abi.lf_read_params, ignore_checksum=ignore_checksum))
    return made
