"""The callbacks of a context: its log, and the question whether to stop."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar

from ._marshal import from_c
from ._progress import Progress

T = TypeVar("T")

LOGGER = logging.getLogger("latforge")
LEVELS = {"debug": logging.DEBUG, "info": logging.INFO, "warning": logging.WARNING}

# Each question takes the GIL, for which a busy thread makes it wait 5 ms.
STOP_INTERVAL = 0.1


class Listener:
    """It does not refer to its context, which its callbacks would then keep alive for good."""

    def __init__(self, log_level: str | None) -> None:
        wanted = (name for name in ("debug", "info") if LOGGER.isEnabledFor(LEVELS[name]))
        self._log_level = next(wanted, None) if log_level is None else log_level
        self.calls: list[Progress] = []

    def params(self) -> dict[str, Any]:
        """Members of lf_context_params."""
        log = None if self._log_level is None else self._log
        return {"log": log, "log_level": self._log_level, "stop": self._should_stop, "stop_interval": STOP_INTERVAL}

    def during(self, call: Callable[[], T], progress: Progress | None = None) -> T:
        """Makes a call of the library. One that has callbacks, or can be stopped, must bring its `progress`."""
        if progress is None and self._log_level is None:
            return call()
        with progress or Progress() as held:
            self.calls.append(held)
            try:
                return call()
            finally:
                self.calls.pop()

    def _should_stop(self, _data: object) -> bool:
        """Merely running this lets Python handle the signals that have come."""
        return any(call.has_failed for call in self.calls)

    def _log(self, level: Any, message: bytes, _data: object) -> None:
        record = (LEVELS[from_c(level)], from_c(message))
        if self.calls:
            self.calls[-1].attempt(LOGGER.log, *record)
        else:
            LOGGER.log(*record)
