"""Fields of spinors, links, matrices and numbers."""

from __future__ import annotations

import contextlib
import ctypes
import functools
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _abi, _exchange
from ._marshal import nonzero, pointer, struct
from ._shapes import REAL_KINDS, plain_order, shape_of
from .context import Context, Handle
from .errors import ArgumentError
from .lattice import Lattice

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from .files import FileReport


class Storage(TypedDict, total=False):
    """The members of lf_field_params, with the names that specs give their values."""

    nc: int
    ns: int
    count: int
    parity: str
    precision: str
    order: str
    site_order: str
    location: str
    contents: str
    basis: str
    reconstruct: int
    scale: float
    phases: str
    boundary_sign: str
    anisotropy: float
    tifr_scale: float
    site_size: int
    site_offset: int
    span: int


def field_params(storage: dict[str, Any]) -> Any:
    for name in ("nc", "ns", "count", "span", "scale", "anisotropy", "tifr_scale"):
        nonzero(name, storage.get(name))
    return struct(_abi.lf_field_params, **storage)


def expect_field(name: str, value: object) -> Field:
    """The library cannot tell one kind of handle from another."""
    if not isinstance(value, Field):
        raise TypeError(f"{name} is a {type(value).__name__}, not a Field; from_numpy() and wrap() make one")
    return value


def expect_lattice(value: object) -> Lattice:
    if not isinstance(value, Lattice):
        raise TypeError(f"lattice is a {type(value).__name__}, not a Lattice")
    return value


