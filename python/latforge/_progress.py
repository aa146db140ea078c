"""Calls from the library back into Python, through which no exception can pass."""

import ctypes
import functools
import signal
import threading
from collections.abc import Callable
from typing import Any

SIGNALS = sorted(signal.valid_signals())

_libc = ctypes.PyDLL(None)


def check_callback(callback: object) -> None:
    """None stands for no callback."""
    if callback is not None and not callable(callback):
        raise TypeError(f"the callback is a {type(callback).__name__}, which cannot be called")


def _swap_handler(number: int, handler: Callable[..., object]) -> None:
    """Changes only Python's own table. signal.signal() alone would undo siginterrupt() and handlers set from C."""
    action = (ctypes.c_uint64 * 64)()  # Room for any struct sigaction.
    _libc.sigaction(number, None, action)
    try:
        signal.signal(number, handler)
    finally:
        _libc.sigaction(number, action, None)


class Progress:
    """Within `with`, holds back the first exception of a callback or a signal's handler, and raises it at the end."""

    def __init__(self, callback: Callable[..., object] | None = None) -> None:
        check_callback(callback)
        self._callback = callback
        self._raised: BaseException | None = None
        self._may_raise = True
        self._wrappers: dict[int, functools.partial[None]] = {}

    @property
    def has_failed(self) -> bool:
        return self._raised is not None

    def if_given(self) -> "Progress | None":
        """What to hand to the library, which then spares itself a call that nobody hears."""
        return None if self._callback is None else self

    def beside(self, callback: Callable[..., object] | None) -> Callable[..., None] | None:
        """What to hand to the library for a second callback of the same call."""
        check_callback(callback)

        def report(*values: Any) -> None:
            if callback is not None and not self.has_failed:
                self.attempt(callback, *values[:-1])

        return None if callback is None else report

    def __call__(self, *values: Any) -> None:
        """The last value is the library's pointer to data."""
        if self._callback is not None and not self.has_failed:
            self.attempt(self._callback, *values[:-1])

    def attempt(self, function: Callable[..., object], *values: Any) -> None:
        """Ctrl-C interrupts the function as it would any other."""
        before = self._may_raise
        try:
            self._may_raise = True
            function(*values)
            self._may_raise = before
        except BaseException as raised:
            self._may_raise = before
            if self._raised is None:
                self._raised = raised

    def _handle(self, handler: Callable[..., object], *values: Any) -> None:
        if self._may_raise:
            handler(*values)
        else:
            self.attempt(handler, *values)

    def __enter__(self) -> "Progress":
        # A signal that came while the library ran is handled on entering a callback, before any `try`.
        for number in SIGNALS if threading.current_thread() is threading.main_thread() else ():
            handler = signal.getsignal(number)
            if callable(handler):
                self._wrappers[number] = functools.partial(self._handle, handler)
                _swap_handler(number, self._wrappers[number])
        self._may_raise = False
        return self

    def __exit__(self, *_: object) -> None:
        self._may_raise = True
        while self._wrappers:
            number, wrapper = self._wrappers.popitem()
            handler = wrapper.args[0]
            if signal.getsignal(number) is wrapper:
                _swap_handler(number, handler)
        if self._raised is not None:
            try:
                raise self._raised
            finally:
                # Its traceback leads back here, and the cycle would keep the job's fields alive.
                self._raised = None
