"""Eigenvectors and deflation."""

import numpy as np
import pytest

import latforge
from latforge import LinearOperator, Solver


def test_a_set_from_the_job_deflates_from_memory_and_from_its_file(links, gauge_file, program, tmp_path):
    path, heard = tmp_path / "modes", []
    found = latforge.eigen(links, "naive", 12, output=path, progress=lambda products, _: heard.append(products))
    assert heard == sorted(heard) and heard[-1] == found.products and len(found) == 12
    assert list(found.eigenvalues) == program("eigen", gauge_file, action="naive", count=12)["eigenvalues"]
    assert np.array_equal(latforge.read_eigenvectors(path, context=links.context).residuals, found.residuals)

    plain = latforge.solve(links, "naive", mass=0.05)
    ways = [{"eigenvectors": found}, {"eigenvectors": path}, {"deflate": 12, "deflate_tol": 1e-10}]
    heard.clear()
    solved = [
        latforge.solve(links, "naive", mass=0.05, eigen_progress=lambda n, _: heard.append(n), **way) for way in ways
    ]
    assert heard[-1] == found.products and solved[2].results[0].setup_seconds > 0
    for each in solved:
        assert each.results[0].deflated == 12 and each.iterations < plain.iterations
        assert np.array_equal(each.correlator, solved[0].correlator)
    assert np.allclose(solved[0].correlator, plain.correlator, rtol=1e-7)
    with pytest.raises(latforge.ArgumentError, match="another action"):
        latforge.solve(links, "naive", mass=0.01, time_bc="periodic", eigenvectors=found)


def test_an_operator_has_eigenvectors_that_deflate_its_solvers(links):
    quark = latforge.Quark(links, "naive")
    operator = LinearOperator.of(quark, "even")
    found = operator.eigenvectors(6)
    v = found.vector(5)
    assert np.allclose(operator.apply(v).to_numpy(), found.eigenvalues[5] * v.to_numpy(), rtol=0, atol=1e-10)
    assert (
        Solver(operator, shifts=[1e-4], tol=1e-6, inner="double", eigenvectors=found).solve(v).reports[0].iterations
        == 0
    )
    assert quark.solve(latforge.sources(links), mass=0.01, eigenvectors=found).reports[0].deflated == 6
    with pytest.raises(latforge.ArgumentError, match="not Hermitian"):
        LinearOperator.of(quark).eigenvectors(1)
    with pytest.raises(latforge.ArgumentError, match="Eigenvectors"):
        Solver(operator, eigenvectors=v)


def test_the_laplacian_has_values_on_each_slice(links):
    laplace = LinearOperator.laplace(links)
    values = laplace.eigenvectors(2, highest=True).eigenvalues
    assert values.shape == (8, 2)
    assert np.allclose(laplace.normal().eigenvectors(2, highest=True).eigenvalues, values**2, rtol=1e-12)


@pytest.mark.parametrize(
    "action, options, span",
    [
        ("mobius", {"mass": 0.4, "ls": 4, "m5": 1.2}, 4),
        ("twisted-mass", {"kappa": 0.1, "mu": 0.3, "epsilon": 0.2}, 2),
    ],
)
def test_a_vector_has_all_the_members_that_it_spans(context, action, options, span):
    links = latforge.generate((2, 2, 2, 4), 5.7, sweeps=2, context=context).links
    operator = LinearOperator.of(latforge.Quark(links, action, **options), "even").normal()
    found = operator.eigenvectors(2)
    v = found.vector(1)
    assert (v.vectors, v.storage["span"]) == (1, span)
    assert np.allclose(operator.apply(v).to_numpy(), found.eigenvalues[1] * v.to_numpy(), rtol=0, atol=1e-10)
