"""Contexts, the objects that they own, and the one way by which calls reach the library."""

from __future__ import annotations

import collections
import contextlib
import ctypes
import os
import threading
import weakref
from collections.abc import Iterator, Sequence
from typing import Any, NoReturn, TypedDict

from . import _abi, _gpu, _mpi
from ._library import function
from ._listener import Listener
from ._marshal import FilePath, from_c, refuse, struct, to_c
from ._progress import Progress
from .errors import BY_STATUS, ArgumentError, Error, StateError, warn


class _Turn:
    """Gives the library to one call at a time, and holds what the collector finds dead meanwhile."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.is_taken = False
        self.borrower: int | None = None
        self.dead: collections.deque[tuple[Context, str, ctypes.c_void_p, object]] = collections.deque()

    @contextlib.contextmanager
    def lend(self) -> Iterator[None]:
        """To a callback that may call the library. Other threads still wait for the end of the outer call."""
        before, self.borrower, self.is_taken = self.borrower, threading.get_ident(), False
        try:
            yield
        finally:
            self.is_taken, self.borrower = True, before

    def bury(self) -> None:
        while self.dead and not self.is_taken and self.borrower in (None, threading.get_ident()):
            with self.lock:
                try:
                    self.is_taken = True
                    if self.dead:
                        # The last item, which may own the memory, has to outlast the call.
                        entry = self.dead.popleft()
                        entry[0]._destroy(entry[1], entry[2])
                finally:
                    self.is_taken = False


# Contexts on one GPU share a turn: waiting for all its streams would spoil a graph that another is recording.
_turns_by_gpu: dict[int, _Turn] = {}

_contexts: weakref.WeakSet[Context] = weakref.WeakSet()


def _take(cell: ctypes.c_void_p) -> int | None:
    """Empties the cell first, since a `__del__` may still come upon its owner."""
    address, cell.value = cell.value, None
    return address


def _destroy_context(cell: ctypes.c_void_p, *_kept: object) -> None:
    function("lf_context_destroy")(_take(cell))


def _axes(letters: str | None) -> int:
    if letters is None or letters == "none":
        return 0
    if not isinstance(letters, str) or not set(letters) <= set("xyzt"):
        raise refuse("self_exchange", letters, "letters among xyzt")
    return sum(1 << "xyzt".index(letter) for letter in set(letters))


class Context:
    """A device, the ranks that share a job, and all that is made on them.

    It lasts as long as anything made from it. With several ranks, ending it is collective, so it lasts until
    `close()` or the end of the program. `comm` is a communicator of mpi4py; by default all ranks take part.
    """

    def __init__(
        self,
        backend: str = "auto",
        *,
        comm: Any = None,
        device: int = 0,
        grid: Sequence[int] | None = None,
        self_exchange: str | None = None,
        policy: str | None = None,
        tuning: bool | None = None,
        cache_dir: FilePath | None = None,
        source_dir: FilePath | None = None,
        log_level: str | None = None,
        **more: Any,
    ) -> None:
        """`source_dir` keeps the source of each kernel that is loaded. The logger "latforge" gets messages up to
        `log_level`, by default "debug" or "info" if it is enabled for that now, and otherwise none.

        `more` sets other members of lf_context_params, such as `alone`, `exact_device` or `kernel_dir`.
        """
        self._listener = Listener(log_level)
        self._cell = ctypes.c_void_p()
        self._turn = _Turn()
        self._gpu: int | None = None
        self._shared: weakref.WeakSet[Handle] = weakref.WeakSet()
        self._has_shared = False
        self._is_closed = False
        self._why_closed = "the context is closed"
        # A built-in method runs no bytecode, so Ctrl-C cannot be raised, and lost, within the callback.
        self._warnings: dict[bytes, None] = {}
        params = struct(
            _abi.lf_context_params,
            backend=backend,
            device=device,
            division=struct(_abi.lf_division, grid=grid, self_exchange=_axes(self_exchange), policy=policy),
            tuning=None if tuning is None else "on" if to_c(ctypes.c_bool, "tuning", tuning) else "off",
            cache_dir=cache_dir,
            source_dir=source_dir,
            warn=self._warnings.setdefault,
            **self._listener.params(),
            **more,
        )
        create = None if comm is None else _mpi.create_context(comm)
        params.alone |= comm is not None and create is None
        if comm is None and not params.alone:
            _mpi.refuse_foreign()
        self._params = params
        self._finish = weakref.finalize(self, _destroy_context, self._cell, params)
        self._finish.atexit = False
        status = self._listener.during(lambda: (create or function("lf_context_create"))(params, self._cell))
        error = self._error(status)
        if error:
            self._finish()
            raise error
        info = self.describe()
        self.backend: str = info["backend"]
        self.device_name: str = info["device_name"]
        self.rank: int = info["rank"]
        self.ranks: int = info["ranks"]
        if self.ranks > 1:
            self._finish.detach()
        if self.backend == "cuda":
            self._gpu = device if self.ranks == 1 or params.exact_device else self._find_gpu()
            self._turn = _turns_by_gpu.setdefault(self._gpu, self._turn)
        _contexts.add(self)
        self._pass_on_warnings()

    def _survives_fork(self) -> bool:
        """Asked in the child, which has only the thread that forked."""
        is_free = self._turn.lock.acquire(blocking=False)
        if is_free:
            self._turn.lock.release()
        return is_free and self.backend == "host" and self.ranks == 1

    def _leave_to_parent(self) -> None:
        """Closes the context in a forked child, without freeing what is still the parent's."""
        self._finish.detach()
        self._cell = ctypes.c_void_p()
        self._turn = _Turn()
        self._is_closed = True
        self._why_closed = (
            "this process was forked from the one that made the context, and cannot inherit a GPU, ranks or a call "
            'in progress; start workers with multiprocessing.get_context("spawn")'
        )

    def _find_gpu(self) -> int:
        """The ranks of a node take its GPUs in turn, so only memory can tell which this one has."""
        division = struct(_abi.lf_division, grid=(1, 1, 1, self.ranks))
        shape = struct(_abi.lf_lattice_params, dims=(2, 2, 2, 2 * self.ranks), division=division)
        lattice, field = Handle(self), Handle(self, "lf_field_destroy")
        self._call("lf_lattice_divide", self, shape, lattice)
        self._call("lf_field_create", lattice, None, field)
        return _gpu.holding(self._ask("lf_field_data", field, 0))

    def describe(self) -> dict[str, Any]:
        """The members of lf_context_info, such as `live_bytes` and `compile_seconds`."""
        return dict(self._ask("lf_context_describe", self))

    def define_kernels(self, path: FilePath) -> None:
        """Reads a spec file for the kernels that it defines. Their names then serve wherever a built-in one does."""
        self._call("lf_kernel_define", self, path)

    def wait(self) -> None:
        """Waits for all queued work."""
        self._call("lf_context_wait", self)

    def trim(self) -> None:
        """Hands the pool of freed memory back to the system."""
        self._call("lf_context_trim", self)

    def close(self) -> None:
        """Ends the context and all that was made from it. Collective.

        Memory that other libraries may still use stays valid: the context is then freed with the last such
        field, or with several ranks at the end of the program.
        """
        with self._turn.lock:
            if self._is_closed:
                return
            if self._turn.is_taken or self._listener.calls:
                raise StateError("a context cannot be closed from within one of its calls")
            self._is_closed = True
            if self._shared:
                # The other ranks wait for this one to make some collective call, which may well fail.
                everyones = (ctypes.c_bool * self.ranks)()
                function("lf_context_gather")(self._cell, ctypes.byref(ctypes.c_bool()), everyones, 1)
            else:
                _destroy_context(self._cell)

    def __enter__(self) -> Context:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Context cannot be copied or pickled")

    def __repr__(self) -> str:
        return f"<latforge.Context on {self.backend} ({self.device_name}), rank {self.rank} of {self.ranks}>"

    def _address(self, name: str, handle: object) -> int:
        owner = handle.context if isinstance(handle, Handle) else handle
        if not isinstance(handle, Handle | Context):
            raise TypeError(f"{name} is a {type(handle).__name__}, not an object of latforge")
        if owner is not self:
            raise ArgumentError(f"{name} belongs to another context")
        if isinstance(handle, Handle) and handle._has_expired():
            raise StateError(f"{name} was only lent to an operator, which has returned; keep a copy() instead")
        if self._is_closed or not self._cell or not handle._cell.value:
            raise StateError(self._why_closed)
        return handle._cell.value

    def _convert(self, name: str, kind: Any, value: object) -> Any:
        if not isinstance(value, Handle | Context):
            return to_c(kind, name, value)
        return self._address(name, value) if kind is ctypes.c_void_p else value._cell

    def _run(self, name: str, values: Sequence[object]) -> Any:
        self._address("the context", self)
        pairs = zip(_abi.PROTOTYPES[name][1], values, strict=True)
        return function(name)(*(self._convert(parameter, kind, value) for (parameter, kind), value in pairs))

    def _ask(self, name: str, *values: object) -> Any:
        """A call that only describes. Its answer is copied."""
        with self._turn.lock:
            return from_c(self._run(name, values))

    def _call(self, name: str, *values: object, progress: Progress | None = None) -> None:
        """A call that returns a status. A handle in the place of a pointer to one receives the new object."""
        turn = self._turn
        try:
            with turn.lock:
                if turn.is_taken:
                    raise StateError("a progress callback or a log handler cannot call the library")
                try:
                    turn.is_taken = True
                    error = self._listener.during(lambda: self._run_in_order(name, values), progress)
                finally:
                    turn.is_taken = False
        finally:
            turn.bury()
        self._pass_on_warnings()
        if error:
            try:
                raise error
            finally:
                # The cycle through its traceback would keep the caller's fields alive.
                del error

    def _run_in_order(self, name: str, values: Sequence[object]) -> Error | None:
        """While other libraries can reach a field, a call comes after all of their work and before any more."""
        gpu = self._gpu if self._shared else None
        if gpu is None:
            return self._error(self._run(name, values))
        _gpu.synchronise(gpu)
        try:
            error = self._error(self._run(name, values))
        finally:
            waiting = function("lf_context_wait")(self._cell)
        return error or self._error(waiting)

    def _error(self, status: Any) -> Error | None:
        if not status.value:
            return None
        return BY_STATUS.get(from_c(status), Error)(from_c(function("lf_context_error")(self._cell)))

    def _pass_on_warnings(self) -> None:
        for message in list(self._warnings):
            self._warnings.pop(message, None)
            warn(from_c(message))

    def _share(self, handle: Handle) -> None:
        """Notes that another library can reach the handle's memory from now on."""
        self._shared.add(handle)
        self._has_shared = True

    def _release(self, destructor: str, cell: ctypes.c_void_p, kept: object) -> None:
        """The collector may call this from any thread, and from within a call."""
        self._turn.dead.append((self, destructor, cell, kept))
        self._turn.bury()

    def _destroy(self, destructor: str, cell: ctypes.c_void_p) -> None:
        address = _take(cell)
        if not (address and self._cell):
            return
        # Another library may have dropped its array with work on it still queued.
        if self._has_shared and self._gpu is not None:
            _gpu.synchronise(self._gpu)
        function(destructor)(address)


