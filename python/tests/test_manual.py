"""The code that docs/python.md shows."""

import numpy as np

import latforge


def test_a_wrapped_array_is_updated_in_place():
    context = latforge.Context("host")
    array = np.ones((8, 4, 4, 4, 3), complex)  # On a GPU: cupy.ones, or torch.ones with device="cuda".
    x = latforge.wrap(array, "spinor", context)
    sums = latforge.blas("x *= a; n = norm2(x)", x=x, a=2j)
    assert (array == 2j).all() and sums == {"n": 4 * array.size}


def test_the_hop_is_antihermitian(links):
    b, out = latforge.Field(links.lattice), latforge.Field(links.lattice)
    b.noise(seed=1)
    hop = latforge.Kernel(links.lattice, {"kernel": "staggered_dslash"})
    hop(parity="both", out=out, in_=b, links=links, antiperiodic=1)
    sums = latforge.blas("n = norm2(y); d = cdot(x, y)", x=b, y=out)
    assert abs(sums["d"].real) < 1e-13 * sums["n"] and sums["n"] > 0


def test_a_smoother_preconditions_gcr(links):
    clover = latforge.Quark(links, "clover", kappa=0.1)
    smoother = latforge.Solver(latforge.LinearOperator.of(clover, "even"), "mr", steps=4, inner="half")
    solver = latforge.Solver(latforge.LinearOperator.of(clover), "gcr", smoother, tol=1e-8)

    source = latforge.Field(links.lattice, ns=4)
    source.noise(seed=1)
    assert solver.solve(source).reports[0].converged
