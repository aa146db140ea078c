"""Running one of the library's jobs."""

import os
from collections.abc import Callable
from typing import Any, TypeVar

from . import _abi
from ._marshal import FilePath, assign, struct
from ._options import Options
from ._progress import Progress
from .context import Context, Handle, Placement, default_context
from .errors import ArgumentError, ConvergenceError
from .field import Field, expect_field

T = TypeVar("T")


def path_of(field: Field) -> str | None:
    """That of the file that the field came from, for the job's record."""
    return field.file.path if field.file else None


def locate(links: Field | FilePath, reading: dict[str, Any]) -> tuple[Context, dict[str, Any]]:
    """The job's context, and the members of lf_job_params that give its links."""
    if isinstance(links, str | os.PathLike):
        placement = {name: reading[name] for name in Placement.__annotations__ if name in reading}
        return default_context(**placement), {"input": links}
    context = expect_field("links", links).context
    if reading.pop("backend", "auto") not in ("auto", context.backend) or reading:
        raise ArgumentError("the links have been read already; give the backend, grid and dims to read_gauge()")
    return context, {"links": links, "input": path_of(links)}


class Job(Handle):
    """An lf_job. `params` are members of lf_job_params, through one of which the library calls `callback`."""

    def __init__(self, context: Context, options: Options, callback: Progress, **params: Any) -> None:
        held = struct(_abi.lf_job_params)
        super().__init__(context, "lf_job_destroy", (options, held))
        self._callback = callback
        with context._turn.lock:
            for name in params.keys() & {"links", "transform", "source"}:
                if params[name] is not None:
                    params[name] = context._address(name, expect_field(name, params[name]))
            context._call("lf_job_create", context, options.cell, assign(held, **params), self)

    def run(self, outcome: Callable[[], T]) -> T:
        """Runs and saves the job, and gives its `outcome`. If it falls short, the exception has that."""
        try:
            self.context._call("lf_job_run", self, progress=self._callback)
        except ConvergenceError as error:
            error.result = outcome()
            raise
        self.context._call("lf_job_save", self)
        return outcome()

    def describe(self) -> dict[str, Any]:
        """The members of lf_job_info."""
        return dict(self.context._ask("lf_job_describe", self))

    def result(self, function: str) -> Any:
        """The struct that this function points to, with its arrays. It is good only while the job lives."""
        with self.context._turn.lock:
            return self.context._run(function, (self,)).contents

    def take(self, which: str) -> Field:
        field = Field._unfilled(self.context)
        self.context._call("lf_job_take_field", self, which, field)
        return field
