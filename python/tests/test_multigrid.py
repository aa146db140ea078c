"""Multigrid as an object, and in the job."""

import gc

import numpy as np
import pytest

import latforge


def residual(quark, x, b):
    return np.linalg.norm(quark.apply(x).to_numpy() - b.to_numpy()) / np.linalg.norm(b.to_numpy())


@pytest.fixture
def source(links):
    b = latforge.Field(links.lattice, ns=4)
    b.noise(seed=1)
    return b


def test_a_set_up_serves_other_masses_and_keeps_its_quark_alive(links, source):
    multigrid = latforge.Multigrid(latforge.Quark(links, "clover", kappa=0.1), blocks=(2, 2, 2, 2), vectors=4)
    gc.collect()
    assert [(level.dims, level.vectors) for level in multigrid.levels] == [
        (links.lattice.dims, 4),
        (tuple(extent // 2 for extent in links.lattice.dims), 0),
    ]
    assert multigrid.solve(source).reports[0].solver == "multigrid"
    lighter = latforge.Quark(links, "clover", kappa=0.12)
    for change in (multigrid.update, multigrid.refresh):
        change(lighter)
        assert residual(lighter, multigrid.solve(source, tol=1e-8).x, source) < 1e-8 and multigrid.seconds > 0
    with pytest.raises(latforge.ArgumentError, match="Wilson family"):
        multigrid.update(latforge.Quark(links, "naive"))
    multigrid.refresh()
    solver = latforge.Solver(latforge.LinearOperator.of(lighter), "gcr", multigrid)
    assert residual(lighter, solver.solve(source).x, source) < 1.01e-10
    with pytest.raises(latforge.ConvergenceError) as failure:
        multigrid.solve(source, max_iterations=1)
    assert not failure.value.result.reports[0].converged


def test_a_file_gives_the_set_up_back(links, source, tmp_path):
    quark = latforge.Quark(links, "clover", kappa=0.1)
    multigrid = latforge.Multigrid(quark, blocks=(2, 2, 2, 2), vectors=4)
    multigrid.write(tmp_path / "setup")
    again = latforge.read_multigrid(quark, tmp_path / "setup")
    assert again.levels == multigrid.levels
    assert again.solve(source).reports[0].iterations == multigrid.solve(source).reports[0].iterations


def test_the_job_reports_its_levels(links):
    plain = latforge.solve(links, "clover", kappa=0.1)
    found = latforge.solve(links, "clover", kappa=0.1, solver="multigrid", blocks=[(2, 2, 2, 2)], vectors=[4])
    np.testing.assert_allclose(found.correlator, plain.correlator, rtol=1e-7)
    assert [level.vectors for level in found.results[0].levels] == [4, 0] and plain.results[0].levels == ()


def test_bad_arguments_are_named(links, source):
    quark = latforge.Quark(links, "clover", kappa=0.1)
    for keywords, reason in [
        ({"vectors": 1.5}, "vectors"),
        ({"vectors": []}, "vectors"),
        ({"blocks": (7, 1, 1, 1)}, "divide"),
    ]:
        with pytest.raises(latforge.ArgumentError, match=reason):
            latforge.Multigrid(quark, **keywords)
    with pytest.raises(latforge.ArgumentError, match="Wilson family"):
        latforge.Multigrid(latforge.Quark(links, "naive"))
    with pytest.raises(latforge.ArgumentError, match="needs a set-up"):
        quark.solve(source, solver="multigrid")
