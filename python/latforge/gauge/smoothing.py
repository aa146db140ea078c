"""The jobs of `latforge smear` and `latforge flow`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .._job import Job, locate
from .._marshal import FilePath, from_c, record, refuse
from .._options import Options, one_or_many
from .._progress import Progress, check_callback
from ..field import Field
from ..files import Reading
from ..solvers.solving import check_keywords
from .links import Observables, observables_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

COLUMNS = ("flow_time", "plaquette", "energy_plaquette", "energy_clover", "charge")


def _create(name: str, links: Field | FilePath, keywords: dict[str, Any], reading: Reading, callback: Progress) -> Job:
    given: dict[str, Any] = dict(reading)
    check_keywords(given, [*keywords, *Reading.__annotations__, "progress"])
    options = Options(name, keywords | {key: given.get(key) for key in ("dims", "ignore_checksum")})
    context, inputs = locate(links, given)
    return Job(context, options, callback, **inputs, progress=callback.if_given())


@dataclass(frozen=True)
class Smearing(Observables):
    """The smeared links and their observables, with a trace for each `path`."""

    links: Field
    path_traces: list[complex]
    seconds: float


def smear(
    links: Field | FilePath,
    method: str | None = None,
    *,
    steps: int,
    alpha: float | Sequence[float] | None = None,
    rho: float | None = None,
    spatial: bool = False,
    path: str | Sequence[str] | None = None,
    output: FilePath | None = None,
    no_reunitarise: bool = False,
    progress: Callable[[int], object] | None = None,
    **reading: Unpack[Reading],
) -> Smearing:
    """Smears a copy of a field or a file by "ape", "stout" or "hyp", as `latforge smear` does.

    `progress` gets each step.
    """
    paths = [] if path is None else one_or_many(path)
    keywords: dict[str, Any] = {"method": method, "steps": steps, "alpha": alpha, "rho": rho, "spatial": spatial}
    keywords |= {"path": paths, "output": output, "no_reunitarise": no_reunitarise}
    check_callback(progress)
    report = None if progress is None else lambda step, _: progress(step)
    job = _create("smear", links, keywords, reading, Progress(report))

    def outcome() -> Smearing:
        found = job.result("lf_job_smear_result")
        traces = [complex(trace.re, trace.im) for trace in found.path_traces[: len(paths)]]
        values = observables_of(found.observables.contents)
        return record(Smearing, values, links=job.take("links"), path_traces=traces, seconds=found.seconds)

    return job.run(outcome)


@dataclass(frozen=True)
class FlowHistory:
    """An entry for step 0 and each measured one. t0 and w0 are NaN if the level was not reached."""

    flow_time: NDArray[np.float64]
    plaquette: NDArray[np.float64]
    energy_plaquette: NDArray[np.float64]
    energy_clover: NDArray[np.float64]
    charge: NDArray[np.float64]
    t0: float
    w0: float


@dataclass(frozen=True)
class Flow(FlowHistory):
    """The means over the configurations, their jackknife errors, each one's history, and the last one's links."""

    error: FlowHistory
    configurations: list[FlowHistory]
    links: Field
    level: float
    seconds: float


def _history(found: Any, count: int) -> dict[str, Any]:
    points = [from_c(point) for point in found.points[:count]]
    return {name: np.array([point[name] for point in points]) for name in COLUMNS} | {"t0": found.t0, "w0": found.w0}


def flow(
    links: Field | FilePath | Sequence[FilePath],
    *,
    step: float,
    steps: int,
    action: str = "wilson",
    every: int = 1,
    level: float | None = None,
    bin: int = 1,
    output: FilePath | None = None,
    no_reunitarise: bool = False,
    progress: Callable[[int, float], object] | None = None,
    **reading: Unpack[Reading],
) -> Flow:
    """The gradient flow of a copy of a field, of a file or of an ensemble of files, as `latforge flow` does it.

    `progress` gets the steps so far, over all files, and the flow time.
    """
    inputs = [links] if isinstance(links, Field) else one_or_many(links)
    if not inputs:
        raise refuse("links", links, "a field, a file, or a list of at least one file")
    keywords: dict[str, Any] = {"more_files": inputs[1:], "action": action, "step": step, "steps": steps}
    keywords |= {"every": every, "level": level, "bin": bin, "output": output, "no_reunitarise": no_reunitarise}
    job = _create("flow", inputs[0], keywords, reading, Progress(progress))

    def outcome() -> Flow:
        found = job.result("lf_job_flow_result")
        each = [FlowHistory(**_history(one, found.points)) for one in found.each[: found.configurations]]
        more = {"error": FlowHistory(**_history(found.error, found.points)), "configurations": each}
        more |= {"links": job.take("links"), "level": found.level, "seconds": found.seconds}
        return record(Flow, _history(found.mean, found.points), **more)

    return job.run(outcome)
