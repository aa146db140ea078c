"""The profile, the log, kept source and the cache."""

import logging
import shutil
from pathlib import Path

import pytest

import latforge


def vector_on(context):
    return latforge.Field(latforge.Lattice((4, 6, 2, 8), context=context))


def test_a_profile_counts_what_runs_within_it(context):
    x = vector_on(context)
    with latforge.Profile(context) as profile:
        for _ in range(3):
            latforge.norm2(x)
    (entry,) = profile.collect()
    assert entry.calls == 3 and "norm2" in entry.expression and entry.bytes == 3 * x.to_numpy().nbytes
    assert entry.gbs == pytest.approx(1e-9 * entry.bytes / entry.seconds)
    with latforge.Profile(context) as second, pytest.raises(latforge.StateError, match="already"):
        latforge.Profile(context)
    latforge.norm2(x)
    assert profile.collect() == (entry,) and second.collect() == ()


def test_the_log_follows_the_logger_and_source_is_kept(backend, caplog, tmp_path):
    with caplog.at_level(logging.INFO, "latforge"):
        context = latforge.Context(backend, source_dir=tmp_path)
        latforge.norm2(vector_on(context))
    (source,) = tmp_path.glob("blas*.cu")
    assert source.stem in source.read_text() and source.stem in caplog.text and context.device_name in caplog.text
    assert {(record.name, record.levelno) for record in caplog.records} == {("latforge", logging.INFO)}
    with pytest.raises(latforge.ArgumentError, match=r"one of .*'debug'"):
        latforge.Context(backend, log_level="loud")


def test_an_exception_while_logging_comes_out_of_the_call(backend, caplog, monkeypatch):
    x = vector_on(latforge.Context(backend, log_level="debug"))
    caplog.set_level(logging.DEBUG, "latforge")
    with monkeypatch.context() as patch, pytest.raises(latforge.StateError, match="log handler"):
        patch.setattr(logging.getLogger("latforge"), "filters", [lambda _: x.zero()])
        x.zero()
    x.zero()
    assert ("latforge", logging.DEBUG, "lf_field_zero starts") in caplog.record_tuples


def test_the_cache_is_listed_and_cleared(context, tmp_path):
    latforge.norm2(vector_on(context))
    entry = next(each for each in latforge.list_cache(context, kind="code") if each.name.startswith("blas"))
    size = Path(shutil.copy2(Path(context.describe()["cache_dir"], entry.file), tmp_path)).stat().st_size
    (tmp_path / "notes").touch()
    own = latforge.Context(context.backend, cache_dir=tmp_path)
    assert latforge.clear_cache(own, kind="tuning") == [] and (entry.kind, entry.bytes) == ("code", size)
    assert latforge.list_cache(own) == latforge.clear_cache(own) == [entry]
    assert [file.name for file in tmp_path.iterdir()] == ["notes"]
    with pytest.raises(latforge.ArgumentError, match="one of 'code', 'tuning', 'all'"):
        latforge.clear_cache(own, kind="kernels")
