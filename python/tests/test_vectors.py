"""Sets, blocks and device scalars, against NumPy."""

import numpy as np
import pytest

import latforge

SITES = (8, 2, 6, 4, 1, 3)


def test_a_block_is_projected_out_without_leaving_the_device(lattice, random):
    u, v = random(4, *SITES), random(2, *SITES)
    x, y = (latforge.from_numpy(a, "spinor", lattice) for a in (u, v))
    expected = u.reshape(4, -1).conj() @ v.reshape(2, -1).T
    assert np.allclose(latforge.block_dot([x.member(i) for i in (3, 0)], y), expected[[3, 0]])
    assert np.allclose(latforge.run("block_dot", x=x, y=y)["dots"], expected)
    dots = latforge.Scalars(lattice, np.zeros((4, 2), complex))
    assert latforge.block_dot(x, y, out=dots) is None
    latforge.block_axpy(dots, x, y, factor=-1)
    assert np.array_equal(dots[3].to_numpy(), dots.to_numpy()[3]) and np.allclose(dots.to_numpy(), expected)
    assert np.allclose(y, v - np.tensordot(expected.T, u, 1))
    latforge.block_axpy(expected, x, y)
    assert np.allclose(y, v)
    with pytest.raises(latforge.ArgumentError, match="shape"):
        latforge.block_axpy(expected.T, x, y)


def test_one_expression_reads_the_sums_of_another(lattice, random):
    u, v = random(3, *SITES), random(3, *SITES)
    x, y = (latforge.from_numpy(a, "spinor", lattice) for a in (u, v))
    d, n = latforge.Scalars(lattice, np.zeros(3, complex)), latforge.Scalars(lattice, np.zeros(3))
    sums = latforge.blas("d = cdot(x, y); n = norm2(x); m = norm2(y)", x=x, y=y, d=d.out, n=n.out)
    assert set(sums) == {"m"} and np.array_equal(n.to_numpy(), latforge.norm2(x))
    latforge.blas("y -= (d/n)*x", x=x, y=y, d=d, n=n)
    assert abs(latforge.dot(x, y)).max() < 1e-10 < abs(d.to_numpy()).min()
    with pytest.raises(latforge.ArgumentError, match="shape"):
        latforge.blas("n = norm2(x)", x=x, n=n[0].out)
    with pytest.raises(latforge.ArgumentError, match="each of 3 vectors"):
        latforge.axpy(n[0], x, y)
    with pytest.raises(latforge.ArgumentError, match="complex-result"):
        latforge.blas("n = norm2(x)", x=x, n=d.out)
    with pytest.raises(latforge.ArgumentError, match="float64"):
        n.load(1j)
