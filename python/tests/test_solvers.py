"""Operators and solvers as objects."""

import gc

import numpy as np
import pytest

import latforge
from latforge import LinearOperator, Solver


def noise(lattice, **storage):
    field = latforge.Field(lattice, **storage)
    field.noise(seed=1)
    return field


def miss(operator, x, b, shift=0):
    wanted = b.to_numpy()
    return np.linalg.norm(operator.apply(x).to_numpy() + shift * x.to_numpy() - wanted) / np.linalg.norm(wanted)


def test_a_solver_preconditions_another_and_keeps_what_it_was_made_from(links):
    quark = latforge.Quark(links, "wilson", kappa=0.12)
    whole, b, heard = LinearOperator.of(quark), noise(links.lattice, ns=4), []
    smoother = Solver(LinearOperator.of(quark, "even"), "mr", steps=4)
    solver = Solver(whole, "gcr", smoother, tol=1e-8, progress=lambda _, residual: heard.append(residual))
    del quark, smoother
    gc.collect()
    solved = solver.solve(b)
    (report,) = solved.reports
    assert report.solver == "gcr" and heard[-1] == report.residual == pytest.approx(miss(whole, solved.x, b), rel=1e-3)
    assert 3 * report.iterations < Solver(whole, "gcr", tol=1e-8).solve(b).reports[0].iterations


def test_each_shift_has_its_own_tolerance_on_one_parity(links):
    normal, b = LinearOperator.of(latforge.Quark(links, "naive"), "odd"), noise(links.lattice, parity="odd")
    shifts, tolerances = [0.5, 0.04, 2.0], [1e-4, 1e-11, 1e-8]
    solved = Solver(normal, shifts=shifts, tol=tolerances).solve(b)
    for i, (shift, tol) in enumerate(zip(shifts, tolerances, strict=True)):
        assert tol / 1000 < miss(normal, solved.x.member(i), b, shift) <= 1.01 * tol


def test_what_a_function_raises_comes_out_of_the_solve_that_called_it(lattice):
    b, faults = noise(lattice), []

    def double(out, x, dagger):
        if faults:
            raise faults.pop()
        latforge.blas("y = a*x", y=out, x=x, a=2.0)

    operator = LinearOperator.from_function(double, b, is_positive=True)
    solver = Solver(operator, shifts=[1.0])
    faults.append(KeyError("mine"))
    with pytest.raises(KeyError, match="mine"):
        solver.solve(b)
    assert np.allclose(3 * solver.solve(b).x.to_numpy(), b.to_numpy(), rtol=1e-12)


def test_mistakes_are_named(links):
    quark = latforge.Quark(links, "naive")
    normal = LinearOperator.of(quark, "even")
    for make, part in [
        (lambda: Solver(normal, shifts=[1, 2], tol=[1e-3]), "one for each shift"),
        (lambda: Solver(normal, "cg", normal), "only GCR"),
        (lambda: Solver(normal, "gcr", Solver(normal, shifts=[1, 2])), "one shift"),
        (lambda: Solver(quark), "a LinearOperator"),
        (lambda: LinearOperator.of(quark, schur="asymmetric"), "one even-odd form"),
        (lambda: Solver(normal, shifts=[1]).solve(noise(links.lattice)), "on even"),
    ]:
        with pytest.raises(latforge.ArgumentError, match=part):
            make()
    with pytest.raises(latforge.ConvergenceError) as caught:
        Solver(normal, shifts=[0.01], max_iterations=2).solve(noise(links.lattice, parity="even"))
    assert caught.value.result.reports[0].iterations == 2