class Handle:
    """An object of the library's. It is made empty and then filled, so an interrupted call leaks nothing."""

    def __init__(self, context: Context, destructor: str | None = None, kept: object = None) -> None:
        """`kept` stays alive until the object has been destroyed."""
        self.context = context
        self._cell = ctypes.c_void_p()
        if destructor:
            weakref.finalize(self, context._release, destructor, self._cell, kept).atexit = False

    def _has_expired(self) -> bool:
        """Whether the library lent the object, and has taken it back."""
        return False

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} cannot be pickled")


class Placement(TypedDict, total=False):
    """Where a new lattice goes: in `context`, or else in the default context with the other settings."""

    context: Context
    backend: str
    grid: Sequence[int]
    self_exchange: str
    policy: str


_defaults: dict[tuple[object, ...], Context] = {}
_defaults_lock = threading.RLock()


def _after_fork() -> None:
    global _defaults_lock
    _defaults_lock = threading.RLock()
    _turns_by_gpu.clear()
    for context in list(_contexts):
        if not context._survives_fork():
            context._leave_to_parent()


os.register_at_fork(after_in_child=_after_fork)


def default_context(
    context: Context | None = None,
    *,
    backend: str = "auto",
    grid: Sequence[int] | None = None,
    self_exchange: str | None = None,
    policy: str | None = None,
) -> Context:
    """`context` if there is one, and otherwise the one that all calls with these settings share."""
    division = from_c(struct(_abi.lf_division, grid=grid, self_exchange=_axes(self_exchange), policy=policy))
    backend = from_c(_abi.lf_backend(to_c(_abi.lf_backend, "backend", backend)))
    if context is not None:
        if not isinstance(context, Context):
            raise refuse("context", context, "a Context")
        if backend not in ("auto", context.backend) or grid is not None or self_exchange or policy:
            raise ArgumentError("the context has its own backend and grid; give those when you make it")
        return context
    with _defaults_lock:
        for key in [key for key, known in _defaults.items() if known._is_closed]:
            del _defaults[key]
        key = (backend, *division.values())
        if key not in _defaults:
            made = Context(backend, grid=grid, self_exchange=self_exchange, policy=policy)
            _defaults[key] = _defaults.setdefault((made.backend, *division.values()), made)
            if _defaults[key] is not made:
                made.close()
        return _defaults[key]
