"""The job of `latforge solve`: sources, their solutions, and the pion correlator."""

from __future__ import annotations

import ctypes
import itertools
import math
import numbers
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._job import Job, locate
from ._marshal import FilePath, assign, from_c, pointer, refuse
from ._options import Options, table
from ._progress import Progress
from .context import Placement
from .field import Field, expect_field
from .files import Reading
from .quark import ActionOptions, SolverOptions
from .solvers.eigenvectors import Eigenvectors, address_of
from .solvers.multigrid import Level, levels_of
from .solvers.solving import SolveReport, check_keywords, report_of

if TYPE_CHECKING:
    from typing_extensions import Unpack


POINT = "point:0,0,0,0"


class SolveOptions(ActionOptions, SolverOptions, Reading, total=False):
    """The keywords of `solve()` beyond those in its signature."""


@dataclass(frozen=True)
class Result(SolveReport):
    """What the program reports for one mass. `probes` is [site, spin, colour], and `levels` are multigrid's.

    Only domain-wall quarks have `midpoint`, `residual_mass` and `condensate`, and only a doublet has `flavours`.
    """

    correlator: NDArray[np.float64]
    effective_mass: NDArray[np.float64]
    probes: NDArray[np.complex128]
    setup_seconds: float
    levels: tuple[Level, ...]
    midpoint: NDArray[np.float64] | None = None
    residual_mass: NDArray[np.float64] | None = None
    condensate: float | None = None
    flavours: str | None = None


@dataclass(frozen=True)
class Propagator:
    """`results` has an entry for each mass, or four for a doublet.

    For a doublet, or if `mass` was a list, the arrays here have a first axis over those.
    """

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


def _source_text(source: str, field: Field | None) -> str:
    """The option "source", in which a field takes the place of a file."""
    if field is None:
        return source
    if source != POINT and not str(source).startswith("sequential:"):
        raise refuse("source", source, '"sequential:T,GAMMA,NX,NY,NZ" or the default, beside a source_field')
    return ("file" if source == POINT else source) + ":(a field in memory)"


def sources(
    links: Field,
    source: str = POINT,
    *,
    ns: int = 1,
    wuppertal: tuple[float, int] | None = None,
    two_link: bool = False,
    source_field: Field | None = None,
) -> Field:
    """The set of sources of a propagator: one for each spin and colour, colour fastest.

    `source_field` is as in `solve`. With `two_link`, smearing steps by two sites, as staggered quarks need.
    """
    context = expect_field("links", links).context
    keywords = {"source": _source_text(source, source_field), "wuppertal": wuppertal}
    params = assign(Options("solve", keywords, only=keywords).params("source"), ns=ns, two_link=two_link)
    made = Field._unfilled(context)
    with context._turn.lock:
        if source_field is not None:
            assign(params, field=context._address("source_field", expect_field("source_field", source_field)))
        context._call("lf_propagator_sources", links, params, made)
    return made


def correlator(solutions: Field, index: int = 0, source_time: int = 0) -> NDArray[np.float64]:
    """The pion correlator of one propagator in a set, counted from the source's time slice."""
    values = np.empty(expect_field("solutions", solutions).lattice.dims[3])
    solutions.context._call("lf_propagator_correlator", solutions, index, source_time, pointer(values))
    return values


def copy_reals(values: Any, *shape: int) -> NDArray[np.float64]:
    """A copy of the library's real numbers."""
    return np.array(ctypes.cast(values, ctypes.POINTER(ctypes.c_double))[: math.prod(shape)], float).reshape(shape)


def _results(job: Job, options: Options, nt: int) -> tuple[Result, ...]:
    info = job.describe()

    def copy(found: Any) -> Result:
        report = report_of(from_c(found.report), found.mass if info["ns"] == 1 or found.midpoint else None)
        probes = copy_reals(found.probes, options.given("probe"), info["ns"], 2 * info["nc"]).view(np.complex128)
        pion, masses = copy_reals(found.correlator, nt), copy_reals(found.effective_mass, nt)
        setup: dict[str, Any] = {"setup_seconds": found.setup_seconds, "levels": levels_of(from_c(found.multigrid))}
        own: dict[str, Any] = {"flavours": found.flavours and found.flavours.decode()}
        if found.midpoint:
            own |= {name: copy_reals(getattr(found, name), nt) for name in ("midpoint", "residual_mass")}
            own["condensate"] = found.condensate
        return Result(**asdict(report), correlator=pion, effective_mass=masses, probes=probes, **setup, **own)

    with job.context._turn.lock:
        each = (job.context._run("lf_job_solve_result", [job, index]) for index in itertools.count())
        return tuple(copy(found.contents) for found in itertools.takewhile(bool, each))


def _collect(job: Job, options: Options, is_list: bool) -> Propagator:
    b, x = job.take("sources"), job.take("solutions")
    results = _results(job, options, x.lattice.dims[3])
    is_list |= len(results) > 1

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
        solutions=x,
    )


def solve(
    links: Field | FilePath,
    action: str,
    *,
    smear_links: str | None = None,
    source: str = POINT,
    source_field: Field | None = None,
    spin_taste: Sequence[int] | None = None,
    wuppertal: tuple[float, int] | None = None,
    wuppertal_links: str | None = None,
    probe: Sequence[int] | Sequence[Sequence[int]] | None = None,
    save: FilePath | None = None,
    file_precision: str | None = None,
    file_order: str | None = None,
    no_reunitarise: bool = False,
    blocks: Sequence[int] | Sequence[Sequence[int]] | None = None,
    vectors: int | Sequence[int] | None = None,
    deflate: int | None = None,
    deflate_tol: float | None = None,
    eigenvectors: Eigenvectors | FilePath | None = None,
    eigen_progress: Callable[[int, int], object] | None = None,
    **options: Unpack[SolveOptions],
) -> Propagator:
    """Solves for a propagator and measures the pion, with the keywords and defaults of `latforge solve`.

    `links` is a field, which is left as it is, or the path of a file. A solve that falls short saves nothing, and
    raises a ConvergenceError whose `result` is the Propagator reached. `eigen_progress` is the `progress` of `eigen`.
    `source_field` holds the sources themselves, or with `source="sequential:T,GAMMA,NX,NY,NZ"` an earlier propagator.
    """
    given: dict[str, Any] = dict(options)
    check_keywords(given, [*table("solve"), *Placement.__annotations__, "progress"])
    given |= {"action": action, "source": _source_text(source, source_field), "probe": probe, "save": save}
    given |= {"smear_links": smear_links, "spin_taste": spin_taste}
    given |= {"wuppertal": wuppertal, "wuppertal_links": wuppertal_links}
    given |= {"file_precision": file_precision, "file_order": file_order, "no_reunitarise": no_reunitarise}
    in_memory = eigenvectors if isinstance(eigenvectors, Eigenvectors) else None
    given |= {"blocks": blocks, "vectors": vectors, "deflate": deflate, "deflate_tol": deflate_tol}
    given["eigenvectors"] = eigenvectors if in_memory is None else "(a set in memory)"
    checked = Options("solve", {name: given.get(name) for name in table("solve")})
    context, inputs = locate(links, {name: given[name] for name in Reading.__annotations__ if name in given})
    callback = Progress(given.get("progress"))
    inputs |= {"eigenvectors": address_of(context, in_memory), "eigen_progress": callback.beside(eigen_progress)}
    job = Job(context, checked, callback, **inputs, source=source_field, progress=callback.if_given())
    is_list = not isinstance(given.get("mass"), numbers.Real | None)
    return job.run(lambda: _collect(job, checked, is_list))
