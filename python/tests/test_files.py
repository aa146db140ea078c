"""Writing back what was read loses nothing, and a job's guards are the library's."""

import contextlib
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import latforge


@pytest.fixture(scope="module")
def shared():
    folder = Path(os.environ.get("LATFORGE_SHARED", "../shared"))
    if not folder.exists():
        assert "CI" not in os.environ, f"CI needs the reference data, and {folder} is absent"
        pytest.skip(f"{folder} is absent")
    return folder


def test_links_go_back_as_they_came(context, shared, tmp_path):
    path = shutil.copyfile(shared / "gauge/weak_field.lime", tmp_path / "links")
    links = latforge.read_gauge(path, context=context)
    fixed = latforge.gaugefix(links, "landau", sweeps=1)
    for field in (links, links.copy(order="milc"), fixed.links, latforge.gauge_transform(links, fixed.transform)):
        latforge.write_gauge(field, tmp_path / "new")
        again = latforge.read_gauge(tmp_path / "new", context=context)
        assert (again.file.format, again.file.precision) == ("ildg", "double") and np.array_equal(again, field)
        assert b"<weak_field>" in (tmp_path / "new").read_bytes()
    latforge.write_gauge(latforge.from_numpy(links.to_numpy(), "links", context), path)
    assert np.array_equal(latforge.read_gauge(path, context=context), links)
    with pytest.warns(latforge.LatforgeWarning, match="rounded to single"):
        latforge.write_gauge(links, path, "milc")


def test_an_input_is_not_lost(links, gauge_file, tmp_path):
    b = latforge.sources(links)
    with pytest.raises(latforge.ArgumentError, match="a file of its own"):
        latforge.write_propagator(b, b, gauge_file)
    path = tmp_path / "two"
    latforge.write_gauge(links, path, "scidac")
    one = path.read_bytes()
    path.write_bytes(two := one + one[one.index(b"scidac-private-record-xml") - 16 :])
    with pytest.warns(latforge.LatforgeWarning, match="only the first"):
        first = latforge.read_gauge(path, context=links.context)
    with pytest.raises(latforge.ArgumentError, match="1 more fields"):
        latforge.write_gauge(first, path)
    assert path.read_bytes() == two


def test_links_with_a_phase_are_refused(links):
    values = links.to_numpy()
    values[..., 0, :, :] *= np.exp(0.25j * np.pi)
    links.assign(values)
    with pytest.raises(latforge.NumericError, match=r"not in SU\(3\).*no_reunitarise"):
        latforge.solve(links, "naive", mass=0.5)
    with pytest.raises(latforge.NumericError, match=r"not in SU\(3\).*no_reunitarise"):
        latforge.gaugefix(links, "landau")
    kept = latforge.gaugefix(links, "landau", sweeps=0, no_reunitarise=True)
    assert kept.plaquette == pytest.approx(latforge.plaquette(links), rel=1e-13)


def test_too_many_solutions_are_refused_before_any_is_sought(links, tmp_path):
    steps = []
    with pytest.raises(latforge.ArgumentError, match="16386 solutions"):
        latforge.solve(links, "naive", mass=range(5, 5467), save=tmp_path / "x", progress=lambda *s: steps.append(s))
    assert not steps and not list(tmp_path.iterdir())
    with pytest.raises(latforge.ArgumentError, match="file_order needs save"):
        latforge.solve(links, "wilson", kappa=0.1, file_order="spin-fastest")


def test_a_wilson_propagator_is_saved_in_either_order(links, tmp_path):
    found = latforge.solve(links, "wilson", kappa=0.05, tol=1e-4, save=tmp_path / "milc", file_order="spin-fastest")
    latforge.write_propagator(found.solutions, found.sources, tmp_path / "chroma", order="colour-fastest")
    for name, second in [("milc", b"1</spin><color>0<"), ("chroma", b"0</spin><color>1<")]:
        assert (tmp_path / name).read_bytes().split(b"<spin>")[2].startswith(second)
        solutions, sources = latforge.read_propagator(tmp_path / name, context=links.context)
        assert np.array_equal(solutions, found.solutions) and np.array_equal(sources, found.sources)


def test_released_files_have_their_values(context, shared):
    readers = {
        ".propagator": lambda *a, **k: latforge.read_propagator(*a, **k)[0],
        ".transform": latforge.read_transform,
    }
    for name, wanted in json.loads((shared / "released/values.json").read_text())["files"].items():
        path = shared / "released" / name
        with pytest.warns(match="no checksum") if path.suffix == ".openqcd" else contextlib.nullcontext():
            values = readers.get(path.suffix, latforge.read_gauge)(path, context=context).to_numpy()
        assert list(values.shape) == wanted["shape"]
        assert np.cos(np.arange(values.size)) @ values.ravel() == pytest.approx(complex(*wanted["weighted"]), rel=1e-11)
