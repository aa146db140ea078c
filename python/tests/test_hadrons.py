"""Sources, contractions and the job of `latforge spectrum`."""

import numpy as np
import pytest

import latforge

NAIVE = {"action": "naive", "mass": 0.4, "tol": 1e-12}


def test_a_job_gives_what_its_steps_give_one_by_one(links, gauge_file, backend):
    origin, momenta, theta = (1, 2, 0, 3), [(0, 0, 0), (1, -1, 0)], (0.5, 0, 0.25)
    quarks = {"light": {"wuppertal": [0.5, 2]}, "moving": {"theta": theta, "wuppertal": [0.5, 2]}}
    entry = {"quarks": ["moving", "light"], "channels": ["pion5", "rhox"], "momenta": np.array(momenta)}
    job = NAIVE | {"source": "point:1,2,0,3", "quarks": quarks}
    job["correlators"] = [entry, entry | {"sink": {"wuppertal": [0.25, 3]}}]
    heard = []
    found = latforge.spectrum(job, [gauge_file], backend=backend, progress=lambda *place: heard.append(place))
    assert heard == [(0, 0), (0, 1)] and found.job["quarks"]["moving"]["theta"] == list(theta)

    latforge.reunitarise(links)
    b = latforge.sources(links, "point:1,2,0,3", wuppertal=(0.5, 2), two_link=True)
    light = latforge.solve(links, **NAIVE, source_field=b).solutions
    moving = latforge.Quark(links, "naive", theta=theta).solve(b, mass=0.4, tol=1e-12).x
    smeared = [latforge.wuppertal(each, links, 0.25, 3, two_link=True) for each in (moving, light)]
    for index, pair in enumerate([(moving, light), smeared]):
        own = latforge.contract(*pair, ["pion5", "rhox"], momenta=momenta, origin=origin)
        for channel, values in own.items():
            assert values.shape == (2, 8)
            assert np.allclose(found.configurations[0].correlators[index][channel], values, rtol=1e-8, atol=1e-14)
            assert np.allclose(found.correlators[index][channel].mean, values, rtol=1e-8, atol=1e-14)


def test_a_sequential_source_takes_a_field_and_the_parts_of_noise_add_up(links):
    first = latforge.solve(links, **NAIVE).solutions
    second = latforge.solve(links, **NAIVE, source="sequential:3,0,0,0,0", source_field=first)
    assert np.array_equal(second.sources.to_numpy(), latforge.dilute(first, t=3).to_numpy())
    noise = latforge.Field(links.lattice)
    noise.noise("z4", seed=1)
    parts = [latforge.dilute(noise, t=t, colour=colour).to_numpy() for t in range(8) for colour in range(3)]
    assert np.array_equal(sum(parts), noise.to_numpy()) and all(np.count_nonzero(part) == 48 for part in parts)
    assert np.array_equal(latforge.spin_taste(noise, links, 15, 15).to_numpy(), noise.to_numpy())


def test_mistakes_are_named(links, gauge_file, backend):
    job = {"quarks": {"q": NAIVE | {"max_iterations": 1}}, "correlators": [{"quarks": "q", "channels": "pion5"}]}
    with pytest.raises(latforge.ConvergenceError, match='quark "q"') as failure:
        latforge.spectrum(job, gauge_file, backend=backend)
    assert failure.value.result.configurations == []
    with pytest.raises(latforge.SpecError, match="kappa"):
        latforge.spectrum(job | {"kappa": 0.1}, gauge_file, backend=backend)
    b = latforge.sources(links)
    with pytest.raises(latforge.ArgumentError, match="unknown channel"):
        latforge.contract(b, b, "meson_15_15")
    with pytest.raises(latforge.ArgumentError, match="source_field"):
        latforge.sources(links, "wall:0", source_field=b)
