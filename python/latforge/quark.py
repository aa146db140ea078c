"""The operators of all built-in actions, and their solvers."""

from __future__ import annotations

import abc
import ctypes
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypedDict

from . import _abi
from ._library import function
from ._marshal import assign, choose, from_c, struct, to_c
from ._options import Options, table
from ._progress import Progress
from .context import Handle
from .errors import ArgumentError
from .field import Field, expect_field
from .solvers.eigenvectors import Eigenvectors, address_of
from .solvers.solving import Inversion, KrylovOptions, check_keywords, invert, like, report_of

if TYPE_CHECKING:
    from typing_extensions import Unpack


class ActionOptions(TypedDict, total=False):
    """The options of `latforge solve` that define the operator. None is the default."""

    u0: float | None
    naik_epsilon: float | None
    kappa: float | None
    csw: float | None
    mu: float | None
    epsilon: float | None
    ls: int | None
    m5: float | None
    b5: float | None
    c5: float | None
    anisotropy: float | None
    cf: float | None
    time_bc: str | None
    theta: Sequence[float] | None


class SolverOptions(KrylovOptions, total=False):
    """Those that define a solve."""

    mass: float | Sequence[float] | None
    normal: str | None
    schur: str | None
    residual_only: bool | None


def _params(topic: str, action: str, options: Mapping[str, Any], known: Collection[str]) -> Any:
    """From those options of the job "solve" that are among the `known` keywords."""
    check_keywords(options, known)
    keywords = {name: options.get(name) for name in table("solve") if name in known} | {"action": action}
    return Options("solve", keywords, only=keywords).params(topic)


def is_periodic(time_bc: str | None) -> bool:
    return choose("time_bc", time_bc or "antiperiodic", {"antiperiodic": False, "periodic": True})


class BuiltInOperator(Handle, abc.ABC):
    """What is common to an operator made from a gauge field and one made from finished links."""

    action: str
    _apply_function: str
    _has_mass = False

    def apply(self, x: Field, *, mass: float | None = None, out: Field | None = None) -> Field:
        """M x, in `out` or in a new field."""
        fermion = to_c(_abi.lf_fermion, "action", self.action)
        objection = function("lf_fermion_objection")(fermion, b"mass", None if mass is None else ctypes.c_double())
        if objection and not self._has_mass:
            raise ArgumentError(f"mass {objection.decode()} the action {self.action}")
        expect_field("x", x)
        out = like(x, 1) if out is None else expect_field("out", out)
        self.context._call(self._apply_function, self, mass or 0, out, x)
        return out

    def solve(
        self,
        b: Field,
        *,
        out: Field | None = None,
        has_guess: bool = False,
        eigenvectors: Eigenvectors | None = None,
        **options: Unpack[SolverOptions],
    ) -> Inversion:
        """Solves M x = b for a field or a set, in `out` or in a new one. With `has_guess` it starts from `out`.

        For four-dimensional sources of domain-wall quarks, x is the physical propagator. The lowest `eigenvectors`
        of the even-odd operator deflate CG.
        """
        known = [name for name in SolverOptions.__annotations__ if name != "mass" or not self._has_mass]
        params = _params("solve", self.action, options, known)
        callback = Progress(options.get("progress"))
        assign(params, eigenvectors=address_of(self.context, eigenvectors))
        assign(params, has_guess=has_guess, progress=callback.if_given())
        masses: list[float | None] = params.masses[: params.mass_count] or [None]
        expect_field("b", b)
        x = like(b, len(masses)) if out is None else expect_field("out", out)
        reports = (_abi.lf_solve_report * max(x.storage["count"], len(masses)))(struct(_abi.lf_solve_report))

        def outcome() -> Inversion:
            rows = zip(self._totals(reports, len(masses)), masses, strict=True)
            return Inversion(x, tuple(report_of(from_c(total), mass) for total, mass in rows))

        return invert(self.context, self._solve_call(params, x, b, reports), callback, outcome)

    @abc.abstractmethod
    def _solve_call(self, params: Any, x: Field, b: Field, reports: Any) -> tuple[Any, ...]:
        """The function's name and its arguments."""

    @abc.abstractmethod
    def _totals(self, reports: Any, masses: int) -> list[Any]:
        """An lf_solve_report for each mass, from those that the call filled."""


class Quark(BuiltInOperator):
    """The operator M of an action. It uses the links as they are, and does not need them afterwards.

    Only "mobius" takes its `mass` here. Its M acts on fields with a `span` of `ls`, and that of a doublet on 2.
    """

    _apply_function = "lf_quark_apply"

    def __init__(
        self, links: Field, action: str, *, mass: float | None = None, **options: Unpack[ActionOptions]
    ) -> None:
        super().__init__(expect_field("links", links).context, "lf_quark_destroy")
        self._has_mass = to_c(_abi.lf_fermion, "action", action) == to_c(_abi.lf_fermion, "action", "mobius")
        own = {"mass": mass} if self._has_mass or mass is not None else {}
        known = [*ActionOptions.__annotations__, *(own if self._has_mass else ())]
        params = _params("quark", action, {**options, **own}, known)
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
