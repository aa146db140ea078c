"""Gauge configurations, gauge transformations and propagators in files."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from . import _abi
from ._marshal import FilePath, from_c, record, struct
from .context import Context, Placement, default_context
from .field import Field, expect_field

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Reading(Placement, total=False):
    """`dims` are the extents of a file that has none. `ignore_checksum` turns a mismatch into a warning."""

    dims: Sequence[int]
    ignore_checksum: bool


@dataclass(frozen=True)
class FileReport:
    path: str
    format: str
    checksum: str
    precision: str
    has_open_time: bool


def split_reading(reading: Reading) -> tuple[Context, Any]:
    """The context to read into, and the lf_read_params."""
    placement: dict[str, Any] = dict(reading)
    params = struct(_abi.lf_read_params, **{key: placement.pop(key, None) for key in ("dims", "ignore_checksum")})
    return default_context(**placement), params


def _read(name: str, path: FilePath, count: int, reading: Reading) -> list[Field]:
    context, params = split_reading(reading)
    report = struct(_abi.lf_read_report)
    fields = [Field._unfilled(context) for _ in range(count)]
    context._call(name, context, path, params, *fields, report)
    fields[0].file = record(FileReport, from_c(report), path=os.path.abspath(path))
    return fields


def _write_params(format: str | None, precision: str | None, order: str | None = None) -> Any:
    return struct(_abi.lf_write_params, format=format, precision=precision, order=order)


def read_gauge(path: FilePath, **reading: Unpack[Reading]) -> Field:
    """The links of a MILC, NERSC, ILDG, SciDAC or openQCD file, as stored, in double precision."""
    return _read("lf_gauge_read", path, 1, reading)[0]


def write_gauge(links: Field, path: FilePath, format: str | None = None, precision: str | None = None) -> None:
    """Links that were read from a file go back in its format, with its metadata and without losing precision.

    Others are by default NERSC in double precision, or MILC if they are generated or single precision holds them.
    """
    expect_field("links", links).context._call("lf_gauge_write", links, path, _write_params(format, precision))


def read_transform(path: FilePath, **reading: Unpack[Reading]) -> Field:
    return _read("lf_transform_read", path, 1, reading)[0]


def write_transform(g: Field, path: FilePath) -> None:
    expect_field("g", g).context._call("lf_transform_write", g, path)


def read_propagator(path: FilePath, **reading: Unpack[Reading]) -> tuple[Field, Field | None]:
    """The sets of solutions and, if the file has them, of sources."""
    solutions, sources = _read("lf_propagator_read", path, 2, reading)
    return solutions, sources if sources._cell else None


def write_propagator(
    solutions: Field,
    sources: Field,
    path: FilePath,
    description: str | None = None,
    precision: str | None = None,
    order: str | None = None,
) -> None:
    """In USQCD's SciDAC layout, by default in double precision.

    `order` is that of a Wilson propagator's solutions in the file: "colour-fastest" for Chroma, or "spin-fastest"
    for MILC. The default is the first, but solutions that were read from a file keep its order and description.
    """
    context, params = expect_field("solutions", solutions).context, _write_params("scidac", precision, order)
    context._call("lf_propagator_write", solutions, expect_field("sources", sources), path, description, params)
