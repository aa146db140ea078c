"""Errors, warnings, Ctrl-C, threads and the collector."""

import gc
import itertools
import os
import signal
import threading
import weakref

import numpy as np
import pytest

import latforge
from latforge import ArgumentError


@pytest.mark.parametrize(
    "cause, keywords",
    [
        ("one of 'hisq'", dict(action="hsiq")),
        ("mass is needed by the action hisq", dict(mass=None)),
        ("kappa does not apply to the action hisq", dict(kappa=0.1)),
        ("mass does not apply to the action clover", dict(action="clover")),
        ("mu is needed", dict(action="twisted-mass", mass=None, kappa=0.1)),
        ("u0 does not apply", dict(u0=0.9)),
        ("mass is -1", dict(mass=[0.1, -1])),
        ("mass is '0.1'", dict(mass="0.1")),
        ("at least one", dict(mass=[])),
        ("expected a real number", dict(mass=np.array(0.1))),
        ("tol is 0", dict(tol=0)),
        ("64 bits", dict(max_iterations=2**64 + 5)),
        ("source is 'wall'", dict(source="wall")),
        ("source .*z is 2, outside", dict(source="point:0,0,2,0")),
        ("4 numbers", dict(probe=(1, 2, 3))),
        ("needs save", dict(file_precision="single")),
        ("without a NUL", dict(save="a\0b")),
        ("read already", dict(grid=(1, 1, 1, 1))),
    ],
)
def test_a_bad_keyword_of_solve_is_named(cause, keywords, links):
    with pytest.raises(ArgumentError, match=cause):
        latforge.solve(links, **{"action": "hisq", "mass": 0.1, **keywords})


def test_other_failures_are_exceptions_of_their_kind(links, gauge_file, tmp_path):
    context, other = links.context, latforge.Context("host")
    for error, cause, call in [
        (OSError, "absent: cannot open", lambda: latforge.read_gauge(tmp_path / "absent", context=context)),
        (
            latforge.InputError,
            "4x4x4x4",
            lambda: latforge.solve(gauge_file, "hisq", mass=1, dims=[4] * 4, context=context),
        ),
        (latforge.OutputError, "no/folder", lambda: latforge.write_gauge(links, tmp_path / "no/folder")),
        (ArgumentError, "file of its own", lambda: latforge.solve(links, "hisq", mass=1, save=gauge_file)),
        (TypeError, "unexpected keyword 'masses'", lambda: latforge.solve(links, "hisq", masses=[1])),
        (TypeError, "not a Field", lambda: latforge.plaquette(links.lattice)),
        (TypeError, "unexpected keyword 'colours'", lambda: latforge.Field(links.lattice, colours=3)),
        (MemoryError, "out of memory", lambda: latforge.Field(links.lattice, nc=65536, ns=4, count=2**31 - 1)),
        (ValueError, "odd", lambda: latforge.Lattice((3, 4, 4, 4), context=context)),
        (ArgumentError, "another context", lambda: links.assign(latforge.read_gauge(gauge_file, context=other))),
        (
            latforge.NumericError,
            "no_reunitarise",
            lambda: latforge.gaugefix(latforge.Field(links.lattice, "links"), "landau"),
        ),
        (
            ArgumentError,
            "thermalise is 3",
            lambda: latforge.generate([2] * 4, 6, sweeps=2, thermalise=3, context=context),
        ),
        (ArgumentError, "no propagator 1", lambda: latforge.correlator(latforge.sources(links), 1)),
        (latforge.UnavailableError, "no GPU", lambda: latforge.Context("cuda", device=1000)),
    ]:
        with pytest.raises(error, match=cause):
            call()


def test_falling_short_raises_with_what_was_reached(links, tmp_path):
    with pytest.raises(latforge.ConvergenceError, match="iteration limit") as caught:
        latforge.solve(links, "naive", mass=0.1, max_iterations=2, save=tmp_path / "saved")
    reached = caught.value.result
    assert reached.residual > 1e-3 and not reached.results[0].converged and not list(tmp_path.iterdir())
    with pytest.raises(latforge.ConvergenceError) as caught:
        latforge.gaugefix(links, "coulomb", max_sweeps=2)
    assert caught.value.result.sweeps == 2


