"""Linear operators, and solvers as objects that can be combined."""

from __future__ import annotations

import ctypes
import numbers
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from .. import _abi
from .._library import function
from .._marshal import assign, nonzero, refuse, struct, to_c
from .._progress import Progress, check_callback
from ..context import Context, Handle
from ..errors import ConvergenceError
from ..field import Field, expect_field
from ..quark import Quark
from ..staggered import Staggered
from .eigenvectors import Eigenvectors, address_of
from .multigrid import Multigrid
from .own_operator import Apply, operator_struct
from .solving import Inversion, invert_each, like

if TYPE_CHECKING:
    from typing_extensions import Self


def _doubles(name: str, values: Any) -> Any:
    if isinstance(values, str | numbers.Number) or not len(values):
        raise refuse(name, values, "a list of at least one number")
    return (ctypes.c_double * len(values))(*(to_c(ctypes.c_double, name, each) for each in values))


class LinearOperator(Handle):
    """An operator A on spinors of one shape, for a `Solver`."""

    def __init__(self, context: Context, kept: object) -> None:
        """For `of` and `from_function`. The library borrows what is `kept`."""
        super().__init__(context, "lf_linop_destroy", kept)

    @classmethod
    def of(cls, quark: Quark | Staggered, parity: str = "both", *, schur: str | None = None) -> Self:
        """A built-in action's operator on all sites, or its even-odd form on one parity.

        For staggered quarks these are D, whose shift is 2m, and -D D, whose shift is 4m^2.
        """
        if not isinstance(quark, Quark | Staggered):
            raise refuse("quark", quark, "a Quark or a Staggered")
        made = cls(quark.context, quark)
        if isinstance(quark, Quark):
            made.context._call("lf_quark_linop", quark, parity, schur, made)
        elif schur is None:
            made.context._call("lf_staggered_linop", quark, parity, made)
        else:
            raise refuse("schur", schur, "None, as staggered quarks have one even-odd form")
        return made

    @classmethod
    def from_function(cls, apply: Apply, model: Field, *, is_positive: bool = False) -> Self:
        """`apply(out, x, dagger)` is as for `solve_operator`, on fields with the shape and the sites of `model`."""
        context = expect_field("model", model).context
        operator = operator_struct(context, apply, is_positive)
        made = cls(context, (operator, model.lattice))
        context._call("lf_linop_create", operator, model, made, progress=Progress())
        return made

    @classmethod
    def laplace(cls, links: Field) -> Self:
        """Minus the spatial Laplacian on colour vectors, which has its own eigenvectors on each time slice."""
        made = cls(expect_field("links", links).context, links)
        made.context._call("lf_linop_laplace", links, made)
        return made

    def normal(self) -> Self:
        """A^+ A."""
        made = type(self)(self.context, self)
        self.context._call("lf_linop_normal", self, made)
        return made

    def eigenvectors(
        self,
        count: int,
        *,
        tol: float | None = None,
        highest: bool = False,
        precision: str | None = None,
        progress: Callable[[int, int], object] | None = None,
    ) -> Eigenvectors:
        """The lowest ones of a Hermitian operator. The keywords are those of `eigen`."""
        callback, found = Progress(progress), Eigenvectors(self.context)
        params = struct(_abi.lf_eigen_params, count=count, tolerance=nonzero("tol", tol), highest=highest)
        assign(params, precision=None if precision == "auto" else precision, progress=callback.if_given())
        try:
            self.context._call("lf_eigenvectors_find", self, params, found, progress=callback)
        except ConvergenceError as error:
            error.result = found if found._cell else None
            raise
        return found

    def apply(self, x: Field, *, dagger: bool = False, out: Field | None = None) -> Field:
        """A x or A^+ x, in `out` or in a new field."""
        out = like(expect_field("x", x), 1, x.storage["parity"]) if out is None else expect_field("out", out)
        self.context._call("lf_linop_apply", self, dagger, out, x, progress=Progress())
        return out


