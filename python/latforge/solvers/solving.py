"""What the solves of all operators take and report."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypedDict

from .. import _abi
from .._marshal import from_c, nonzero, record, struct
from .._progress import Progress
from ..context import Context
from ..errors import ConvergenceError
from ..field import Field


class KrylovOptions(TypedDict, total=False):
    """None is the default. `progress` gets the iterations and the true residual, whenever that is measured."""

    tol: float | None
    heavy_quark_tol: float | None
    max_iterations: int | None
    inner: str | None
    solver: str | None
    progress: Callable[[int, float], object] | None


@dataclass(frozen=True)
class SolveReport:
    """Of one mass: the sum of the iterations over its sources, the worst residual, and a share of the seconds.

    From `solve_operator`, a `Solver` or a `Multigrid` it is of one source, with the seconds of the whole call.
    """

    mass: float | None
    converged: bool
    iterations: int
    residual: float
    heavy_quark_residual: float
    seconds: float
    inner: str
    inner_reconstruct: int
    solver: str
    slice_error: float
    deflated: int


@dataclass(frozen=True)
class Inversion:
    """`x` has a member for each mass and source, the source changing fastest."""

    x: Field
    reports: tuple[SolveReport, ...]


def check_keywords(given: Iterable[str], known: Collection[str]) -> None:
    for name in set(given) - set(known):
        raise TypeError(f"unexpected keyword {name!r}; allowed: {', '.join(known)}")


def krylov_params(options: Mapping[str, Any]) -> Any:
    return struct(
        _abi.lf_solve_params,
        tolerance=nonzero("tol", options.get("tol")),
        heavy_quark_tolerance=nonzero("heavy_quark_tol", options.get("heavy_quark_tol")),
        max_iterations=nonzero("max_iterations", options.get("max_iterations")),
        inner=options.get("inner"),
        method=options.get("solver"),
    )


def like(model: Field, times: int, parity: str = "both") -> Field:
    """A native field in double precision, with `times` as many members."""
    storage = model.storage
    shape = {name: storage[name] for name in ("nc", "ns", "basis", "span")}
    return Field(model.lattice, count=storage["count"] * times, parity=parity, **shape)


def report_of(values: dict[str, Any], mass: float | None) -> SolveReport:
    """From the members of an lf_solve_report."""
    return record(SolveReport, values, mass=mass, solver=values["method"])


def invert(context: Context, call: tuple[Any, ...], callback: Progress, outcome: Callable[[], Inversion]) -> Inversion:
    """Makes the `call`, which is a function's name and its arguments. If it falls short, the error has `outcome`."""
    try:
        context._call(*call, progress=callback)
    except ConvergenceError as error:
        error.result = outcome()
        raise
    return outcome()


def invert_each(context: Context, call: tuple[Any, ...], x: Field, b: Field, callback: Progress) -> Inversion:
    """For a function whose last arguments, after those in `call`, are x, b and a report for each vector of x."""
    reports: Any = (_abi.lf_solve_report * x.vectors)(struct(_abi.lf_solve_report))

    def outcome() -> Inversion:
        return Inversion(x, tuple(report_of(each, None) for each in from_c(reports)))

    return invert(context, (*call, x, b, reports), callback, outcome)
