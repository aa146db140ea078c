"""Hybrid Monte Carlo."""

from __future__ import annotations

import contextlib
import ctypes
import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from .. import _abi
from .._job import Job, locate
from .._marshal import FilePath, choices, from_c, nonzero, record, refuse, struct
from .._options import Options, job_text
from .._progress import Progress, check_callback
from ..context import Context, Placement, default_context
from ..errors import ArgumentError
from ..field import Field

if TYPE_CHECKING:
    from typing_extensions import Unpack

STATUS = choices(_abi.lf_status)


@dataclass(frozen=True)
class ActionTerm:
    """A term of your own for `hmc`.

    `value(links)` gives its action, and `force(momenta, links, step)` adds step times its force to the momenta.
    `heat_bath(links, seed)` draws any fields of its own. They may call the library, and the fields that they are given
    expire when they return. Without `steps` it takes the job's steps and integrator.
    """

    name: str
    value: Callable[[Field], float]
    force: Callable[[Field, Field, float], object]
    heat_bath: Callable[[Field, int], object] | None = None
    steps: int | None = None
    integrator: str | None = None


@dataclass(frozen=True)
class ForceSize:
    """The root of the mean of Tr F^+ F over the links, and F's largest component."""

    term: str
    rms: float
    largest: float


@dataclass(frozen=True)
class Trajectory:
    """`number` counts in the whole chain, from 1."""

    number: int
    delta_h: float
    accepted: bool
    plaquette: float
    seconds: float
    forces: list[ForceSize]
    condensates: list[float]


@dataclass(frozen=True)
class Estimate:
    """What does not exist is NaN."""

    mean: float
    error: float


@dataclass(frozen=True)
class Chain:
    """What `latforge hmc` reports, and the last links. The means are over the last `measured` trajectories."""

    links: Field
    trajectories: list[Trajectory]
    measured: int
    acceptance: Estimate
    plaquette: Estimate
    exp_minus_delta_h: Estimate
    condensates: list[Estimate]
    files: list[str]
    job: dict[str, Any]


def _callback(context: Context, function: Callable[..., object], fields: int) -> Callable[..., int]:
    """A function of an lf_action_term, whose data is followed by so many fields."""

    def call_back(_data: object, *values: Any) -> int:
        call = context._listener.calls[-1]
        if not call.has_failed:
            with contextlib.ExitStack() as stack:
                borrowed = [stack.enter_context(Field._borrow(context, address)) for address in values[:fields]]
                stack.enter_context(context._turn.lend())
                call.attempt(function, *borrowed, *values[fields:])
        return STATUS["err-stopped" if call.has_failed else "ok"]

    return call_back


def _term_struct(context: Context, term: ActionTerm) -> Any:
    """An lf_hmc_term. What its functions raise comes out of the call in progress."""
    if not isinstance(term, ActionTerm):
        raise refuse("a term", term, "an ActionTerm")
    if term.integrator is not None and term.steps is None:
        raise ArgumentError(f"the term {term.name} has an integrator, and so needs its steps")

    def store_value(links: Field, action: Any) -> None:
        action[0] = float(term.value(links))

    functions = struct(
        _abi.lf_action_term,
        name=term.name,
        value=_callback(context, store_value, 1),
        force=_callback(context, term.force, 2),
        heat_bath=term.heat_bath and _callback(context, term.heat_bath, 1),
    )
    scale = {"integrator": term.integrator, "steps": nonzero("steps", term.steps)}
    return struct(_abi.lf_hmc_term, term=ctypes.pointer(functions), **scale)


def _trajectory(found: Any, index: int) -> Trajectory:
    entry = found.trajectories[index]
    names = found.terms[: found.term_count]
    forces = [ForceSize(from_c(name), **from_c(entry.forces[i])) for i, name in enumerate(names)]
    return record(Trajectory, from_c(entry), forces=forces, condensates=entry.condensates[: found.condensate_count])


def _collect(job: Job) -> Chain:
    found = job.result("lf_job_hmc_result")
    means = (found.acceptance, found.plaquette, found.exp_minus_delta_h, *found.condensates[: found.condensate_count])
    acceptance, plaquette, exp_minus_delta_h, *condensates = (Estimate(**from_c(each)) for each in means)
    return Chain(
        job.take("links"),
        [_trajectory(found, i) for i in range(found.count)],
        found.measured,
        acceptance,
        plaquette,
        exp_minus_delta_h,
        condensates,
        [os.fsdecode(name) for name in found.files[: found.file_count]],
        json.loads(found.parameters),
    )


def hmc(
    job: Mapping[str, Any] | FilePath,
    *,
    start: Field | FilePath | None = None,
    dims: Sequence[int] | None = None,
    nc: int | None = None,
    trajectories: int | None = None,
    thermalise: int | None = None,
    length: float | None = None,
    integrator: str | None = None,
    steps: int | None = None,
    seed: int | None = None,
    condensate: int | None = None,
    save: FilePath | None = None,
    save_every: int | None = None,
    format: str | None = None,
    ignore_checksum: bool = False,
    terms: Sequence[ActionTerm] = (),
    progress: Callable[[Trajectory], object] | None = None,
    **placement: Unpack[Placement],
) -> Chain:
    """Runs a job, which is a file or a dict like one, as `latforge hmc` does. A keyword wins over the job's key.

    `start` may also be links, which are copied; those of a Chain go on with that chain. Ctrl-C, or any exception of a
    callback, first writes the last whole trajectory to `save`. A solve that fails raises a ConvergenceError, whose
    `result` has the trajectories before it.
    """
    links = start if isinstance(start, Field) else None
    keywords = {"job": job_text(job), "start": start if links is None else None, "dims": dims, "nc": nc}
    chain = {"trajectories": trajectories, "thermalise": thermalise, "seed": seed, "condensate": condensate}
    files = {"save": save, "save_every": save_every, "format": format, "ignore_checksum": ignore_checksum}
    options = Options("hmc", keywords | chain | files | {"length": length, "integrator": integrator, "steps": steps})
    context, given = (default_context(**placement), {}) if links is None else locate(links, dict(placement))
    own = (_abi.lf_hmc_term * len(terms))(*(_term_struct(context, term) for term in terms))
    check_callback(progress)
    results: list[Any] = []
    callback = Progress(progress and (lambda *_: progress(_trajectory(results[0], results[0].count - 1))))
    running = Job(context, options, callback, progress=callback.if_given(), terms=own, term_count=len(own), **given)
    results.append(running.result("lf_job_hmc_result"))
    return running.run(lambda: _collect(running))
