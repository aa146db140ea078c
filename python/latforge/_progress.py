"""Calls from the library back into Python, through which no exception can pass."""

import signal
import threading
from collections.abc import Callable
from typing import Any


class Progress:
    """Within `with`, holds back what the callback or Ctrl-C raises, and raises it at the end."""

    def __init__(self, callback: Callable[..., object] | None) -> None:
        self._callback = callback
        self._raised: BaseException | None = None
        self._handler: Any = None

    def __call__(self, *values: Any) -> bool:
        """Whether the job should go on. The last value is the library's pointer to data."""
        if self._callback:
            self._attempt(self._callback, *values[:-1])
        return self._raised is None

    def _attempt(self, function: Callable[..., object], *values: Any) -> None:
        try:
            if self._raised is None:
                function(*values)
        except BaseException as raised:
            self._raised = raised

    def __enter__(self) -> "Progress":
        # A signal that came while the library ran is handled on entering the callback, before any `try`.
        handler = signal.getsignal(signal.SIGINT)
        if threading.current_thread() is threading.main_thread() and callable(handler):
            self._handler = handler
            signal.signal(signal.SIGINT, lambda *values: self._attempt(handler, *values))
        return self

    def __exit__(self, *_: object) -> None:
        if self._handler:
            signal.signal(signal.SIGINT, self._handler)
        if self._raised:
            try:
                raise self._raised from None
            finally:
                # Its traceback leads back here, and the cycle would keep the job's fields alive.
                self._raised = None
