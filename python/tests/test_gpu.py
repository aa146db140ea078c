"""Sharing a GPU's memory with CuPy and PyTorch."""

import gc
import runpy
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import latforge

SHAPE = (8, 2, 6, 4, 1, 3)
SIZE = int(np.prod(SHAPE))
# About a twentieth of a second, in which a call that did not wait would overtake the stream.
CYCLES = 10**8


def on_gpu(context, module):
    if context.backend != "cuda":
        pytest.skip(f"{module} needs a GPU")
    return pytest.importorskip(module)


@pytest.fixture
def cupy(context):
    return on_gpu(context, "cupy")


@pytest.fixture
def torch(context):
    return on_gpu(context, "torch")


def delay(cupy):
    source = 'extern "C" __global__ void delay(long long n) { for (long long t = clock64(); clock64() - t < n;); }'
    cupy.RawKernel(source, "delay")((1,), (1,), (np.int64(CYCLES),))


def test_cupy_shares_memory_both_ways_by_both_protocols(cupy, lattice, random):
    values = random(*SHAPE)
    array = cupy.asarray(values)
    by_interface = SimpleNamespace(__cuda_array_interface__=array.__cuda_array_interface__)
    for given in (array, by_interface):
        field = latforge.wrap(given, "spinor", lattice)
        latforge.blas("x *= a", x=field, a=2)
        values = 2 * values
        assert np.array_equal(array.get(), values)
        assert cupy.from_dlpack(field).data.ptr == cupy.asarray(field).data.ptr == array.data.ptr
    assert lattice.context._gpu == array.device.id
    with pytest.raises(latforge.ArgumentError, match="context is on the CPU"):
        latforge.wrap(array, "spinor", latforge.Context("host"))


def test_cupy_work_on_a_side_stream_is_ordered_with_calls(cupy, lattice):
    array = cupy.zeros(SHAPE, complex)
    field = latforge.wrap(array, "spinor", lattice)
    # The first round compiles, which would hide a race.
    for value in (1, 2):
        with cupy.cuda.Stream(non_blocking=True):
            delay(cupy)
            array.fill(value)
            latforge.blas("x *= a", x=field, a=2)
            assert (array.get() == 2 * value).all()


def test_a_field_is_not_reused_while_cupy_still_writes_it(cupy, lattice):
    with cupy.cuda.Stream(non_blocking=True) as stream:
        for _ in range(2):
            array = cupy.from_dlpack(latforge.Field(lattice, order="space-spin-color"))
            delay(cupy)
            array.fill(7)
            del array
            successor = latforge.Field(lattice, order="space-spin-color")
            stream.synchronize()
            assert not successor.to_numpy().any()


def test_a_field_keeps_cupys_array_alive(cupy, lattice):
    gc.collect()
    pool = cupy.get_default_memory_pool()
    before = pool.used_bytes()
    field = latforge.wrap(cupy.ones(SHAPE, complex), "spinor", lattice)
    assert pool.used_bytes() > before and latforge.norm2(field) == SIZE
    del field
    assert pool.used_bytes() == before


def test_the_cupy_example_prints_the_correlator(cupy, links, gauge_file, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["cupy_solve.py", str(gauge_file)])
    runpy.run_path(str(Path(__file__).parents[2] / "examples/cupy_solve.py"))
    printed = np.loadtxt(capsys.readouterr().out.splitlines())[:, 1]
    assert np.allclose(printed, latforge.solve(links, "hisq", mass=0.1).correlator, rtol=1e-6, atol=0)


def test_torch_shares_memory_both_ways_and_in_order(torch, lattice):
    tensor = torch.zeros(SHAPE, dtype=torch.complex128, device="cuda")
    field = latforge.wrap(tensor, "spinor", lattice)
    assert torch.from_dlpack(field).data_ptr() == torch.as_tensor(field, device="cuda").data_ptr() == tensor.data_ptr()
    for value in (1, 2):
        with torch.cuda.stream(torch.cuda.Stream()):
            torch.cuda._sleep(CYCLES)
            tensor.fill_(value)
            latforge.blas("x *= a", x=field, a=2)
            assert (tensor.cpu() == 2 * value).all()
    exported = torch.from_dlpack(field.copy())
    gc.collect()
    latforge.Field(lattice, order="space-spin-color")
    assert (exported.cpu() == 4).all()


def test_a_host_array_beside_a_gpu_is_a_field_on_the_host(context, lattice, random):
    if context.backend != "cuda":
        pytest.skip("a field on the host needs a GPU beside it")
    array, values = np.zeros(SHAPE, complex), random(*SHAPE)
    field = latforge.wrap(array, "spinor", lattice)
    field.assign(latforge.from_numpy(values, "spinor", lattice))
    assert field.storage["location"] == "host" and np.array_equal(array, values)
    assert np.shares_memory(np.from_dlpack(field), array)
