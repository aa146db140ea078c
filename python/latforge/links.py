"""Measuring, projecting and generating links."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ._job import Job
from ._marshal import record
from ._options import Options
from ._progress import Progress
from .context import Placement, default_context
from .field import Field, expect_field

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


def generate(
    dims: Sequence[int],
    beta: float,
    *,
    nc: int = 3,
    sweeps: int | None = None,
    thermalise: int | None = None,
    overrelax: int | None = None,
    start: str | None = None,
    seed: int | None = None,
    progress: Callable[[int, float], object] | None = None,
    **placement: Unpack[Placement],
) -> Generation:
    """A quenched configuration, as `latforge generate` makes it. `progress` gets each sweep and its plaquette."""
    keywords = {"dims": dims, "beta": beta, "nc": nc, "sweeps": sweeps, "thermalise": thermalise}
    options = Options("generate", keywords | {"overrelax": overrelax, "start": start, "seed": seed})
    context, callback = default_context(**placement), Progress(progress)
    job = Job(context, options, callback, progress=callback.if_given())
    return job.run(lambda: record(Generation, context._ask("lf_job_generate_report", job), links=job.take("links")))
