"""Expressions and kernels from specs, against NumPy."""

import json
from pathlib import Path

import numpy as np
import pytest

import latforge


def test_an_expression_updates_and_sums(lattice, random):
    u, v = random(2, 8, 2, 6, 4, 1, 3), random(2, 8, 2, 6, 4, 1, 3)
    x, y = (latforge.from_numpy(a, "spinor", lattice) for a in (u, v))
    sums = latforge.blas("y += a*x; y *= b; n = norm2(y); d = cdot(x, y)", slices=True, x=x, y=y, a=1 - 2j, b=3)
    v = 3 * (v + (1 - 2j) * u)
    assert np.allclose(y, v) and set(sums) == {"n", "d"}
    assert np.allclose(sums["n"], (abs(v) ** 2).sum(axis=(2, 3, 4, 5, 6)))
    assert np.allclose(sums["d"], (u.conj() * v).sum(axis=(2, 3, 4, 5, 6)))
    latforge.axpy(-1, x.member(0), y.member(1))
    assert latforge.dot(x.member(0), y.member(1)) == pytest.approx(np.vdot(u[0], v[1] - u[0]))
    even = np.indices(u.shape[1:5]).sum(axis=0) % 2 == 0
    assert np.allclose(latforge.norm2(x.sites("even")), (abs(u[:, even]) ** 2).sum(axis=(1, 2, 3)))


def test_a_kernel_from_a_spec_is_the_staggered_hop(links, random, tmp_path):
    spec = {"kernel": "staggered_dslash", "nc": np.int64(3)}
    psi, u = random(8, 2, 6, 4, 3), links.to_numpy()
    t, _, y, x = np.indices(psi.shape[:4])
    expected = 0
    for mu, exponent in enumerate([t, t + x, t + x + y, 0 * t]):
        ahead = np.einsum("...ab,...b->...a", u[..., mu, :, :], np.roll(psi, -1, 3 - mu))
        behind = np.roll(np.einsum("...ba,...b->...a", u[..., mu, :, :].conj(), psi), 1, 3 - mu)
        expected = expected + (-1.0) ** exponent[..., None] * (ahead - behind)
    source, out = latforge.from_numpy(psi, "spinor", links.lattice), latforge.Field(links.lattice)
    hop = latforge.Kernel(links.lattice, spec)
    assert hop(parity="both", out=out, in_=source, links=links, antiperiodic=0) == {}
    assert np.allclose(out.to_numpy()[..., 0, :], expected)

    (tmp_path / "spec.json").write_text(json.dumps({"kernel": "plaquette"}))
    sums = latforge.Kernel(links.lattice, tmp_path / "spec.json")(parity="both", u=links)
    assert (sums["spatial"] + sums["temporal"]) / (18 * 384) == pytest.approx(latforge.plaquette(links))


def test_a_bad_launch_names_its_cause(links, tmp_path):
    lattice, x = links.lattice, latforge.Field(links.lattice)
    hop = latforge.Kernel(lattice, '{"kernel": "staggered_dslash"}')
    (tmp_path / "two.json").write_text('{"kernel": "noise", "nc": [2, 3]}')
    for error, cause, call in [
        (latforge.ArgumentError, '"links" is missing', lambda: hop(out=x, in_=x.copy(), antiperiodic=0)),
        (latforge.ArgumentError, 'no argument "inn"', lambda: hop(inn=x)),
        (latforge.ArgumentError, "antiperiodic is 0.5", lambda: hop(antiperiodic=0.5)),
        (TypeError, "out is a Lattice", lambda: hop(out=lattice)),
        (
            latforge.SpecError,
            "reconstruct",
            lambda: latforge.Kernel(lattice, {"kernel": "plaquette", "reconstruct": 7}),
        ),
        (latforge.SpecError, "2 variants", lambda: latforge.Kernel(lattice, tmp_path / "two.json")),
        (latforge.SpecError, "column", lambda: latforge.blas("y = x*", x=x, y=x)),
        (latforge.ArgumentError, "at least one Field", lambda: latforge.blas("s = norm2(x)", x=1)),
        (latforge.ArgumentError, "a Field or a number", lambda: latforge.blas("x *= a", x=x, a="2")),
        (TypeError, "spatial is a result", lambda: latforge.Kernel(lattice, {"kernel": "plaquette"})(spatial=1)),
    ]:
        with pytest.raises(error, match=cause):
            call()


