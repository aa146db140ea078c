"""Communicators of mpi4py."""

import importlib.util
import json
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import latforge
from latforge import _mpi

needs_mpi = pytest.mark.skipif(not _mpi.HAS_MPI, reason="built with MPI=0")

# As for the tests in C: however few the cores, and whoever the user.
OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
}

JOB = """
import json, sys, latforge
from mpi4py import MPI
path, backend = sys.argv[1:]
world = MPI.COMM_WORLD
backwards = world.Split(0, -world.rank)
with latforge.Context(backend, comm=backwards, grid=(1, 1, 1, 2)) as context:
    links = latforge.read_gauge(path, context=context)
    found = latforge.solve(links, "naive", mass=0.5, tol=1e-5, probe=(1, 0, 0, 7))
    again = latforge.from_numpy(links.to_numpy(), "links", links.lattice)
    own = [context.rank, links.lattice.origin[3], latforge.plaquette(again), found.correlator.tolist()]
    own.append(found.probes.real.tolist())
    # One rank stops a solve between its iterations, an operator's solve, endless gauge fixing, and a last sweep.
    def fail(*_):
        if world.rank:
            raise KeyboardInterrupt
    for job in (
        lambda: latforge.solve(links, "naive", mass=0.5, progress=fail),
        lambda: latforge.solve_operator(lambda out, x, _: fail() or out.assign(x), latforge.sources(links)),
        lambda: latforge.gaugefix(links, "landau", sweeps=10**12, boost=1.5, progress=fail),
        lambda: latforge.generate(links.lattice.dims, 6, sweeps=1, progress=fail, context=context),
    ):
        try:
            job()
        except (KeyboardInterrupt, latforge.StoppedError) as error:
            own.append(type(error).__name__)
    own.append(latforge.plaquette(links))
    # Only one rank shares memory when the context closes.
    capsule = latforge.sources(links).plain()
    capsule = world.rank and capsule.__dlpack__()
own.append(latforge.Context(backend, comm=MPI.COMM_SELF).ranks)
try:
    latforge.Context(backend, comm=MPI.COMM_NULL)
except latforge.ArgumentError as error:
    own.append("MPI_COMM_NULL" in str(error))
still_open_at_exit = latforge.Context(backend)
everyones = world.gather(own + [still_open_at_exit.ranks])
if world.rank == 0:
    print(json.dumps(everyones))
"""


@needs_mpi
def test_two_ranks_of_a_communicator_give_the_bits_of_one(links, gauge_file, python):
    if not importlib.util.find_spec("mpi4py"):
        pytest.skip("no mpi4py")
    printed = python("-c", JOB, gauge_file, links.context.backend, launcher=["mpirun", "-np", "2"], **OPEN_MPI)
    alone = latforge.solve(links, "naive", mass=0.5, tol=1e-5, probe=(1, 0, 0, 7))
    common = [latforge.plaquette(links), alone.correlator.tolist(), alone.probes.real.tolist()]
    stops = [4 * [name] + [common[0], 1, True, 2] for name in ("StoppedError", "KeyboardInterrupt")]
    assert json.loads(printed) == [[1, 4, *common, *stops[0]], [0, 0, *common, *stops[1]]]


FAILING_JOB = """
import contextlib, sys, latforge
backend, where = sys.argv[1:]
try:
    with contextlib.ExitStack() as stack:
        enter = stack.enter_context if where == "within with" else lambda context: context
        first = enter(latforge.Context(backend))
        if where != "before a second context":
            enter(latforge.Context(backend))
        if first.rank == 1:
            raise KeyError
        if where == "before a second context":
            latforge.Context(backend)
        latforge.Lattice((2, 2, 2, 4), context=first)
except KeyError:
    pass
except latforge.RanksError as error:
    print(error)
"""


@needs_mpi
@pytest.mark.parametrize("where", ["with two contexts", "within with", "before a second context"])
def test_an_exception_on_one_rank_ends_the_others_calls(backend, python, where):
    launcher = ["timeout", "120", "mpirun", "-np", "2"]
    assert "rank 1 has left the job" in python("-c", FAILING_JOB, backend, where, launcher=launcher, **OPEN_MPI)


@needs_mpi
def test_another_mpi_is_refused_before_any_call_to_it(monkeypatch):
    """A compiled module that is not linked with the library's MPI stands for mpi4py's."""
    compiled = np.linalg._umath_linalg.__file__
    foreign = SimpleNamespace(__file__=compiled, Comm=SimpleNamespace, get_vendor=lambda: ("MPICH", (4, 1, 0)))
    monkeypatch.setitem(sys.modules, "mpi4py.MPI", foreign)
    for comm in (foreign.Comm(), None):
        with pytest.raises(latforge.RanksError, match=r"another MPI library \(MPICH 4.1.0\)"):
            latforge.Context("host", comm=comm)
    assert latforge.Context("host", alone=True).ranks == 1


def test_only_a_communicator_is_taken():
    with pytest.raises(latforge.ArgumentError, match="communicator of mpi4py"):
        latforge.Context("host", comm=0x44000000)
