"""The job of `latforge solve`: sources, their solutions, and the pion correlator."""

from __future__ import annotations

import ctypes
import numbers
import os
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _abi
from ._library import function
from ._marshal import FilePath, assign, pointer, position, refuse, struct
from .errors import ArgumentError, ConvergenceError
from .field import Field, expect_field
from .files import Reading, check_saving, read_gauge, write_propagator
from .links import working_copy
from .quark import ActionOptions, Quark, SolverOptions, check_options, solve_params
from .solving import Inversion, SolveReport

if TYPE_CHECKING:
    from typing_extensions import Unpack


class SolveOptions(ActionOptions, SolverOptions, Reading, total=False):
    """The keywords of `solve()` beyond those in its signature."""


@dataclass(frozen=True)
class Result(SolveReport):
    """What the program reports for one mass. `probes` is [site, spin, colour]."""

    correlator: NDArray[np.float64]
    effective_mass: NDArray[np.float64]
    probes: NDArray[np.complex128]


@dataclass(frozen=True)
class Propagator:
    """`results` has an entry for each mass. If `mass` was a list, the arrays here have a first axis over it."""

    correlator: NDArray[np.float64]
    effective_mass: NDArray[np.float64]
    probes: NDArray[np.complex128]
    iterations: int
    residual: float
    seconds: float
    backend: str
    results: tuple[Result, ...]
    sources: Field
    solutions: Field


def _source_params(source: str, wuppertal: tuple[float, int] | None) -> Any:
    found = isinstance(source, str) and re.fullmatch(r"(point):(\d+(?:,\d+){3})|(corner-wall):(\d+)", source)
    if not found:
        raise refuse("source", source, "'point:X,Y,Z,T' or 'corner-wall:T', with coordinates from 0")
    at = [int(word) for word in (found[2] or f"0,0,0,{found[4]}").split(",")]
    params = struct(_abi.lf_source_params, shape=found[1] or found[3], position=at)
    if wuppertal is None:
        return params
    if not isinstance(wuppertal, Sequence) or len(wuppertal) != 2:
        raise refuse("wuppertal", wuppertal, "(alpha, steps), such as (0.5, 20)")
    return assign(params, smearing_alpha=wuppertal[0], smearing_steps=wuppertal[1])


def _make_sources(links: Field, params: Any, ns: int) -> Field:
    made = Field._unfilled(links.context)
    links.context._call("lf_propagator_sources", links, assign(params, ns=ns), made)
    return made


def sources(
    links: Field, source: str = "point:0,0,0,0", *, ns: int = 1, wuppertal: tuple[float, int] | None = None
) -> Field:
    """The set of sources of a propagator: one for each spin and colour, colour fastest."""
    return _make_sources(expect_field("links", links), _source_params(source, wuppertal), ns)


def correlator(solutions: Field, index: int = 0, source_time: int = 0) -> NDArray[np.float64]:
    """The pion correlator of one propagator in a set, counted from the source's time slice."""
    values = np.empty(expect_field("solutions", solutions).lattice.dims[3])
    solutions.context._call("lf_propagator_correlator", solutions, index, source_time, pointer(values))
    return values


def _has_open_time(links: Field) -> bool:
    is_open = ctypes.c_bool()
    links.context._call("lf_links_have_open_time", links, is_open)
    return is_open.value


def _measure(x: Field, index: int, report: SolveReport, source_time: int, is_open: bool, sites: list[Any]) -> Result:
    values, storage = correlator(x, index, 0 if is_open else source_time), x.storage
    name, extra = ("lf_correlator_log_mass", [source_time]) if is_open else ("lf_correlator_effective_mass", [])
    masses = [function(name)(pointer(values), t, len(values), *extra) for t in range(len(values))]
    probes = np.empty((len(sites), storage["ns"], storage["nc"]), np.complex128)
    where = pointer(np.array([list(site) for site in sites], np.intc), ctypes.c_int)
    x.context._call("lf_propagator_probe", x, index, where, len(sites), pointer(probes, _abi.lf_complex))
    return Result(**asdict(report), correlator=values, effective_mass=np.array(masses), probes=probes)


