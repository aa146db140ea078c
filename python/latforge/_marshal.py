"""Python values to C ones and back. ctypes alone would wrap a large integer and cut a string at a NUL."""

import ctypes
import functools
import numbers
import os
from typing import Any, TypeVar

import numpy as np

from . import _abi
from .errors import ArgumentError

T = TypeVar("T")
FilePath = str | os.PathLike[str]

# The members that let a struct grow.
HIDDEN = ("size", "reserved")

RENAMED = {"on-device": "device", "on-host": "host", "no": "none"}
RENAMED |= {f"cached-{kind}": kind for kind in ("code", "tuning", "all")}


@functools.cache
def choices(enumeration: Any) -> dict[str, int]:
    """The names in specs and options: LF_FORMAT_MILC of lf_file_format is "milc"."""
    implied = enumeration.__name__.split("_")
    names = {}
    for symbol, value in enumeration.members.items():
        name = "-".join(word for word in symbol.lower().split("_") if word not in implied)
        names[RENAMED.get(name, name)] = value
    return names


def refuse(name: str, value: object, expected: str) -> ArgumentError:
    return ArgumentError(f"{name} is {value!r}; expected {expected}")


def choose(name: str, value: object, allowed: dict[str, T]) -> T:
    spelt = value.lower().replace("_", "-") if isinstance(value, str) else ""
    if spelt not in allowed:
        raise refuse(name, value, "one of " + ", ".join(map(repr, allowed)))
    return allowed[spelt]


def nonzero(name: str, value: T) -> T:
    """For a member whose zero the library would take for its default."""
    if isinstance(value, numbers.Real) and not value:
        raise refuse(name, value, "a positive number, or None for the default")
    return value


def _to_integer(kind: Any, name: str, value: object) -> int:
    if not isinstance(value, numbers.Integral):
        raise refuse(name, value, "a whole number")
    if kind(int(value)).value != value:
        sign = "a signed" if kind(-1).value < 0 else "an unsigned"
        raise refuse(name, value, f"{sign} number of {8 * ctypes.sizeof(kind)} bits")
    return int(value)


def _to_text(name: str, value: object) -> bytes:
    if not isinstance(value, str | bytes | os.PathLike) or b"\0" in os.fsencode(value):
        raise refuse(name, value, "text or a path, without a NUL")
    return os.fsencode(value)


def _to_array(kind: Any, name: str, value: Any) -> Any:
    items = list(value) if np.iterable(value) and not isinstance(value, str | bytes) else []
    if len(items) != kind._length_:
        raise refuse(name, value, f"{kind._length_} numbers")
    return kind(*(to_c(kind._type_, name, item) for item in items))


def to_c(kind: Any, name: str, value: Any) -> Any:
    """`value` as ctypes takes it for that type. Structs and pointers other than text pass as they are."""
    if issubclass(kind, _abi.Enumeration):
        return 0 if value is None else choose(name, value, choices(kind))
    if issubclass(kind, ctypes.Array):
        return _to_array(kind, name, value)
    if issubclass(kind, ctypes._CFuncPtr):  # type: ignore[attr-defined]
        return kind(value)
    if kind is ctypes.c_char_p:
        return value if value is None or isinstance(value, ctypes.Array) else _to_text(name, value)
    if kind is ctypes.c_bool:
        if not isinstance(value, numbers.Integral | np.bool_):
            raise refuse(name, value, "True or False")
        return bool(value)
    if kind is ctypes.c_double:
        if not isinstance(value, numbers.Real):
            raise refuse(name, value, "a real number")
        return float(value)
    if kind is not ctypes.c_void_p and issubclass(kind, ctypes._SimpleCData):
        return _to_integer(kind, name, value)
    return value


def from_c(value: Any) -> Any:
    """A copy that outlives the library's memory: a struct is a dict, and an enumeration a name."""
    if isinstance(value, _abi.Enumeration):
        enumeration: Any = type(value)
        return next(name for name, number in choices(enumeration).items() if number == value.value)
    if isinstance(value, ctypes.Structure):
        return {name: from_c(getattr(value, name)) for name, *_ in value._fields_ if name not in HIDDEN}
    if isinstance(value, ctypes.Array):
        return tuple(map(from_c, value))
    if isinstance(value, ctypes._Pointer) and issubclass(value._type_, ctypes.Structure):
        return from_c(value.contents) if value else None
    return os.fsdecode(value) if isinstance(value, bytes) else value


def struct(kind: Any, /, **members: Any) -> Any:
    """A struct with its size set. A member that is None is left zero, which is the library's default."""
    made = kind()
    if hasattr(made, "size"):
        made.size = ctypes.sizeof(made)
    return assign(made, **members)


def assign(made: Any, /, **members: Any) -> Any:
    kinds = {name: kind for name, kind in made._fields_ if name not in HIDDEN}
    for name, value in members.items():
        if name not in kinds:
            raise TypeError(f"unexpected keyword {name!r}; {type(made).__name__} has {', '.join(kinds)}")
        if value is not None:
            setattr(made, name, to_c(kinds[name], name, value))
    return made


def position(name: str, value: object) -> Any:
    """Four whole numbers, x, y, z and t."""
    return to_c(ctypes.c_int * 4, name, value)


def pointer(array: np.ndarray[Any, Any], kind: Any = ctypes.c_double) -> Any:
    """It keeps the array alive."""
    return array.ctypes.data_as(ctypes.POINTER(kind))


def record(kind: type[T], values: dict[str, Any], **more: Any) -> T:
    """The dataclass `kind`, from those of a report's members that it has."""
    wanted = kind.__dataclass_fields__  # type: ignore[attr-defined]
    return kind(**{name: value for name, value in (values | more).items() if name in wanted})