class Solver(Handle):
    """Solves (A + shift) x = b, and keeps its vectors from one solve to the next.

    `method` is "cg", "bicgstab", "gcr" or "mr". `preconditioner` approximates the inverse of A, or on one parity that
    of its even-odd form, and needs GCR. `tol` is one tolerance, or one for each of the `shifts`. With `steps` the
    solver is a smoother: it takes that many iterations and measures no residual. The lowest `eigenvectors` of a
    positive operator, or else of its `normal()`, deflate CG. None is the default.
    """

    def __init__(
        self,
        operator: LinearOperator,
        method: str | None = None,
        preconditioner: LinearOperator | Solver | Multigrid | None = None,
        *,
        shifts: Sequence[float] | None = None,
        tol: float | Sequence[float] | None = None,
        heavy_quark_tol: float | None = None,
        residual_only: bool = False,
        max_iterations: int | None = None,
        inner: str | None = None,
        steps: int | None = None,
        restart: int | None = None,
        has_guess: bool = False,
        eigenvectors: Eigenvectors | None = None,
        progress: Callable[[int, float], object] | None = None,
    ) -> None:
        if not isinstance(operator, LinearOperator):
            raise refuse("operator", operator, "a LinearOperator")
        if not isinstance(preconditioner, LinearOperator | Solver | Multigrid | None):
            raise refuse("preconditioner", preconditioner, "a LinearOperator, a Solver, a Multigrid or None")
        params = struct(
            _abi.lf_solve_params,
            heavy_quark_tolerance=nonzero("heavy_quark_tol", heavy_quark_tol),
            residual_only=residual_only,
            max_iterations=nonzero("max_iterations", max_iterations),
            inner=inner,
            steps=nonzero("steps", steps),
            restart=nonzero("restart", restart),
            has_guess=has_guess,
            eigenvectors=address_of(operator.context, eigenvectors),
            progress=_relay(operator.context._listener.calls, progress),
        )
        if shifts is not None:
            assign(params, shifts=_doubles("shifts", shifts), shift_count=len(shifts))
        self._shift_count: int = params.shift_count or 1
        if tol is None or isinstance(tol, numbers.Number):
            assign(params, tolerance=nonzero("tol", tol))
        elif len(tolerances := _doubles("tol", tol)) == self._shift_count:
            assign(params, tolerances=tolerances)
        else:
            raise refuse("tol", tol, "a number, or one for each shift")
        super().__init__(operator.context, "lf_solver_destroy", (operator, preconditioner, eigenvectors, params))
        inverse = preconditioner._as_operator() if isinstance(preconditioner, Solver | Multigrid) else preconditioner
        self.context._call("lf_solver_create", operator, method, inverse, params, self)

    def _as_operator(self) -> Handle:
        """It belongs to this solver."""
        inverse = Handle(self.context)
        inverse._cell.value = function("lf_solver_as_linop")(self.context._address("preconditioner", self))
        if not inverse._cell:
            raise refuse("preconditioner", self, "a solver with one shift and no guess")
        return inverse

    def solve(self, b: Field, *, out: Field | None = None) -> Inversion:
        """`x` and `reports` have a member for each shift and source, the source changing fastest."""
        expect_field("b", b)
        x = like(b, self._shift_count, b.storage["parity"]) if out is None else expect_field("out", out)
        return invert_each(self.context, ("lf_solver_apply", self), x, b, Progress())


def _relay(calls: list[Progress], progress: Callable[[int, float], object] | None) -> Callable[..., None] | None:
    """A callback that outlives one call. What it raises comes out of the call in progress."""
    if progress is None:
        return None
    check_callback(progress)

    def report(iterations: int, residual: float, _data: object) -> None:
        if not calls[-1].has_failed:
            calls[-1].attempt(progress, iterations, residual)

    return report
