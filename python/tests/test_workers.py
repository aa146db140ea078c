"""Workers of multiprocessing, and the exceptions that they send back."""

import pickle
import shutil

import numpy as np
import pytest

import latforge

POOL = """
import multiprocessing, sys, threading, numpy, latforge

def total(context):
    return latforge.norm2(latforge.from_numpy(numpy.ones((4, 4, 4, 4, 3), complex), "spinor", context))

def work(case):
    try:
        return total(parent if case == "inherited" else latforge.Context(case.split()[0], alone="alone" in case))
    except latforge.Error as error:
        return "spawn" if "spawn" in str(error) else error

def hold():
    with parent._turn.lock:
        is_held.set()
        threading.Event().wait()

parent, is_held = latforge.Context(sys.argv[1]), threading.Event()
total(parent)
if sys.argv[2] == "busy":
    threading.Thread(target=hold, daemon=True).start()
    is_held.wait()
with multiprocessing.get_context("fork").Pool(1) as pool:
    results = pool.map_async(work, sys.argv[3:]).get(120)
if parent.rank == 0:
    print(*results)
"""


def test_a_forked_worker_runs_on_the_cpu(python):
    assert python("-c", POOL, "host", "idle", "host", "inherited", OMP_NUM_THREADS="2") == "768.0 768.0\n"


def test_a_context_that_was_in_use_at_the_fork_names_spawn(python):
    assert python("-c", POOL, "host", "busy", "host", "inherited", OMP_NUM_THREADS="2") == "768.0 spawn\n"


def test_a_forked_worker_that_wants_the_gpu_is_told_to_spawn(python, context):
    if context.backend != "cuda":
        pytest.skip("there is no GPU")
    assert python("-c", POOL, "cuda", "idle", "host", "cuda", "auto", "inherited") == "768.0 spawn spawn spawn\n"


def test_a_worker_of_a_rank_must_be_alone(python):
    if not latforge._mpi.HAS_MPI or not shutil.which("mpirun"):
        pytest.skip("there is no MPI")
    script = POOL.replace("total(parent)\n", "")
    settings = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    settings |= {"OMPI_MCA_rmaps_base_oversubscribe": "1", "OMPI_MCA_mpi_yield_when_idle": "1"}
    printed = python("-c", script, "host", "idle", "host", "host alone", launcher=("mpirun", "-np", "2"), **settings)
    assert printed == "spawn 768.0\n"


def test_every_exception_pickles():
    for kind in [*latforge.errors.BY_STATUS.values(), latforge.Error, latforge.LatforgeWarning]:
        copy = pickle.loads(pickle.dumps(kind("the cause")))
        assert type(copy) is kind and str(copy) == "the cause"


def test_a_pickled_shortfall_keeps_all_but_its_fields(links):
    def sent(call):
        with pytest.raises(latforge.ConvergenceError) as caught:
            call()
        copy = pickle.loads(pickle.dumps(caught.value))
        assert str(copy) == str(caught.value)
        return caught.value.result, copy.result

    own, copy = sent(lambda: latforge.solve(links, "naive", mass=0.1, max_iterations=2))
    assert np.array_equal(copy.correlator, own.correlator) and copy.solutions is None and own.solutions is not None
    own, copy = sent(lambda: latforge.Quark(links, "naive").solve(latforge.sources(links), mass=0.1, max_iterations=2))
    assert copy.reports == own.reports and copy.x is None
    own, copy = sent(lambda: latforge.gaugefix(links, "coulomb", max_sweeps=2))
    assert copy.theta == own.theta and copy.links is None
