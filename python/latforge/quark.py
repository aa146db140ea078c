"""The operators of all built-in actions, and their solvers."""

from __future__ import annotations

import ctypes
import math
import numbers
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypedDict

from . import _abi
from ._library import function
from ._marshal import assign, choices, choose, from_c, nonzero, record, refuse, struct, to_c
from ._progress import Progress
from .context import Handle
from .errors import ArgumentError, ConvergenceError
from .field import Field, expect_field

if TYPE_CHECKING:
    from typing_extensions import Unpack


class ActionOptions(TypedDict, total=False):
    """The options of `latforge solve` that define the operator. None is the default."""

    u0: float | None
    naik_epsilon: float | None
    kappa: float | None
    csw: float | None
    mu: float | None
    anisotropy: float | None
    time_bc: str | None


class SolverOptions(TypedDict, total=False):
    """Those that define a solve. `progress` gets the iterations and the true residual, whenever that is measured."""

    mass: float | Sequence[float] | None
    tol: float | None
    heavy_quark_tol: float | None
    max_iterations: int | None
    inner: str | None
    normal: str | None
    solver: str | None
    schur: str | None
    progress: Callable[[int, float], object] | None


def check_options(action: str, options: Mapping[str, object], known: Iterable[str]) -> None:
    """Refuses what the action has no use for, and then the absence of what it needs."""
    fermion = choose("action", action, choices(_abi.lf_fermion))
    for name in options.keys() - set(known):
        raise TypeError(f"unexpected keyword {name!r}; allowed: {', '.join(known)}")
    for name in sorted(known, key=lambda name: options.get(name) is None):
        given = options.get(name)
        number = float(given) if isinstance(given, numbers.Real) else math.nan
        value = None if given is None else ctypes.c_double(number)
        objection = function("lf_fermion_objection")(fermion, name.replace("_", "-").encode(), value)
        if objection:
            raise ArgumentError(f"{name} {objection.decode()} the action {action}")


def _quark_params(action: str, options: ActionOptions) -> Any:
    check_options(action, options, ActionOptions.__annotations__)
    periodic = {"antiperiodic": False, "periodic": True}
    return struct(
        _abi.lf_quark_params,
        action=action,
        periodic_time=choose("time_bc", options.get("time_bc") or "antiperiodic", periodic),
        u0=nonzero("u0", options.get("u0")),
        naik_epsilon=options.get("naik_epsilon"),
        kappa=options.get("kappa"),
        csw=options.get("csw"),
        has_csw=options.get("csw") is not None,
        mu=options.get("mu"),
        anisotropy=nonzero("anisotropy", options.get("anisotropy")),
    )


def masses_of(mass: object) -> list[float]:
    if mass is None:
        return []
    masses = list(mass) if isinstance(mass, Iterable) and not isinstance(mass, str) else [mass]
    if not masses:
        raise refuse("mass", mass, "a number, or a list of at least one")
    return [to_c(ctypes.c_double, "mass", each) for each in masses]


def solve_params(action: str, options: Mapping[str, Any]) -> Any:
    check_options(action, options, SolverOptions.__annotations__)
    masses = masses_of(options.get("mass"))
    return struct(
        _abi.lf_solve_params,
        masses=(ctypes.c_double * len(masses))(*masses) if masses else None,
        mass_count=len(masses),
        tolerance=nonzero("tol", options.get("tol")),
        heavy_quark_tolerance=nonzero("heavy_quark_tol", options.get("heavy_quark_tol")),
        max_iterations=nonzero("max_iterations", options.get("max_iterations")),
        inner=options.get("inner"),
        normal=options.get("normal"),
        method=options.get("solver"),
        schur=options.get("schur"),
    )


@dataclass(frozen=True)
class SolveReport:
    """Of one mass: the sum of the iterations over its sources, the worst residual, and a share of the seconds."""

    mass: float | None
    converged: bool
    iterations: int
    residual: float
    heavy_quark_residual: float
    seconds: float
    inner: str
    inner_reconstruct: int
    solver: str


@dataclass(frozen=True)
class Inversion:
    """`x` has a member for each mass and source, the source changing fastest."""

    x: Field
    reports: tuple[SolveReport, ...]


class Quark(Handle):
    """The operator M of an action. It uses the links as they are, and does not need them afterwards."""

    def __init__(self, links: Field, action: str, **options: Unpack[ActionOptions]) -> None:
        super().__init__(expect_field("links", links).context, "lf_quark_destroy")
        params = _quark_params(action, options)
        params.has_open_time = bool(links.file and links.file.has_open_time)
        self.context._call("lf_quark_create", links, params, self)
        self.action = action
        self.ns: int = function("lf_fermion_spins")(params.action)

    def apply(self, x: Field, *, mass: float | None = None, out: Field | None = None) -> Field:
        """M x, in `out` or in a new field."""
        check_options(self.action, {"mass": mass}, ["mass"])
        expect_field("x", x)
        out = _like(x, 1) if out is None else expect_field("out", out)
        self.context._call("lf_quark_apply", self, mass or 0, out, x)
        return out

    def solve(
        self, b: Field, *, out: Field | None = None, has_guess: bool = False, **options: Unpack[SolverOptions]
    ) -> Inversion:
        """Solves M x = b for a field or a set, in `out` or in a new one. With `has_guess` it starts from `out`."""
        params = solve_params(self.action, options)
        masses: list[float | None] = [*masses_of(options.get("mass"))] or [None]
        expect_field("b", b)
        x = _like(b, len(masses)) if out is None else expect_field("out", out)
        totals, converged = (_abi.lf_solve_report * len(masses))(), (ctypes.c_bool * len(masses))()
        totals[0] = struct(_abi.lf_solve_report)
        callback = Progress(options.get("progress"))
        assign(params, has_guess=has_guess, progress=options.get("progress") and callback)

        def outcome() -> Inversion:
            rows = zip(masses, converged, from_c(totals), strict=True)
            reports = (record(SolveReport, t, mass=m, converged=c, solver=t["method"]) for m, c, t in rows)
            return Inversion(x, tuple(reports))

        try:
            with callback:
                self.context._call("lf_quark_solve", self, params, x, b, totals, converged)
        except ConvergenceError as error:
            error.result = outcome()
            raise
        return outcome()


def _like(model: Field, times: int) -> Field:
    storage = model.storage
    count = storage["count"] * times
    return Field(model.lattice, nc=storage["nc"], ns=storage["ns"], basis=storage["basis"], count=count)
