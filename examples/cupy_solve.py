"""Solves for a source that CuPy made, into an array that CuPy owns. Neither is copied.

Usage: cupy_solve.py GAUGE_FILE
"""

import sys

import cupy

import latforge

links = latforge.read_gauge(sys.argv[1], backend="cuda")
latforge.reunitarise(links)
quark = latforge.Quark(links, "hisq")

# Arrays are [t, z, y, x, colour].
source = cupy.zeros((*links.lattice.extent[::-1], 3), cupy.complex128)
solution = cupy.empty_like(source)
b, x = (latforge.wrap(array, "spinor", links.lattice) for array in (source, solution))
assert cupy.from_dlpack(x).data.ptr == solution.data.ptr

correlator = cupy.zeros(len(source))
for colour in range(3):
    source[...] = 0
    source[0, 0, 0, 0, colour] = 1
    quark.solve(b, mass=0.1, out=x)
    correlator += (abs(solution) ** 2).sum(axis=(1, 2, 3, 4))

for t, value in enumerate(correlator.tolist()):
    print(t, f"{value:.6e}")
