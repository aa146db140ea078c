"""The operators of all built-in actions, and their solvers."""

from __future__ import annotations

import abc
import ctypes
import math
import numbers
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypedDict

from . import _abi
from ._library import function
from ._marshal import assign, choices, choose, from_c, nonzero, refuse, struct, to_c
from ._progress import Progress
from .context import Handle
from .errors import ArgumentError
from .field import Field, expect_field
from .solving import Inversion, KrylovOptions, check_keywords, invert, krylov_params, like, report_of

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
    cf: float | None
    time_bc: str | None


class SolverOptions(KrylovOptions, total=False):
    """Those that define a solve."""

    mass: float | Sequence[float] | None
    normal: str | None
    schur: str | None
    residual_only: bool | None


def check_options(action: str, options: Mapping[str, object], known: Collection[str]) -> None:
    """Refuses what the action has no use for, and then the absence of what it needs."""
    fermion = choose("action", action, choices(_abi.lf_fermion))
    check_keywords(options, known)
    for name in sorted(known, key=lambda name: options.get(name) is None):
        given = options.get(name)
        number = float(given) if isinstance(given, numbers.Real) else math.nan
        value = None if given is None else ctypes.c_double(number)
        objection = function("lf_fermion_objection")(fermion, name.replace("_", "-").encode(), value)
        if objection:
            raise ArgumentError(f"{name} {objection.decode()} the action {action}")


def is_periodic(time_bc: str | None) -> bool:
    return choose("time_bc", time_bc or "antiperiodic", {"antiperiodic": False, "periodic": True})


def _quark_params(action: str, options: ActionOptions) -> Any:
    check_options(action, options, ActionOptions.__annotations__)
    return struct(
        _abi.lf_quark_params,
        action=action,
        periodic_time=is_periodic(options.get("time_bc")),
        u0=nonzero("u0", options.get("u0")),
        naik_epsilon=options.get("naik_epsilon"),
        kappa=options.get("kappa"),
        csw=options.get("csw"),
        has_csw=options.get("csw") is not None,
        mu=options.get("mu"),
        anisotropy=nonzero("anisotropy", options.get("anisotropy")),
        cf=nonzero("cf", options.get("cf")),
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
    return assign(
        krylov_params(options),
        masses=(ctypes.c_double * len(masses))(*masses) if masses else None,
        mass_count=len(masses),
        normal=options.get("normal"),
        schur=options.get("schur"),
        residual_only=options.get("residual_only"),
    )


class BuiltInOperator(Handle, abc.ABC):
    """What is common to an operator made from a gauge field and one made from finished links."""

    action: str
    _apply_function: str

    def apply(self, x: Field, *, mass: float | None = None, out: Field | None = None) -> Field:
        """M x, in `out` or in a new field."""
        check_options(self.action, {"mass": mass}, ["mass"])
        expect_field("x", x)
        out = like(x, 1) if out is None else expect_field("out", out)
        self.context._call(self._apply_function, self, mass or 0, out, x)
        return out

    def solve(
        self, b: Field, *, out: Field | None = None, has_guess: bool = False, **options: Unpack[SolverOptions]
    ) -> Inversion:
        """Solves M x = b for a field or a set, in `out` or in a new one. With `has_guess` it starts from `out`."""
        params = solve_params(self.action, options)
        masses: list[float | None] = [*masses_of(options.get("mass"))] or [None]
        expect_field("b", b)
        x = like(b, len(masses)) if out is None else expect_field("out", out)
        reports = (_abi.lf_solve_report * max(x.storage["count"], len(masses)))(struct(_abi.lf_solve_report))

        def outcome() -> Inversion:
            rows = zip(self._totals(reports, len(masses)), masses, strict=True)
            return Inversion(x, tuple(report_of(from_c(total), mass) for total, mass in rows))

        call = self._solve_call(params, x, b, reports)
        return invert(self.context, call, params, has_guess, Progress(options.get("progress")), outcome)

    @abc.abstractmethod
    def _solve_call(self, params: Any, x: Field, b: Field, reports: Any) -> tuple[Any, ...]:
        """The function's name and its arguments."""

    @abc.abstractmethod
    def _totals(self, reports: Any, masses: int) -> list[Any]:
        """An lf_solve_report for each mass, from those that the call filled."""


class Quark(BuiltInOperator):
    """The operator M of an action. It uses the links as they are, and does not need them afterwards."""

    _apply_function = "lf_quark_apply"

    def __init__(self, links: Field, action: str, **options: Unpack[ActionOptions]) -> None:
        super().__init__(expect_field("links", links).context, "lf_quark_destroy")
        params = _quark_params(action, options)
        self.context._call("lf_quark_create", links, params, self)
        self.action = action
        self.ns: int = function("lf_fermion_spins")(params.action)

    def replace_gauge(self, links: Field) -> None:
        """Takes others of the same lattice and Nc. After a failure it is unchanged."""
        self.context._call("lf_quark_replace_gauge", self, expect_field("links", links), False)

    def _solve_call(self, params: Any, x: Field, b: Field, reports: Any) -> tuple[Any, ...]:
        return ("lf_quark_solve", self, params, x, b, reports)

    def _totals(self, reports: Any, masses: int) -> list[Any]:
        return list(reports[:masses])
