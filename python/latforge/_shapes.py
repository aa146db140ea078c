"""The shape of a field as an array, and the field that an array's shape stands for."""

import math
from typing import Any

from ._marshal import refuse
from .errors import ArgumentError

AXES = {
    "spinor": "([member,] t, z, y, x, spin, colour) or (t, z, y, x, colour)",
    "links": "(t, z, y, x, 4, colour, colour)",
    "matrices": "(t, z, y, x, colour, colour)",
    "real": "(t, z, y, x)",
    "complex": "(t, z, y, x)",
    "algebra": "(t, z, y, x, 4, colour^2 - 1)",
}
REAL_KINDS = ("clover", "real", "algebra")


def plain_order(kind: str) -> str:
    return "space-spin-color" if kind == "spinor" else "milc"


def shape_of(storage: dict[str, Any], extent: tuple[int, ...], site_order: str = "lexicographic") -> tuple[int, ...]:
    nc, half = storage["nc"], math.prod(extent) // 2
    sites = (half,) if storage["parity"] != "both" else extent[::-1] if site_order == "lexicographic" else (2, half)
    site: dict[str, tuple[int, ...]]
    site = {"spinor": (storage["ns"], nc), "links": (4, nc, nc), "matrices": (nc, nc), "clover": (8 * nc * nc,)}
    site |= {"real": (), "complex": (), "algebra": (4, nc * nc - 1)}
    return ((storage["count"],) if storage["count"] > 1 else ()) + sites + site[storage["kind"]]


def read_shape(kind: str, shape: tuple[int, ...]) -> tuple[tuple[int, ...], dict[str, Any]]:
    """The extents x, y, z, t, and the storage keywords."""
    if kind not in AXES:
        raise refuse("kind", kind, "one of " + ", ".join(map(repr, AXES)))
    if kind == "spinor" and len(shape) in (5, 6, 7):
        count, *extent, ns, nc = {5: (1, *shape[:4], 1, shape[-1]), 6: (1, *shape), 7: shape}[len(shape)]
        return tuple(extent[::-1]), {"count": count, "ns": ns, "nc": nc}
    if kind in ("real", "complex") and len(shape) == 4:
        return shape[::-1], {"nc": 1}
    if kind == "algebra" and len(shape) == 6 and shape[4:] == (4, math.isqrt(shape[5] + 1) ** 2 - 1):
        return shape[3::-1], {"nc": math.isqrt(shape[5] + 1)}
    if kind in ("links", "matrices") and shape[4:] == ((4,) if kind == "links" else ()) + shape[-1:] * 2 and shape[4:]:
        return shape[3::-1], {"nc": shape[-1]}
    raise ArgumentError(f"the array has the shape {shape}, but that of {kind} is {AXES[kind]}")
