# The build writes _abi.py from the C headers: a class for each struct and enumeration, macros' numbers, and PROTOTYPES.
from typing import Any

def __getattr__(name: str) -> Any: ...
