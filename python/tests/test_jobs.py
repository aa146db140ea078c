"""Whole jobs, which give the bits of the program."""

import inspect
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

import latforge

SOLVES = [
    dict(action="hisq", mass=0.1),
    dict(action="asqtad", mass=[0.6, 0.3], u0=0.9, source="corner-wall:3", time_bc="periodic", tol=1e-6),
    dict(action="naive", mass=0.4, source="point:1,2,1,5", probe=[(3, 5, 0, 7), (0, 1, 1, 0)], no_reunitarise=True),
    dict(action="twisted-clover", kappa=0.05, mu=0.2, wuppertal=(0.5, 2), tol=1e-3, probe=[(1, 0, 0, 0)]),
]


@pytest.mark.parametrize("keywords", SOLVES, ids=[k["action"] for k in SOLVES])
def test_solve_has_the_keywords_and_defaults_of_the_program(keywords, links, gauge_file, program, tmp_path):
    before = links.to_numpy()
    ours = latforge.solve(links, save=tmp_path / "ours", **keywords)
    theirs = program("solve", gauge_file, save=tmp_path / "theirs", **keywords)
    assert np.array_equal(links.to_numpy(), before) and ours.backend == theirs["backend"]
    assert ours.correlator.shape == (*np.shape(keywords.get("mass")), 8)
    for result, expected in zip(ours.results, theirs["results"], strict=True):
        assert result.correlator.tolist() == expected["correlator"]
        assert np.array_equal(result.effective_mass, np.array(expected["effective_mass"], float), equal_nan=True)
        assert result.probes.view(float).ravel().tolist() == np.ravel(expected["probes"]).tolist()
        for key in ("iterations", "residual", "converged", "inner", "solver"):
            assert getattr(result, key) == expected[key]
    for name in ("ours", "theirs"):
        solutions, sources = latforge.read_propagator(tmp_path / name, context=links.context)
        assert np.array_equal(solutions, ours.solutions)
        assert np.array_equal(sources, np.concatenate([ours.sources.to_numpy()] * len(ours.results)))


def test_domain_wall_quarks_obey_the_ward_identity_in_the_job_and_by_hand(links):
    action = dict(mass=0.4, ls=4, m5=1.2)
    found = latforge.solve(links, "mobius", tol=1e-6, no_reunitarise=True, **action)
    (result,) = found.results
    assert result.mass == 0.4 and np.array_equal(result.residual_mass, result.midpoint / result.correlator)
    assert (0.4 * result.correlator + result.midpoint).sum() == pytest.approx(result.condensate, rel=1e-5)
    quark, b = latforge.Quark(links, "mobius", **action), latforge.Field(links.lattice, ns=4, span=4)
    assert np.array_equal(quark.solve(found.sources.member(0), tol=1e-6).x, found.solutions.member(0))
    b.noise(seed=1)
    assert latforge.norm2(quark.apply(quark.solve(b, tol=1e-6).x)) == pytest.approx(latforge.norm2(b), rel=1e-5)
    with pytest.raises(latforge.ArgumentError, match="ls is 3"):
        latforge.Quark(links, "mobius", mass=0.4, ls=3, m5=1.2)


def test_solve_takes_every_option_of_the_program(program):
    text = subprocess.check_output([os.environ["LATFORGE_PROGRAM"], "solve", "--help"], text=True)
    own = {name.replace("-", "_") for name in re.findall(r"^  --(\S+)", text.split("\n  --backend")[0], re.M)}
    taken = {*inspect.signature(latforge.solve).parameters, *latforge.propagator.SolveOptions.__annotations__}
    assert own - taken == {"plot"}


def test_the_correlator_and_probes_are_those_of_the_solutions(links):
    found = latforge.solve(links, "naive", mass=0.4, source="point:1,2,1,5", probe=(3, 5, 0, 7))
    x = found.solutions.to_numpy()
    assert np.allclose(found.correlator, np.roll((abs(x) ** 2).sum(axis=(0, 2, 3, 4, 5, 6)), -5), rtol=1e-13, atol=0)
    assert np.array_equal(found.probes[0], x[0, 7, 0, 5, 3])
    assert np.array_equal(found.sources, latforge.sources(links, "point:1,2,1,5"))
    assert np.array_equal(found.sources.to_numpy()[:, 5, 1, 2, 1, 0], np.eye(3))