def test_warnings_point_at_the_caller(links, gauge_file):
    with pytest.warns(latforge.LatforgeWarning, match="cache") as caught:
        latforge.Context("host", cache_dir=gauge_file / "within-a-file")
    assert caught[0].filename == __file__
    links.assign(2 * links.to_numpy())
    with pytest.raises(latforge.NumericError, match="not in SU"):
        latforge.gaugefix(links, "coulomb")


def test_ctrl_c_stops_a_chain_and_leaves_the_context_usable(links):
    handler, before = signal.getsignal(signal.SIGINT), links.context.describe()["live_bytes"]
    running = threading.Event()
    threading.Thread(target=lambda: running.wait(600) and os.kill(os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        latforge.generate(links.lattice.dims, 6, sweeps=10**9, progress=lambda *_: running.set(), context=links.context)
    gc.collect()
    assert signal.getsignal(signal.SIGINT) is handler and links.context.describe()["live_bytes"] <= before
    assert latforge.plaquette(links) > 0


def test_a_callback_may_raise_or_drop_fields_but_not_call_the_library(links):
    spare = [latforge.Field(links.lattice) for _ in range(3)]
    alive = weakref.ref(spare[0])
    assert latforge.gaugefix(links, "coulomb", progress=lambda *_: spare.clear()).theta < 1e-14 and alive() is None
    with pytest.raises(ZeroDivisionError):
        latforge.solve(links, "naive", mass=1, progress=lambda *_: 1 / 0)
    for misuse in (lambda *_: latforge.plaquette(links), lambda *_: links.context.close()):
        with pytest.raises(latforge.StateError):
            latforge.gaugefix(links, "coulomb", progress=misuse)


def test_objects_may_go_in_any_order():
    for order in itertools.permutations(range(4)):
        for closing in (0, 2, 4):
            context = latforge.Context("host")
            field = latforge.Field(latforge.Lattice((2, 2, 2, 2), context=context), order="space-spin-color")
            held, alive = [context, field, field.sites("odd"), np.from_dlpack(field)], weakref.ref(context)
            del context, field
            for step, index in enumerate(order):
                if step == closing and alive():
                    alive().close()
                assert held[3] is None or not held[3].any()
                held[index] = None
            assert alive() is None


def test_a_finaliser_that_comes_late_gets_an_error(lattice):
    heard = []

    class Late:
        def __del__(self):
            with pytest.raises(latforge.StateError) as caught:
                self.field.zero()
            heard.append(caught.type)

    late = Late()
    late.field, late.cycle = latforge.Field(lattice), late
    del late
    gc.collect()
    assert heard == [latforge.StateError]


def test_threads_may_share_a_context(lattice):
    norms = {}

    def work(value):
        values = np.full((8, 2, 6, 4, 3), value)
        norms[value] = {latforge.norm2(latforge.from_numpy(values, "spinor", lattice)) for _ in range(20)}

    threads = [threading.Thread(target=work, args=(value,)) for value in (1, 2, 3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert norms == {value: {1152.0 * value**2} for value in (1, 2, 3)}


INTERRUPTED = """
import random, signal, sys, numpy, latforge
sys.unraisablehook = lambda info: isinstance(info.exc_value, KeyboardInterrupt) or sys.__unraisablehook__(info)
signal.signal(signal.SIGALRM, signal.default_int_handler)
lattice, interrupts = latforge.Lattice((2, 2, 2, 2), backend="host"), 0
def job():
    array = numpy.from_dlpack(latforge.wrap(numpy.ones((2, 2, 2, 2, 3), complex), "spinor", lattice).copy())
    return array, latforge.norm2(latforge.wrap(array, "spinor", lattice))
job()
for _ in range(200):
    try:
        signal.setitimer(signal.ITIMER_REAL, random.uniform(1e-5, 2e-3))
        for _ in range(5):
            job()
        signal.setitimer(signal.ITIMER_REAL, 0)
    except KeyboardInterrupt:
        interrupts += 1
array, norm = job()
capsule = latforge.wrap(array, "spinor", lattice).__dlpack__()
print(interrupts > 0, norm)
"""


def test_interrupts_at_any_moment_and_an_exit_with_all_alive_are_clean(python):
    assert python("-c", INTERRUPTED) == "True 48.0\n"
