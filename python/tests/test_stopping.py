"""Signals and exceptions end a job that would otherwise run for far longer than any test."""

import faulthandler
import os
import signal
import threading
import time

import numpy as np
import pytest

import latforge


def endless_fixing(links, **keywords):
    latforge.gaugefix(links, "landau", sweeps=10**12, boost=1.5, **keywords)


@pytest.fixture
def send(context):
    """Has another thread send this process a signal, once a job is within the library."""

    def wait_and_send(number):
        while not context._listener.calls:
            time.sleep(0.01)
        os.kill(os.getpid(), number)

    return lambda number: threading.Thread(target=wait_and_send, args=(number,), daemon=True).start()


@pytest.fixture
def handle():
    """Sets the handler of SIGUSR1."""
    before = signal.getsignal(signal.SIGUSR1)
    yield lambda handler: signal.signal(signal.SIGUSR1, handler)
    signal.signal(signal.SIGUSR1, before)


def test_ctrl_c_stops_gauge_fixing_that_has_no_callback(links, send):
    wanted = latforge.gaugefix(links, "landau", sweeps=3, boost=1.5).links
    with pytest.raises(KeyboardInterrupt):
        send(signal.SIGINT)
        endless_fixing(links)
    assert np.array_equal(latforge.gaugefix(links, "landau", sweeps=3, boost=1.5).links, wanted)


def test_ctrl_c_stops_a_solve_before_its_next_true_residual(links):
    quark, b, measured = latforge.Quark(links, "naive"), latforge.sources(links), []
    wanted = quark.solve(b, mass=0.5).x

    def progress(iterations, residual):
        measured.append(iterations)
        signal.raise_signal(signal.SIGINT)

    def operator(out, x, dagger):
        signal.raise_signal(signal.SIGINT)
        measured.append("beyond Ctrl-C")

    with pytest.raises(KeyboardInterrupt):
        quark.solve(b, mass=0.5, progress=progress)
    with pytest.raises(KeyboardInterrupt):
        latforge.solve_operator(operator, b)
    assert measured == [0] and np.array_equal(quark.solve(b, mass=0.5).x, wanted)


def test_any_handler_runs_during_a_job_and_stops_it_only_by_raising(links, send, handle):
    heard = []

    def handler(*_):
        heard.append(len(heard))
        if len(heard) == 2:
            raise TimeoutError
        send(signal.SIGUSR1)

    handle(handler)
    with pytest.raises(TimeoutError):
        send(signal.SIGUSR1)
        endless_fixing(links)
    assert heard == [0, 1] and signal.getsignal(signal.SIGUSR1) is handler


def test_an_exception_in_progress_stops_the_job(links):
    with pytest.raises(ZeroDivisionError):
        endless_fixing(links, progress=lambda *_: 1 / 0)


def test_ctrl_c_ends_a_compiler_in_any_call(tmp_path, monkeypatch):
    compiler, scraps = tmp_path / "cc", tmp_path / "tmp"
    compiler.write_text(
        f'#!/bin/sh\n[ -f "$0.once" ] && exec cc "$@"\n: >"$0.once"\nkill -INT {os.getpid()}\nsleep 600\n'
    )
    compiler.chmod(0o700)
    scraps.mkdir()
    monkeypatch.setenv("LATFORGE_CC", str(compiler))
    monkeypatch.setenv("TMPDIR", str(scraps))
    with latforge.Context("host", cache_dir=tmp_path / "cache") as context:
        field = latforge.Field(latforge.Lattice((2, 2, 2, 2), context=context), nc=1)
        for _ in range(3):
            compiler.with_suffix(".once").unlink(missing_ok=True)
            with pytest.raises(KeyboardInterrupt):
                latforge.norm2(field)
            assert context.describe()["kernels_compiled"] == 0 and not list(scraps.iterdir())
        assert latforge.norm2(field) == 0


def test_a_job_keeps_a_handler_that_was_set_from_c(links, handle, tmp_path):
    handle(lambda *_: None)
    with open(tmp_path / "trace", "w") as trace:
        faulthandler.register(signal.SIGUSR1, trace)
        try:
            latforge.gaugefix(links, "landau", sweeps=1, boost=1.5)
            signal.raise_signal(signal.SIGUSR1)
        finally:
            faulthandler.unregister(signal.SIGUSR1)
    assert "test_a_job_keeps" in (tmp_path / "trace").read_text()
