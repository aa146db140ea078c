"""Measuring, projecting and generating links."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from . import _abi
from ._library import function
from ._marshal import assign, from_c, record, refuse, struct
from ._progress import Progress
from .context import Placement
from .field import Field, expect_field
from .lattice import Lattice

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


def working_copy(links: Field, no_reunitarise: bool) -> Field:
    """What the program has after reading a file: native links in double precision, by default reunitarised.

    Links that are further from SU(Nc) than rounding explains are refused.
    """
    copy = expect_field("links", links)._converted()
    if not no_reunitarise:
        copy.context._call("lf_links_remove_rounding", copy, links)
    return copy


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
    params, report = struct(_abi.lf_generate_params), struct(_abi.lf_generate_report)
    function("lf_generate_params_init")(params)
    assign(params, beta=beta, sweeps=sweeps, thermalise=thermalise, overrelax=overrelax, start=start, seed=seed)
    if beta is None:
        raise refuse("beta", beta, "a real number")
    if thermalise is not None and thermalise < 0:
        raise refuse("thermalise", thermalise, "a whole number from 0")
    links = Field(Lattice(dims, **placement), "links", nc=nc, contents="uninitialised")
    callback = Progress(progress)
    assign(params, progress=callback.if_given())
    links.context._call("lf_links_generate", links, params, report, progress=callback)
    return record(Generation, from_c(report), links=links)
