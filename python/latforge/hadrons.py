"""Hadron correlators, and the job of `latforge spectrum`."""

from __future__ import annotations

import ctypes
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _abi
from ._job import Job, locate
from ._marshal import FilePath, assign, from_c, pointer, record, refuse, struct, to_c
from ._options import Options, job_text, one_or_many
from ._progress import Progress
from .field import Field, expect_field
from .files import Reading
from .propagator import copy_reals
from .quark import is_periodic
from .solvers.solving import check_keywords, like

if TYPE_CHECKING:
    from typing_extensions import Unpack


def contract(
    quark: Field,
    antiquark: Field,
    channels: str | Sequence[str],
    *,
    momenta: Sequence[Sequence[int]] = ((0, 0, 0),),
    origin: Sequence[int] = (0, 0, 0, 0),
    time_bc: str | None = None,
    links: Field | None = None,
) -> dict[str, NDArray[np.complex128]]:
    """The correlators of two propagators whose source is at `origin`, each as [momentum, t] under its channel.

    Nucleons have three of `quark`. Spin-taste operators need `links` for their shifts.
    """
    context, names = expect_field("quark", quark).context, one_or_many(channels)
    triples = [to_c(ctypes.c_int * 3, "a momentum", each) for each in momenta]
    if not triples:
        raise refuse("momenta", momenta, "a list of at least one (x, y, z)")
    words = (ctypes.c_char_p * len(names))(*(to_c(ctypes.c_char_p, "a channel", name) for name in names))
    params = struct(_abi.lf_hadron_params, origin=origin, periodic_time=is_periodic(time_bc))
    assign(params, momenta=pointer(np.array(triples, np.intc), ctypes.c_int), momentum_count=len(triples))
    values = np.empty((len(names), len(triples), quark.lattice.dims[3]), np.complex128)
    with context._turn.lock:
        assign(params, links=None if links is None else context._address("links", expect_field("links", links)))
        fields = (quark, expect_field("antiquark", antiquark))
        context._call("lf_propagator_hadrons", *fields, words, len(names), params, pointer(values, _abi.lf_complex))
    return dict(zip(names, values, strict=True))


def wuppertal(field: Field, links: Field, alpha: float, steps: int, *, two_link: bool = False) -> Field:
    """A smeared copy of a spinor or a set. With `two_link` it steps by two sites, as staggered quarks need."""
    smeared = expect_field("field", field).copy()
    name = "lf_spinor_wuppertal_two_link" if two_link else "lf_spinor_wuppertal"
    field.context._call(name, smeared, expect_field("links", links), alpha, steps)
    return smeared


def spin_taste(
    field: Field, links: Field, spin: int, taste: int, *, dagger: bool = False, time_bc: str | None = None
) -> Field:
    """The staggered operator with those numbers, or its adjoint, applied to a spinor or a set."""
    out = like(expect_field("field", field), 1)
    arguments = (expect_field("links", links), spin, taste, dagger, is_periodic(time_bc))
    field.context._call("lf_spinor_spin_taste", out, *arguments, field)
    return out


def dilute(field: Field, *, t: int | None = None, spin: int | None = None, colour: int | None = None) -> Field:
    """The part of a spinor or a set on one time slice, in one spin and in one colour. None keeps all."""
    out = expect_field("field", field).copy()
    field.context._call("lf_spinor_dilute", out, *(-1 if n is None else n for n in (t, spin, colour)), out)
    return out


@dataclass(frozen=True)
class Configuration:
    """What one gauge file gave. `correlators[entry][channel]` is [momentum, t]."""

    file: str
    crc32: int
    skipped: bool
    plaquette: float
    iterations: int
    residual: float
    seconds: float
    correlators: list[dict[str, NDArray[np.complex128]]]


@dataclass(frozen=True)
class Average:
    """One channel over the ensemble, as [momentum, t], with jackknife errors. `mass` is by momentum, from `fit`."""

    mean: NDArray[np.complex128]
    error: NDArray[np.complex128]
    effective_mass: NDArray[np.float64]
    effective_mass_error: NDArray[np.float64]
    mass: NDArray[np.float64]
    mass_error: NDArray[np.float64]


@dataclass(frozen=True)
class Spectrum:
    """`correlators[entry][channel]` has the averages, and `job` every parameter."""

    configurations: list[Configuration]
    correlators: list[dict[str, Average]]
    job: dict[str, Any]


def _collect(found: Any) -> Spectrum:
    rows, nt = found.row_count, found.dims[3]
    entries = found.entries[: found.entry_count if found.configuration_count else 0]

    def complex_rows(values: Any) -> NDArray[np.complex128]:
        return copy_reals(values, rows, 2 * nt).view(np.complex128)

    def by_channel(entry: Any) -> dict[str, slice]:
        first, count = entry.first_row, entry.momentum_count
        names = entry.channels[: entry.channel_count]
        return {name.decode(): slice(first + k * count, first + (k + 1) * count) for k, name in enumerate(names)}

    def configuration(one: Any) -> Configuration:
        values = complex_rows(one.values)
        correlators = [{name: values[own] for name, own in by_channel(entry).items()} for entry in entries]
        return record(Configuration, from_c(one), skipped=one.was_stored, correlators=correlators)

    if not entries:
        return Spectrum([], [], json.loads(found.parameters))
    columns: list[Any] = [complex_rows(found.mean), complex_rows(found.error)]
    columns += [copy_reals(found.effective_mass, rows, nt), copy_reals(found.effective_mass_error, rows, nt)]
    columns += [copy_reals(found.mass, rows), copy_reals(found.mass_error, rows)]
    return Spectrum(
        [configuration(one) for one in found.configurations[: found.configuration_count]],
        [{name: Average(*(c[own] for c in columns)) for name, own in by_channel(entry).items()} for entry in entries],
        json.loads(found.parameters),
    )


def spectrum(
    job: Mapping[str, Any] | FilePath,
    files: FilePath | Sequence[FilePath] = (),
    *,
    output: FilePath | None = None,
    fit: Sequence[int] | None = None,
    bin: int = 1,
    no_reunitarise: bool = False,
    progress: Callable[[int, int], object] | None = None,
    **reading: Unpack[Reading],
) -> Spectrum:
    """Measures a job, which is a file or a dict like one, on gauge files, as `latforge spectrum` does.

    `progress` gets the indices of the file and of the quark before each solve. One that falls short raises a
    ConvergenceError, whose `result` has the files before it.
    """
    given: dict[str, Any] = dict(reading)
    keywords: dict[str, Any] = {"job": job_text(job)}
    keywords |= {"files": one_or_many(files), "output": output, "fit": fit, "bin": bin}
    keywords |= {"no_reunitarise": no_reunitarise}
    check_keywords(given, [*keywords, *Reading.__annotations__, "progress"])
    options = Options("spectrum", keywords | {name: given.get(name) for name in ("dims", "ignore_checksum")})
    context, _ = locate("", given)
    callback = Progress(progress)
    running = Job(context, options, callback, spectrum_progress=callback.if_given())
    return running.run(lambda: _collect(running.result("lf_job_spectrum_result")))
