"""Kernels, operators and links of the user's own."""

import gc
import shutil
from pathlib import Path

import numpy as np
import pytest

import latforge

KERNELS = Path(__file__).parents[2] / "examples/kernels"


@pytest.fixture
def b(lattice):
    source = latforge.Field(lattice)
    source.noise(seed=1)
    return source


def miss(ours, wanted):
    return np.linalg.norm(np.subtract(ours, wanted)) / np.linalg.norm(wanted)


def test_a_spec_finds_its_header_beside_it_from_any_folder(links, tmp_path, monkeypatch):
    shutil.copytree(KERNELS, tmp_path / "kernels")
    monkeypatch.chdir(tmp_path)
    wanted = 0
    u = links.to_numpy()
    for mu in range(3):
        one_way = u[..., mu, :, :] @ np.roll(u[..., 3, :, :], -1, 3 - mu)
        wanted += np.vdot(one_way, u[..., 3, :, :] @ np.roll(u[..., mu, :, :], -1, 0)).real
    loop = latforge.Kernel(links.lattice, Path("kernels/wilson_loop.json"))
    assert loop(u=links, r=1, t=1) == latforge.run("wilson_loop", u=links, r=1, t=1) == {"trace": pytest.approx(wanted)}


def test_a_kernel_by_name_takes_switches_and_names_its_faults(links, b, tmp_path):
    plain, adjoint = b.copy(), b.copy()
    for out, options in ((plain, ()), (adjoint, ["dagger"])):
        latforge.run("staggered_dslash", "both", options, out=out, in_=b, links=links, antiperiodic=1)
    assert np.allclose(adjoint, -plain.to_numpy()) and latforge.norm2(plain) > 0
    shutil.copy(KERNELS / "scalar.json", tmp_path)
    for error, cause, call in [
        (latforge.Error, "scalar.h", lambda: links.context.define_kernels(tmp_path / "scalar.json")),
        (latforge.SpecError, "absent", lambda: latforge.run("absent", u=links)),
        (latforge.SpecError, "sideways", lambda: latforge.run("plaquette", options="sideways", u=links)),
        (latforge.ArgumentError, "that are on", lambda: latforge.run("plaquette", options={"a": False}, u=links)),
        (latforge.ArgumentError, "at least one Field", lambda: latforge.run("plaquette", u=1)),
    ]:
        with pytest.raises(error, match=cause):
            call()


def test_cg_inverts_a_kernel_of_our_own(links, b):
    links.context.define_kernels(KERNELS / "scalar.json")

    def scalar(out, x, dagger):
        latforge.run("scalar", out=out, in_=x, u=links, mass=0.5)

    solved = latforge.solve_operator(scalar, b, is_positive=True, tol=1e-8)
    product, (report,) = b.copy(), solved.reports
    scalar(product, solved.x, False)
    assert report.converged and report.solver == "cg" and report.residual < 1e-8
    assert miss(product, b) == pytest.approx(report.residual, rel=1e-3)
    again = latforge.solve_operator(scalar, b, is_positive=True, tol=1e-8, out=solved.x, has_guess=True)
    assert again.x is solved.x and again.reports[0].iterations == 0
    with pytest.raises(latforge.ConvergenceError) as caught:
        latforge.solve_operator(scalar, b, is_positive=True, max_iterations=2)
    assert [(r.converged, r.iterations) for r in caught.value.result.reports] == [(False, 2)]


@pytest.mark.parametrize("solver", ["bicgstab", "cg"])
def test_numpy_may_apply_the_operator_to_a_set_on_one_parity(solver, lattice, random):
    matrix, sources = 5 * np.eye(3) + random(3, 3), latforge.Field(lattice, count=2, parity="odd")
    sources.assign(random(*sources.shape))

    def apply(out, x, dagger):
        out.assign(x.to_numpy() @ (matrix.conj() if dagger else matrix.T))

    solved = latforge.solve_operator(apply, sources, solver=solver)
    assert miss(solved.x, sources.to_numpy() @ np.linalg.inv(matrix).T) < 1e-9
    assert [(r.converged, r.solver) for r in solved.reports] == 2 * [(True, solver)]


