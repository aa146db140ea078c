"""Hybrid Monte Carlo, beside the program, and with terms written in Python."""

import inspect
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import latforge
from latforge._options import table

JOB = {"dims": (2, 4, 2, 2), "nc": 2, "gauge": {"beta": 2.0}, "steps": 4, "thermalise": 1, "seed": 5}


def test_it_has_the_options_and_the_results_of_the_program(
    context: latforge.Context, program: Callable[..., Any]
) -> None:
    assert set(inspect.signature(latforge.hmc).parameters) == {*table("hmc"), "terms", "progress", "placement"}
    seen: list[latforge.Trajectory] = []
    ours = latforge.hmc(JOB, trajectories=4, progress=seen.append, context=context)
    theirs = program("hmc", json.dumps(JOB), trajectories=4)
    assert seen == ours.trajectories and ours.job == theirs["job"]
    assert [each.delta_h for each in seen] == [each["delta_h"] for each in theirs["trajectories"]]
    assert vars(seen[3].forces[0]) == theirs["trajectories"][3]["forces"][0]
    assert (vars(ours.plaquette), ours.measured) == (theirs["plaquette"], 3)
    assert latforge.plaquette(ours.links) == seen[3].plaquette


def test_a_chain_goes_on_from_its_links_and_after_an_exception(context: latforge.Context, tmp_path: Path) -> None:
    whole = latforge.hmc(JOB, trajectories=4, context=context).links
    half = latforge.hmc(JOB, trajectories=2, context=context).links
    assert np.array_equal(latforge.hmc(JOB, start=half, trajectories=2).links, whole)

    def interrupt(trajectory: latforge.Trajectory) -> None:
        if trajectory.number == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        latforge.hmc(JOB, save=tmp_path / "last", progress=interrupt, context=context)
    assert np.array_equal(latforge.hmc(JOB, start=tmp_path / "last", trajectories=1, context=context).links, whole)


def test_a_term_in_python_takes_part(context: latforge.Context) -> None:
    seeds, steps, values = [], [], iter([1.0, 3.5])
    term = latforge.ActionTerm(
        "mine",
        value=lambda links: next(values),
        force=lambda momenta, links, step: steps.append((momenta.storage["kind"], step)),
        heat_bath=lambda links, seed: seeds.append(seed),
        steps=2,
        integrator="leapfrog",
    )
    plain = latforge.hmc(JOB, trajectories=1, context=context).trajectories[0]
    mine = latforge.hmc(JOB, trajectories=1, terms=[term], context=context).trajectories[0]
    assert mine.delta_h == pytest.approx(plain.delta_h + 2.5, abs=1e-10)
    assert (len(seeds), steps, mine.forces[1]) == (1, [("algebra", 0.5)] * 2, latforge.ForceSize("mine", 0, 0))
    with pytest.raises(ZeroDivisionError):
        latforge.hmc(JOB, terms=[latforge.ActionTerm("bad", lambda links: 1 / 0, term.force)], context=context)


def test_wilson_quarks_take_part_and_a_failed_solve_raises(context: latforge.Context) -> None:
    quark = {"action": "wilson", "kappa": 0.12, "flavours": 2, "hasenbusch": (0.1,), "inner": "double"}
    trajectory = latforge.hmc({**JOB, "quarks": [quark]}, trajectories=1, context=context).trajectories[0]
    assert [each.term for each in trajectory.forces] == ["gauge", "wilson 0.12/0.1", "wilson 0.1"]
    with pytest.raises(latforge.ConvergenceError, match=r"wilson 0\.12/0\.1"):
        latforge.hmc({**JOB, "quarks": [{**quark, "max_iterations": 1}]}, start="hot", context=context)
