"""Landau and Coulomb gauge, and gauge transformations."""

from collections.abc import Callable
from dataclasses import dataclass

from . import _abi
from ._marshal import choose, from_c, nonzero, record, refuse, struct
from ._progress import Progress
from .errors import ConvergenceError, warn
from .field import Field, expect_field
from .links import plaquette, working_copy


@dataclass(frozen=True)
class GaugeFixing:
    """The fixed links, the transformation g that leads to them, and values measured afresh."""

    links: Field
    transform: Field
    functional: float
    theta: float
    theta_worst_slice: float
    plaquette: float
    sweeps: int
    seconds: float
    method: str
    boost: float
    reconstruct: int


def gaugefix(
    links: Field,
    gauge: str,
    *,
    method: str | None = None,
    theta: float | None = None,
    functional_change: float | None = None,
    max_sweeps: int | None = None,
    sweeps: int | None = None,
    boost: float | None = None,
    first_parity: str | None = None,
    form: str | None = None,
    precision: str = "double",
    reconstruct: int | None = None,
    transform: Field | None = None,
    no_reunitarise: bool = False,
    progress: Callable[[int, float, float], object] | None = None,
) -> GaugeFixing:
    """Fixes "landau" or "coulomb" gauge on a copy of the links, as `latforge gaugefix` does.

    `progress` gets each sweep with estimates of the functional and theta. The `result` of a ConvergenceError has
    the links unfixed, and the transformation reached, from which another call can go on.
    """
    if gauge is None:
        raise refuse("gauge", gauge, "'landau' or 'coulomb'")
    if sweeps is not None and (theta, functional_change, max_sweeps) != (None, None, None):
        warn("sweeps runs exactly that many, whatever the tolerances; max_sweeps sets a limit")
    callback = Progress(progress)
    params = struct(
        _abi.lf_gaugefix_params,
        condition=gauge,
        method=method or (form and "overrelax"),
        theta=nonzero("theta", theta),
        functional_change=nonzero("functional_change", functional_change),
        max_sweeps=nonzero("max_sweeps", max_sweeps) if sweeps is None else sweeps,
        counts_sweeps=sweeps is not None,
        has_guess=transform is not None,
        reconstruct=nonzero("reconstruct", reconstruct),
        boost=nonzero("boost", boost),
        first_parity=first_parity,
        form=form,
        progress=callback.if_given(),
    )
    in_single = choose("precision", precision, {"double": False, "single": True})
    fixed = working_copy(links, no_reunitarise)
    if in_single:
        fixed = fixed.copy(precision="single")
    if transform is None:
        g = Field(fixed.lattice, "matrices", nc=fixed.storage["nc"])
    else:
        g = expect_field("transform", transform)._converted()
    report = struct(_abi.lf_gaugefix_report)

    def outcome() -> GaugeFixing:
        return record(GaugeFixing, from_c(report), links=fixed, transform=g, plaquette=plaquette(fixed))

    try:
        fixed.context._call("lf_links_fix_gauge", fixed, params, g, report, progress=callback)
    except ConvergenceError as error:
        error.result = outcome()
        raise
    return outcome()


def gauge_transform(field: Field, g: Field) -> Field:
    """A new field: g(x) U(x) g(x + mu)^+ for links, and g(x) psi(x) for spinors."""
    out = expect_field("field", field)._converted()
    if out.storage["kind"] == "spinor":
        out.context._call("lf_spinor_transform", out, expect_field("g", g), out, False)
    else:
        out.context._call("lf_links_transform", out, expect_field("g", g), out)
    return out