@pytest.mark.parametrize("keys, sites", [({}, 512), ({"parity": "both"}, 512), ({"parity": "odd"}, 256)])
def test_an_own_kernel_covers_its_fields_unless_its_spec_says_otherwise(keys, sites, context, tmp_path):
    (tmp_path / "n.h").write_text(
        "LF_INLINE void lf_body(const lf_args *a, lf_thread *t) { add_n(t, 1 + LF_OPTION_TWICE); }"
    )
    signature = {"fields": [{"name": "q", "kind": "links"}], "results": [{"name": "n"}], "options": {"twice": "x 2"}}
    spec = {"kernel": "n", "header": "n.h", "signature": signature, "options": {"twice": True}, **keys}
    (tmp_path / "n.json").write_text(json.dumps(spec))
    links = latforge.Field(latforge.Lattice((4, 4, 4, 8), context=context), "links")
    context.define_kernels(tmp_path / "n.json")
    assert latforge.run("n", q=links) == {"n": 2 * sites}
    assert latforge.run("n", options=(), q=links) == {"n": sites}
    assert latforge.run("n", "even", "", q=links) == {"n": 256}
    assert latforge.Kernel(links.lattice, tmp_path / "n.json")(q=links) == {"n": 2 * sites}


def test_the_pion_is_one_of_sixteen_mesons(lattice, random):
    lattice.context.define_kernels(Path(__file__).parents[2] / "examples/kernels/meson.json")
    values = random(24, 8, 2, 6, 4, 4, 3)
    both = latforge.from_numpy(values, "spinor", lattice)
    fields = {"quark": both.members(0, 12), "antiquark": both.members(12, 12)}
    p = [[0, 0, 0], [1, -2, 0]]
    c = latforge.run("meson", p=p, origin=(0, 0, 0), **fields)["c"]
    density = (values[:12] * values[12:].conj()).sum(axis=(0, 5, 6))
    waves = np.fft.fftn(density, axes=(1, 2, 3))
    assert c.shape == (16, 2, 8) and np.allclose(c[15], [waves[:, 0, 0, 0], waves[:, 0, -2, 1]])
    kept = latforge.Scalars(lattice, np.zeros_like(c))
    assert latforge.run("meson", p=np.array(p), origin=(0, 0, 0), c=kept.out, **fields) == {}
    assert np.array_equal(kept.to_numpy(), c)
    for cause, wrong in [
        (r"p has the shape \(3, 3\), but its array has \(3, 2\)", {"p": np.transpose(p)}),
        ("an array of integer numbers", {"p": [[0.5, 0, 0]]}),
        ("an array of integer numbers", {"p": [[0, 0, 0], [1]]}),
        ("from 1 to 4096", {"p": p, "momenta": 10**12}),
        ('at index 1, "p" is 2000', {"p": [[0, 2000, 0]]}),
    ]:
        with pytest.raises(latforge.ArgumentError, match=cause):
            latforge.run("meson", origin=(0, 0, 0), **fields, **wrong)


@pytest.mark.parametrize("kind, site", [("real", ()), ("complex", ()), ("algebra", (4, 3)), ("links", (4, 2, 2))])
def test_blas_takes_every_kind_of_field(kind, site, lattice, random):
    u, v = (random(8, 2, 6, 4, *site) for _ in range(2))
    u, v = (u.real.copy(), v.real.copy()) if kind in ("real", "algebra") else (u, v)
    x, y = (
        latforge.from_numpy(u, kind, lattice),
        latforge.wrap(v.copy(), kind, lattice).copy(order="native", site_order="even-odd", location="device"),
    )
    latforge.axpy(2, x, y)
    assert y.to_numpy().dtype == u.dtype and np.allclose(y, v + 2 * u)
    assert latforge.dot(x, y) == pytest.approx(np.vdot(u, v + 2 * u))


def test_an_expression_takes_a_scalar_for_each_vector(lattice, random):
    u = random(2, 8, 2, 6, 4, 1, 3)
    x = latforge.from_numpy(u, "spinor", lattice)
    latforge.blas("x *= a", x=x, a=[2, 1j])
    assert np.allclose(x, [2 * u[0], 1j * u[1]])