class Field(Handle):
    """A zeroed field, whose memory is freed with its last reference.

    Its kind is "spinor", "links", "matrices", "clover", "real", "complex", or "algebra" for su(Nc) on the links.
    """

    file: FileReport | None = None
    """The file that it, or the field that it is a copy of, was read from."""

    _parent: Field | None = None
    _is_borrowed = False

    def __init__(self, lattice: Lattice, kind: str = "spinor", **storage: Unpack[Storage]) -> None:
        super().__init__(expect_lattice(lattice).context, "lf_field_destroy")
        self.context._call("lf_field_create", lattice, field_params({"kind": kind, **storage}), self)

    @classmethod
    def _unfilled(cls, context: Context, kept: object = None) -> Field:
        """For a call of the library to fill."""
        field = cls.__new__(cls)
        Handle.__init__(field, context, "lf_field_destroy", kept)
        return field

    @classmethod
    @contextlib.contextmanager
    def _borrow(cls, context: Context, address: int) -> Iterator[Field]:
        """A field of the library's own. It and its views expire with the block."""
        field = cls.__new__(cls)
        Handle.__init__(field, context)
        field._cell.value, field._is_borrowed = address, True
        try:
            yield field
        finally:
            field._cell.value = None

    def _has_expired(self) -> bool:
        return self._parent._has_expired() if self._parent else self._is_borrowed and not self._cell

    @functools.cached_property
    def lattice(self) -> Lattice:
        return Lattice._of(self)

    @property
    def storage(self) -> dict[str, Any]:
        """Its kind and its storage keywords, with every default filled in."""
        return dict(self.context._ask("lf_field_describe", self))

    @property
    def shape(self) -> tuple[int, ...]:
        """Of `to_numpy()`, which has this rank's sites."""
        return shape_of(self.storage, self.lattice.extent)

    @property
    def vectors(self) -> int:
        """Its `count` of members, over the `span` of those that make one vector."""
        storage = self.storage
        return int(storage["count"] // storage["span"])

    def copy(self, **changes: Unpack[Storage]) -> Field:
        """A new field with the same values, stored in the same way but for the changes."""
        return self._clone({**self.storage, **changes})

    def plain(self) -> Field:
        """A copy, in the same memory space, that other libraries can share. It has the shape of `to_numpy()`."""
        storage = self.storage
        return self._converted(
            order=plain_order(storage["kind"]),
            site_order="lexicographic" if storage["parity"] == "both" else "even-odd",
            precision="double" if storage["precision"] == "double" else "single",
            location=storage["location"],
        )

    def _converted(self, **storage: Any) -> Field:
        """A copy in which all that is not given has its default."""
        own = self.storage
        kept = ("kind", "nc", "ns", "count", "span", "parity", "basis")
        return self._clone({name: own[name] for name in kept} | storage)

    def _clone(self, storage: dict[str, Any]) -> Field:
        clone = Field._unfilled(self.context)
        self.context._call("lf_field_clone", self, field_params(storage), clone)
        clone.file = self.file
        return clone

    def assign(self, values: Field | ArrayLike) -> None:
        """Copies in another field, or a host array of this one's `shape`, converting the format."""
        if isinstance(values, Field):
            self.context._call("lf_field_copy", self, values)
            self.file = values.file
            return
        array, shape = np.asarray(values), self.shape
        if not np.can_cast(array.dtype, self._dtype("double"), "same_kind"):
            raise ArgumentError(f"the array holds {array.dtype}, but the field holds {self._dtype('double')}")
        if [n for n in array.shape if n != 1] != [n for n in shape if n != 1]:
            raise ArgumentError(f"the array has the shape {array.shape}, but the field has {shape}")
        array = np.require(array, self._dtype("double"), ["C", "ALIGNED"])
        self.context._call("lf_field_load", self, pointer(array), array.nbytes // 8)
        self.file = None

    def to_numpy(self) -> NDArray[Any]:
        """A copy of this rank's values, in double precision. docs/python.md has the shapes."""
        array = np.empty(self.shape, self._dtype("double"))
        self.context._call("lf_field_save", self, pointer(array), array.nbytes // 8)
        return array

    def zero(self) -> None:
        self.context._call("lf_field_zero", self)

    def noise(self, distribution: str = "gaussian", *, seed: int) -> None:
        """Fills spinors with "gaussian", "uniform", "z2" or "z4" noise, which depends on no grid or format."""
        self.context._call("lf_spinor_noise", self, distribution, seed)

    def member(self, index: int) -> Field:
        """A view of one vector of a set."""
        return self._view("lf_field_member_view", index)

    def members(self, first: int, count: int) -> Field:
        """A view of `count` vectors of a set, such as one of several propagators."""
        return self._view("lf_field_members_view", first, count)

    def sites(self, parity: str) -> Field:
        """A view of the "even" or the "odd" sites of spinors."""
        return self._view("lf_field_parity_view", parity)

    def _view(self, name: str, *which: object) -> Field:
        view = Field._unfilled(self.context, kept=self)
        self.context._call(name, self, *which, view)
        view._parent = self
        return view

    def _dtype(self, precision: str) -> np.dtype[Any]:
        real = np.dtype(np.float64 if precision == "double" else np.float32)
        return real if self.storage["kind"] in REAL_KINDS else np.result_type(real, np.complex64)

    def _gpu(self) -> int | None:
        return self.context._gpu if self.storage["location"] == "device" else None

    def _root(self) -> Field:
        return self._parent._root() if self._parent else self

    def _is_plain(self) -> bool:
        s = self.storage
        is_half = s["parity"] != self._root().storage["parity"]
        has_gaps = is_half and (s["count"] > 1 or s["site_order"] == "lexicographic")
        is_bare = s["precision"] in ("double", "single") and not s["reconstruct"]
        return bool(s["order"] == plain_order(s["kind"]) and is_bare and not has_gaps)

    def _lend(self) -> _exchange.Memory:
        if self._root()._is_borrowed:
            raise BufferError("an array could outlive this field, which is the solver's; share its plain(), a copy")
        if not self._is_plain():
            raise BufferError(f"{self} is not laid out as an array; share its plain(), which is a copy that is")
        storage = self.storage
        self.context._share(self._root())
        self.context.wait()
        address = self.context._ask("lf_field_data", self, 0)
        shape = shape_of(storage, self.lattice.extent, storage["site_order"])
        return _exchange.Memory(address, shape, self._dtype(storage["precision"]), self._gpu(), self)

    def __dlpack_device__(self) -> tuple[int, int]:
        gpu = self._gpu()
        return (_exchange.CPU, 0) if gpu is None else (_exchange.CUDA, gpu)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """The field's work is finished before this returns, so the consumer may use any stream."""
        if dl_device is None or tuple(dl_device) == self.__dlpack_device__():
            return _exchange.lend((self.plain() if copy else self)._lend(), max_version, bool(copy))
        if dl_device[0] != _exchange.CPU or copy is False:
            raise BufferError(f"the field is on DLPack device {self.__dlpack_device__()}, not {dl_device}")
        array = self.to_numpy()
        return _exchange.lend(
            _exchange.Memory(array.ctypes.data, array.shape, array.dtype, None, array), max_version, True
        )

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if self._gpu() is None:
            raise AttributeError("a field in host memory has no __cuda_array_interface__")
        return self._lend().interface() | {"strides": None, "stream": None}

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("numpy.asarray() copies a field; numpy.from_dlpack() shares one")
        return np.asarray(self.to_numpy(), dtype)

    def __copy__(self) -> Field:
        return self.copy()

    def __deepcopy__(self, _memo: object) -> Field:
        return self.copy()

    def __repr__(self) -> str:
        if self.context._is_closed or not self._cell or self._has_expired():
            return "<latforge.Field, closed>"
        text = ctypes.create_string_buffer(512)
        return f"<latforge.Field: {self.context._ask('lf_field_print', self, text, len(text))}>"
