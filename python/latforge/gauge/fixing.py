"""Landau and Coulomb gauge, and gauge transformations."""

from collections.abc import Callable
from dataclasses import dataclass

from .._job import Job, path_of
from .._marshal import record
from .._options import Options
from .._progress import Progress
from ..field import Field, expect_field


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
    context, callback = expect_field("links", links).context, Progress(progress)
    keywords = {
        "gauge": gauge,
        "method": method,
        "theta": theta,
        "functional_change": functional_change,
        "max_sweeps": max_sweeps,
        "sweeps": sweeps,
        "boost": boost,
        "first_parity": first_parity,
        "form": form,
        "precision": precision,
        "reconstruct": reconstruct,
        "transform": None if transform is None else path_of(expect_field("transform", transform)),
        "no_reunitarise": no_reunitarise,
    }
    inputs = {"links": links, "input": path_of(links), "transform": transform, "keeps_transform": True}
    job = Job(context, Options("gaugefix", keywords), callback, **inputs, gaugefix_progress=callback.if_given())

    def outcome() -> GaugeFixing:
        fixed, g = job.take("links"), job.take("transform")
        fixed.file, g.file = links.file, None if transform is None else transform.file
        report = context._ask("lf_job_gaugefix_report", job)
        return record(GaugeFixing, report, links=fixed, transform=g, plaquette=job.describe()["plaquette"])

    return job.run(outcome)


def gauge_transform(field: Field, g: Field) -> Field:
    """A new field: g(x) U(x) g(x + mu)^+ for links, and g(x) psi(x) for spinors."""
    out = expect_field("field", field)._converted()
    if out.storage["kind"] == "spinor":
        out.context._call("lf_spinor_transform", out, expect_field("g", g), out, False)
    else:
        out.context._call("lf_links_transform", out, expect_field("g", g), out)
    return out
