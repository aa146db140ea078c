"""The callbacks of a context: its log, and the question whether to stop."""

import functools
import inspect
import itertools
import logging
import operator
from collections.abc import Callable, Generator
from typing import Any, TypeVar

from ._marshal import from_c
from ._progress import Progress

T = TypeVar("T")

LOGGER = logging.getLogger("latforge")
LEVELS = {"debug": logging.DEBUG, "info": logging.INFO, "warning": logging.WARNING}

# Each question takes the GIL, for which a busy thread makes it wait 5 ms.
STOP_INTERVAL = 0.1


def _answers(calls: list[Progress], interrupts: list[BaseException]) -> Generator[bool, None, None]:
    """Whether to stop, each time that the library asks, until a signal's handler raises.

    Merely running this lets Python handle its signals. A function would do so as it was entered, before any
    `try`, and ctypes would drop the exception. A generator resumes within its `try`.
    """
    try:
        while True:
            yield any(call.has_failed for call in calls)
    except GeneratorExit:
        return
    except BaseException as raised:
        interrupts.append(raised)


class Listener:
    """It does not refer to its context, which its callbacks would then keep alive for good."""

    def __init__(self, log_level: str | None) -> None:
        wanted = (name for name in ("debug", "info") if LOGGER.isEnabledFor(LEVELS[name]))
        self._log_level = next(wanted, None) if log_level is None else log_level
        self.calls: list[Progress] = []
        self._interrupts: list[BaseException] = []
        self._current = [self._start_answering()]
        # This is next(self._current[0], True), made of built-in functions so that it runs no other bytecode.
        generators = map(operator.itemgetter(0), itertools.repeat(self._current))
        self._should_stop = functools.partial(next, map(next, generators, itertools.repeat(True)))

    def _start_answering(self) -> Generator[bool, None, None]:
        answers = _answers(self.calls, self._interrupts)
        next(answers, None)
        return answers

    def params(self) -> dict[str, Any]:
        """Members of lf_context_params."""
        log = None if self._log_level is None else self._log
        return {"log": log, "log_level": self._log_level, "stop": self._should_stop, "stop_interval": STOP_INTERVAL}

    def during(self, call: Callable[[], T], progress: Progress | None = None) -> T:
        """Makes a call of the library. One that has callbacks of its own must bring its `progress`."""
        if inspect.getgeneratorstate(self._current[0]) == inspect.GEN_CLOSED:
            self._current[0] = self._start_answering()
        try:
            if progress is None and self._log_level is None:
                return call()
            with progress or Progress() as held:
                self.calls.append(held)
                try:
                    return call()
                finally:
                    self.calls.pop()
        finally:
            if self._interrupts:
                try:
                    raise self._interrupts[0]
                finally:
                    self._interrupts.clear()

    def _log(self, level: Any, message: bytes, _data: object) -> None:
        record = (LEVELS[from_c(level)], from_c(message))
        if self.calls:
            self.calls[-1].attempt(LOGGER.log, *record)
        else:
            LOGGER.log(*record)
