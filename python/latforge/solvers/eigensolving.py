"""The job of `latforge eigen`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from .._job import Job, locate
from .._marshal import FilePath
from .._options import Options, table
from .._progress import Progress
from ..context import Placement
from ..field import Field
from ..files import Reading
from ..quark import ActionOptions
from .eigenvectors import Eigenvectors
from .solving import check_keywords

if TYPE_CHECKING:
    from typing_extensions import Unpack


class EigenOptions(ActionOptions, Reading, total=False):
    """The keywords of `eigen()` beyond those in its signature."""


def eigen(
    links: Field | FilePath,
    action: str,
    count: int,
    *,
    mass: float | None = None,
    tol: float | None = None,
    highest: bool = False,
    parity: str | None = None,
    precision: str | None = None,
    output: FilePath | None = None,
    no_reunitarise: bool = False,
    progress: Callable[[int, int], object] | None = None,
    **options: Unpack[EigenOptions],
) -> Eigenvectors:
    """Finds the lowest eigenvectors of an action, or of "laplace", with the keywords and defaults of `latforge eigen`.

    `links` is a field or the path of a file. `progress` gets the products so far and the eigenvectors found. A search
    that falls short saves nothing, and raises a ConvergenceError whose `result` is the set reached.
    """
    given: dict[str, Any] = dict(options)
    check_keywords(given, [*table("eigen"), *Placement.__annotations__, "progress"])
    given |= {"action": action, "count": count, "tol": tol, "highest": highest, "parity": parity}
    given |= {"mass": mass, "precision": precision, "output": output, "no_reunitarise": no_reunitarise}
    checked = Options("eigen", {name: given.get(name) for name in table("eigen")})
    context, inputs = locate(links, {name: given[name] for name in Reading.__annotations__ if name in given})
    callback = Progress(progress)
    job = Job(context, checked, callback, **inputs, eigen_progress=callback.if_given())

    def outcome() -> Eigenvectors:
        found = Eigenvectors(context)
        context._call("lf_job_take_eigenvectors", job, found)
        return found

    return job.run(outcome)