def _collect(
    inversion: Inversion, b: Field, source_time: int, is_open: bool, sites: list[Any], is_list: bool
) -> Propagator:
    results = tuple(_measure(inversion.x, i, r, source_time, is_open, sites) for i, r in enumerate(inversion.reports))

    def gathered(name: str) -> Any:
        return np.array([getattr(r, name) for r in results]) if is_list else getattr(results[0], name)

    return Propagator(
        correlator=gathered("correlator"),
        effective_mass=gathered("effective_mass"),
        probes=gathered("probes"),
        iterations=sum(r.iterations for r in results),
        residual=float(np.max([r.residual for r in results])),
        seconds=sum(r.seconds for r in results),
        backend=b.context.backend,
        results=results,
        sources=b,
        solutions=inversion.x,
    )


def _probe_sites(probe: Any) -> list[Any]:
    listed = [] if probe is None else list(probe) if np.iterable(probe) else [probe]
    is_one = bool(listed) and not np.iterable(listed[0])
    return [position("probe", site) for site in ([probe] if is_one else listed)]


def _open(links: Field | FilePath, reading: Any) -> Field:
    if isinstance(links, str | os.PathLike):
        return read_gauge(links, **reading)
    context = expect_field("links", links).context
    if reading.pop("backend", "auto") not in ("auto", context.backend) or reading:
        raise ArgumentError("the links have been read already; give the backend, grid and dims to read_gauge()")
    return links


def _check_job(links: Field, places: dict[str, list[Any]]) -> None:
    for name, sites in places.items():
        for site in sites:
            try:
                links.lattice.owner(site)
            except ArgumentError as error:
                raise ArgumentError(f"{name} {tuple(site)}: {error}") from None


def _describe(options: dict[str, Any]) -> str:
    """The options that define the propagator, as the program would be given them."""
    words = ["latforge solve"]
    for name, value in options.items():
        if value is not None and value is not False:
            words.append(f"--{name.replace('_', '-')}")
            words += [] if value is True else [",".join(map(str, np.array(value, object).ravel()))]
    return " ".join(words)


def solve(
    links: Field | FilePath,
    action: str,
    *,
    source: str = "point:0,0,0,0",
    wuppertal: tuple[float, int] | None = None,
    probe: Sequence[int] | Sequence[Sequence[int]] | None = None,
    save: FilePath | None = None,
    file_precision: str | None = None,
    file_order: str | None = None,
    no_reunitarise: bool = False,
    **options: Unpack[SolveOptions],
) -> Propagator:
    """Solves for a propagator and measures the pion, with the keywords and defaults of `latforge solve`.

    `links` is a field, which is left as it is, or the path of a file. A solve that falls short saves nothing, and
    raises a ConvergenceError whose `result` is the Propagator reached.
    """
    check_options(action, {**options, "wuppertal": wuppertal}, [*SolveOptions.__annotations__, "wuppertal"])
    given: dict[str, Any] = dict(options)
    of_action, of_solver, reading = (
        {name: given[name] for name in group.__annotations__ if name in given}
        for group in (ActionOptions, SolverOptions, Reading)
    )
    solve_params(action, of_solver)  # Only to refuse a bad value before the long steps.
    source_params, sites = _source_params(source, wuppertal), _probe_sites(probe)
    links = _open(links, reading)
    _check_job(links, {"source": [source_params.position], "probe": sites})
    check_saving(links, action, np.size(given.get("mass", 0)), save, file_precision, file_order)
    links = working_copy(links, no_reunitarise)
    quark = Quark(links, action, **of_action)
    b = _make_sources(links, source_params, quark.ns)
    mass = given.get("mass")
    is_list = mass is not None and not isinstance(mass, numbers.Real)
    measuring = (b, source_params.position[3], _has_open_time(links), sites, is_list)
    del links
    try:
        inversion = quark.solve(b, **of_solver)
    except ConvergenceError as error:
        error.result = _collect(error.result, *measuring)
        raise
    if save is not None:
        defining = {"action": action, "mass": mass, **of_action, "wuppertal": wuppertal, "source": source}
        defining |= {
            "tol": given.get("tol"),
            "residual_only": given.get("residual_only"),
            "no_reunitarise": no_reunitarise,
        }
        write_propagator(inversion.x, b, save, _describe(defining), file_precision, file_order)
    return _collect(inversion, *measuring)