def test_an_operator_may_solve_and_its_own_fields_are_freed_as_it_goes(links, b):
    quark, live = latforge.Quark(links, "naive"), []

    def inverse(out, x, dagger):
        out.assign(quark.solve(x, mass=20, tol=1e-13).x)
        live.append(links.context.describe()["live_bytes"])

    gc.collect()
    assert miss(latforge.solve_operator(inverse, b, tol=1e-6).x, quark.apply(b, mass=20)) < 2e-6
    # The trial on noise and the first residual come before the solver has all its vectors.
    assert len(live) > 4 and len(set(live[2:])) == 1


def test_an_exception_passes_through_and_the_borrowed_fields_expire(b):
    kept, fault = [], ZeroDivisionError()
    gc.collect()
    before = b.context.describe()["live_bytes"]

    def apply(out, x, dagger):
        kept.extend([out, x, x.sites("even")])
        with pytest.raises(BufferError, match="outlive"):
            x.__dlpack__()
        raise fault

    with pytest.raises(ZeroDivisionError) as caught:
        latforge.solve_operator(apply, b)
    assert caught.value is fault and len(kept) == 3
    for field in kept:
        for use in (field.to_numpy, field.zero, lambda field=field: latforge.axpy(1, b, field)):
            with pytest.raises(latforge.StateError, match="only lent"):
                use()
        assert "closed" in repr(field)
    del caught, field, use
    fault.__traceback__ = None
    kept.clear()
    gc.collect()
    assert b.context.describe()["live_bytes"] == before


def test_misuse_of_an_operator_is_named(b):
    for error, cause, apply, options in [
        (TypeError, "cannot be called", None, {}),
        (TypeError, "first argument", lambda out, x, dagger: x.copy(), {}),
        (TypeError, "unexpected keyword 'mass'", print, {"mass": 1}),
        (latforge.ArgumentError, "different fields", print, {"out": b}),
        (latforge.SpecError, "absent", lambda out, x, dagger: latforge.run("absent", out=out), {}),
        (latforge.StateError, "cannot be closed", lambda *_: b.context.close(), {}),
        (latforge.StateError, "progress", lambda out, x, _: out.assign(x), {"progress": lambda *_: b.zero()}),
    ]:
        with pytest.raises(error, match=cause):
            latforge.solve_operator(apply, b, **options)


def test_finished_links_give_the_operator_of_their_formula_and_can_be_replaced(links, b):
    def hop(u, steps):
        psi, (t, _, y, x) = b.to_numpy()[..., 0, :], np.indices(b.shape[:4])
        total = 0
        for mu, exponent in enumerate([t, t + x, t + x + y, 0 * t]):
            ahead = np.einsum("...ab,...b->...a", u[..., mu, :, :], np.roll(psi, -steps, 3 - mu))
            behind = np.roll(np.einsum("...ba,...b->...a", u[..., mu, :, :].conj(), psi), steps, 3 - mu)
            total = total + (-1.0) ** exponent[..., None] * (ahead - behind)
        return total[..., None, :]

    u = links.to_numpy()
    fat, long = links, latforge.from_numpy(-0.1 * u[::-1], "links", links.lattice)
    operator = latforge.Staggered(fat, long, time_bc="periodic")
    assert miss(operator.apply(b, mass=0.5), b.to_numpy() + hop(u, 1) + hop(-0.1 * u[::-1], 3)) < 1e-14
    operator.replace_links(long, fat)
    with pytest.raises(latforge.ArgumentError, match="long links"):
        operator.replace_links(fat)
    with pytest.raises(TypeError, match="long is a Lattice"):
        operator.replace_links(fat, links.lattice)
    assert miss(operator.apply(b, mass=0.5), b.to_numpy() + hop(-0.1 * u[::-1], 1) + hop(u, 3)) < 1e-14


def test_operators_with_the_same_links_solve_alike(links):
    quark = latforge.Quark(latforge.from_numpy(links.to_numpy()[::-1], "links", links.lattice), "naive")
    quark.replace_gauge(links)
    with pytest.raises(latforge.NumericError):
        quark.replace_gauge(latforge.from_numpy(np.nan * links.to_numpy(), "links", links.lattice))
    b = latforge.sources(links)
    ours, theirs = (each.solve(b, mass=[0.9, 0.6], tol=1e-5) for each in (latforge.Staggered(links), quark))
    assert np.array_equal(ours.x, theirs.x) and len(ours.reports) == 2
    for one, other in zip(ours.reports, theirs.reports, strict=True):
        assert vars(one) | {"seconds": 0} == vars(other) | {"seconds": 0} and one.converged
