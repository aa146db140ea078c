"""The shared library that the package carries, with the prototypes of its headers."""

import ctypes
import functools
from pathlib import Path
from typing import Any

from . import _abi

PATH = Path(__file__).with_name("lib") / "liblatforge.so"

try:
    library = ctypes.CDLL(str(PATH))
except OSError as error:
    raise ImportError(f"cannot load the latforge library: {error}", path=str(PATH)) from error


@functools.cache
def function(name: str) -> Any:
    found = library[name]
    found.restype, parameters = _abi.PROTOTYPES[name]
    found.argtypes = [kind for _, kind in parameters]
    return found
