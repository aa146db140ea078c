"""Measuring, projecting and generating links."""

from __future__ import annotations

import ctypes
import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from .. import _abi
from .._job import Job
from .._marshal import FilePath, from_c, record, struct
from .._options import Options
from .._progress import Progress
from ..context import Placement, default_context
from ..field import Field, expect_field

if TYPE_CHECKING:
    from typing_extensions import Unpack


def plaquette(links: Field) -> float:
    """The mean of Re Tr P / Nc."""
    mean = ctypes.c_double()
    expect_field("links", links).context._call("lf_links_plaquette", links, mean, None, None)
    return mean.value


def link_trace(links: Field) -> float:
    """The mean of Re Tr U / Nc."""
    trace = ctypes.c_double()
    expect_field("links", links).context._call("lf_links_means", links, trace, None, None)
    return trace.value


@dataclass(frozen=True)
class Observables:
    """What `latforge smear` reports of its links."""

    plaquette: float
    plaquette_spatial: float
    plaquette_temporal: float
    link_trace: float
    energy_plaquette: float
    energy_clover: float
    charge: float
    polyakov: complex


def observables_of(found: Any) -> dict[str, Any]:
    """The members of an lf_observables."""
    return dict(from_c(found), polyakov=complex(found.polyakov.re, found.polyakov.im))


def observe(links: Field) -> Observables:
    """Measures the links as they are."""
    found = struct(_abi.lf_observables)
    expect_field("links", links).context._call("lf_links_observe", links, found)
    return record(Observables, observables_of(found))


def path_trace(links: Field, path: str) -> complex:
    """The mean of Tr / Nc along a closed path, such as "xxyXXY". Capitals step backwards."""
    trace = _abi.lf_complex()
    expect_field("links", links).context._call("lf_links_path_trace", links, path, trace)
    return complex(trace.re, trace.im)


def reunitarise(links: Field) -> float:
    """Projects onto SU(Nc) in place, and returns the most that an element moved."""
    change = ctypes.c_double()
    expect_field("links", links).context._call("lf_links_reunitarise", links, change)
    return change.value


@dataclass(frozen=True)
class Generation:
    """The mean and its error are NaN if too few sweeps were measured."""

    links: Field
    plaquette: float
    plaquette_mean: float
    plaquette_error: float
    sweeps: int
    measured_sweeps: int
    seconds: float
    files: list[str]


def generate(
    dims: Sequence[int] | None = None,
    beta: float | None = None,
    *,
    nc: int | None = None,
    sweeps: int | None = None,
    thermalise: int | None = None,
    overrelax: int | None = None,
    start: FilePath | None = None,
    seed: int | None = None,
    output: FilePath | None = None,
    save_every: int | None = None,
    progress: Callable[[int, float], object] | None = None,
    **placement: Unpack[Placement],
) -> Generation:
    """Quenched configurations, as `latforge generate` makes them. `progress` gets each sweep and its plaquette.

    `start` is "cold", "hot", or a file whose chain is to go on.
    """
    keywords = {"dims": dims, "beta": beta, "nc": nc, "sweeps": sweeps, "thermalise": thermalise}
    chain = {"overrelax": overrelax, "start": start, "seed": seed, "output": output, "save_every": save_every}
    options = Options("generate", keywords | chain)
    context, callback = default_context(**placement), Progress(progress)
    job = Job(context, options, callback, progress=callback.if_given())

    def outcome() -> Generation:
        files = itertools.takewhile(bool, (context._ask("lf_job_generated_file", job, i) for i in itertools.count()))
        return record(Generation, context._ask("lf_job_generate_report", job), files=[*files], links=job.take("links"))

    return job.run(outcome)
