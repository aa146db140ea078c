"""Smearing, the flow and chains of configurations, beside the program."""

import numpy as np
import pytest

import latforge


@pytest.fixture
def chain(context, tmp_path):
    return latforge.generate((2, 4, 2, 2), 2.0, nc=2, sweeps=6, output=tmp_path / "c", save_every=2, context=context)


def test_a_chain_goes_on_from_its_files(chain, context, tmp_path):
    assert chain.files == [str(tmp_path / f"c.00000{n}") for n in (2, 4, 6)]
    assert np.array_equal(latforge.generate(start=chain.files[0], sweeps=4, context=context).links, chain.links)


def test_smear_is_the_programs(chain, context, program):
    steps, keywords = [], dict(method="ape", steps=2, alpha=0.4)
    ours = latforge.smear(chain.files[0], **keywords, path=["xyXY", "tt"], progress=steps.append, context=context)
    theirs = program("smear", chain.files[0], **keywords)
    assert (ours.charge, ours.polyakov, steps) == (theirs["charge"], complex(*theirs["polyakov"]), [1, 2])
    assert ours.path_traces == [latforge.path_trace(ours.links, "xyXY"), ours.polyakov]
    assert latforge.observe(ours.links).energy_clover == ours.energy_clover


def test_flow_is_the_programs(chain, context, program):
    keywords = dict(step=0.05, steps=6, every=2, level=0.01)
    ours, theirs = latforge.flow(chain.files, **keywords, context=context), program("flow", *chain.files, **keywords)
    assert (ours.t0, ours.error.t0) == (theirs["t0"], theirs["t0_error"])
    assert list(ours.configurations[1].charge) == theirs["configurations"][1]["charge"]
    alone = latforge.flow(chain.links, **keywords)
    assert np.allclose(alone.energy_clover, ours.configurations[2].energy_clover) and np.isnan(alone.error.t0)
    with pytest.raises(latforge.ArgumentError, match="at least one file"):
        latforge.flow([], **keywords)
