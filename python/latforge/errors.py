"""An exception for each status of the library, and the category of its warnings."""

import dataclasses
import inspect
import os
import warnings
from typing import Any


class Error(Exception):
    """The base of every failure that latforge reports."""


class ArgumentError(Error, ValueError):
    """A call's arguments break its contract."""


class SpecError(Error, ValueError):
    """A kernel spec or an expression is wrong."""


class InputError(Error, OSError):
    """A file is missing, cut, corrupt or of another format."""


class OutputError(Error, OSError):
    """A file could not be written."""


class OutOfMemoryError(Error, MemoryError):
    """Host or device memory ran out."""


class UnavailableError(Error):
    """The GPU, its driver, a compiler or MPI is missing."""


class CompileError(Error):
    """Generated source did not compile or load."""


class DeviceError(Error):
    """The CUDA driver reported a fault."""


class NumericError(Error, ArithmeticError):
    """A field holds values that the operation cannot take."""


def _without_handles(result: Any) -> Any:
    from .context import Handle  # That module needs this one.

    if dataclasses.is_dataclass(result) and not isinstance(result, type):
        members = {member.name: getattr(result, member.name) for member in dataclasses.fields(result)}
        return dataclasses.replace(result, **{name: _without_handles(value) for name, value in members.items()})
    return None if isinstance(result, Handle) else result


class ConvergenceError(Error):
    """A solver or gauge fixing stopped short of its tolerance. `result` is what the call would have returned.

    Fields cannot leave their process, so in a pickled copy the result has None for each.
    """

    result: Any = None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self.args, vars(self) | {"result": _without_handles(self.result)}


class StateError(Error):
    """A step came out of order, or the context is closed."""


class RanksError(Error):
    """MPI failed or is not the library's, or the ranks are not making the same calls."""


class StoppedError(Error):
    """Another rank stopped the job, by Ctrl-C or an exception in a callback."""


class LatforgeWarning(UserWarning):
    """Trouble that is no error, such as a cache that cannot be written."""


BY_STATUS: dict[str, type[Error]] = {
    "err-argument": ArgumentError,
    "err-spec": SpecError,
    "err-input": InputError,
    "err-output": OutputError,
    "err-memory": OutOfMemoryError,
    "err-unavailable": UnavailableError,
    "err-compile": CompileError,
    "err-device": DeviceError,
    "err-numeric": NumericError,
    "err-convergence": ConvergenceError,
    "err-state": StateError,
    "err-ranks": RanksError,
    "err-stopped": StoppedError,
}


def warn(message: str) -> None:
    """Warns at the caller's own line, however deep within the package the trouble was."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_code.co_filename.startswith(os.path.dirname(__file__) + os.sep):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, LatforgeWarning, stacklevel=level)