def test_an_operator_undoes_its_solve_and_starts_from_a_guess(links):
    quark, b, steps = latforge.Quark(links, "hisq"), latforge.Field(links.lattice), []
    b.noise(seed=3)
    solved = quark.solve(b, mass=0.5, progress=lambda *values: steps.append(values))
    assert np.linalg.norm(quark.apply(solved.x, mass=0.5).to_numpy() - b.to_numpy()) < 1e-10 * latforge.norm2(b) ** 0.5
    assert steps and solved.reports[0].iterations > 0
    assert quark.solve(b, mass=0.5, out=solved.x, has_guess=True).reports[0].iterations == 0


def test_csw_is_one_unless_it_is_given(links):
    x = latforge.Field(links.lattice, ns=4)
    x.noise(seed=1)

    def applied(action, **options):
        return latforge.Quark(links, action, kappa=0.1, **options).apply(x).to_numpy()

    assert np.array_equal(applied("clover"), applied("clover", csw=1))
    assert np.array_equal(applied("clover", csw=0), applied("wilson"))
    assert not np.allclose(applied("clover"), applied("wilson"))


@pytest.mark.parametrize("keywords", [dict(gauge="coulomb"), dict(gauge="landau", sweeps=3, boost=1.5)])
def test_gaugefix_is_the_programs(keywords, links, gauge_file, program, tmp_path):
    ours = latforge.gaugefix(links, **keywords)
    theirs = program("gaugefix", gauge_file, "-o", tmp_path / "fixed", file_precision="double", **keywords)
    for key in ("functional", "theta", "sweeps", "plaquette", "method"):
        assert getattr(ours, key) == theirs[key]
    assert np.array_equal(ours.links, latforge.read_gauge(tmp_path / "fixed", context=links.context))
    assert np.allclose(latforge.gauge_transform(links, ours.transform), ours.links, atol=1e-6)
    latforge.write_transform(ours.transform, tmp_path / "g")
    g = latforge.read_transform(tmp_path / "g", context=links.context)
    assert np.allclose(latforge.gaugefix(links, keywords["gauge"], sweeps=0, transform=g).links, ours.links, atol=1e-12)


def test_generate_is_the_programs(context, program, tmp_path):
    keywords = dict(dims=(2, 4, 2, 2), beta=5.7, sweeps=18, start="hot")
    ours, theirs = latforge.generate(context=context, **keywords), program("generate", tmp_path / "new", **keywords)
    for key in ("plaquette", "plaquette_mean", "plaquette_error", "measured_sweeps"):
        assert getattr(ours, key) == theirs[key]
    assert np.allclose(latforge.read_gauge(tmp_path / "new", context=context), ours.links, atol=1e-7)


def test_links_are_written_in_each_format(links, tmp_path):
    for format in ("milc", "nersc", "ildg", "scidac"):
        latforge.write_gauge(links, tmp_path / format, format)
        again = latforge.read_gauge(str(tmp_path / format), context=links.context)
        assert (again.file.format, again.file.checksum) == (format, "ok") and np.array_equal(again, links)
    assert latforge.link_trace(links) == pytest.approx(np.einsum("...ii", links.to_numpy()).real.mean() / 3)


def test_the_example_prints_the_correlator(links, gauge_file, python):
    example = Path(__file__).parents[2] / "examples/main_job.py"
    fixed = latforge.gaugefix(links, "coulomb").links
    expected = latforge.solve(fixed, "hisq", mass=0.1, source="corner-wall:0").correlator
    assert np.allclose(np.loadtxt(python(example, gauge_file).splitlines())[:, 1], expected, rtol=1e-6, atol=0)
    assert len(example.read_text().splitlines()) < 10
