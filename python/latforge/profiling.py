"""The time and speed of each kernel. docs/compiling.md has the meaning of the figures."""

from __future__ import annotations

import ctypes
from dataclasses import dataclass

from ._marshal import record
from .context import Context, Handle, default_context


@dataclass(frozen=True)
class ProfileEntry:
    """All launches of one variant. `flops` and `bytes` are 0 where they are not known."""

    name: str
    expression: str
    calls: int
    seconds: float
    flops: float
    bytes: float
    gflops: float
    gbs: float


class Profile(Handle):
    """Counts and times this rank's kernels, until `close()`, the end of its `with` block or its last reference."""

    def __init__(self, context: Context | None = None) -> None:
        super().__init__(default_context(context), "lf_profile_destroy")
        self._entries: tuple[ProfileEntry, ...] = ()
        self.context._call("lf_profile_create", self.context, self)

    def collect(self) -> tuple[ProfileEntry, ...]:
        """Waits for the kernels queued so far, and gives all that it has counted, the longest first."""
        context, count = self.context, ctypes.c_size_t()
        with context._turn.lock:
            if self._cell:
                context._call("lf_profile_collect", self, count)
                rows = (context._ask("lf_profile_get", self, i) for i in range(count.value))
                self._entries = tuple(record(ProfileEntry, row) for row in rows)
            return self._entries

    def close(self) -> None:
        """Stops counting. `collect()` goes on giving the last table."""
        with self.context._turn.lock:
            if not self.context._is_closed:
                self.collect()
                self.context._release("lf_profile_destroy", self._cell, None)

    def __enter__(self) -> Profile:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
