"""Copies to and from NumPy, and shared memory. On the host backend NumPy stands where CuPy would."""

import copy
import gc
import pickle
import weakref
from types import SimpleNamespace

import numpy as np
import pytest

import latforge
from latforge import _exchange, _gpu

SITES = (8, 2, 6, 4)


@pytest.fixture
def host():
    with latforge.Context("host") as context:
        yield latforge.Lattice(SITES[::-1], context=context)


@pytest.mark.parametrize("kind, site", [("spinor", (4, 3)), ("links", (4, 3, 3)), ("matrices", (3, 3))])
def test_values_go_to_a_field_and_back(kind, site, context, random):
    values = random(*SITES, *site)
    field = latforge.from_numpy(values, kind, context)
    assert field.lattice.dims == (4, 6, 2, 8) and field.storage["order"] == "native"
    assert np.array_equal(field.to_numpy(), values)
    twin = copy.deepcopy(field)
    field.assign(values[::-1].real.astype(np.float32))
    assert np.array_equal(field, values[::-1].real.astype(np.float32)) and np.array_equal(twin, values)
    twin.assign(field)
    field.zero()
    assert twin.to_numpy().any() and not field.to_numpy().any()


def test_a_wrapped_array_is_the_fields_memory(host, random):
    array = random(*SITES, 3)
    before, field = array.copy(), latforge.wrap(array, "spinor", host)
    latforge.blas("x *= a", x=field, a=2)
    assert np.array_equal(array, 2 * before)
    array[...] = 1
    assert latforge.norm2(field) == array.size
    assert np.from_dlpack(field).ctypes.data == array.ctypes.data


def test_an_exported_field_is_the_arrays_memory(host, random):
    values = random(2, *SITES, 1, 3)
    field = latforge.from_numpy(values, "spinor", host).plain()
    array, second = np.from_dlpack(field), np.from_dlpack(field.member(1))
    assert np.array_equal(array, values) and np.shares_memory(array[1], second)
    field.member(1).zero()
    assert not second.any() and array[0].all()
    assert not np.shares_memory(np.from_dlpack(field, copy=True), array)

    split = latforge.from_numpy(values[0], "spinor", host, order="space-spin-color")
    odd = values[0][np.indices(SITES).sum(axis=0) % 2 == 1]
    assert np.array_equal(np.from_dlpack(split)[1], odd) and np.array_equal(np.from_dlpack(split.sites("odd")), odd)
    for unshaped in (
        latforge.Field(host),
        field.member(0).sites("odd"),
        field.copy(site_order="even-odd").sites("odd"),
    ):
        with pytest.raises(BufferError, match="plain"):
            np.from_dlpack(unshaped)


def test_an_array_in_another_codes_order_is_wrapped(host, random):
    values = random(*SITES, 4, 3, 3)
    by_direction = np.ascontiguousarray(np.moveaxis(values, 4, 0)).view(float)
    assert np.array_equal(latforge.wrap(by_direction, "links", host, order="qdp", site_order="lexicographic"), values)


def test_each_side_keeps_the_other_alive_and_no_longer(host, random):
    array = random(*SITES, 3)
    alive, view = weakref.ref(array), latforge.wrap(array, "spinor", host).sites("even")
    del array
    assert alive() is not None
    del view
    assert alive() is None

    field = latforge.Field(host, order="space-spin-color")
    array, capsule = np.from_dlpack(field), field.__dlpack__()
    del field, array
    assert host.context.describe()["live_bytes"] > 0
    del capsule
    assert host.context.describe()["live_bytes"] == 0


def test_shared_memory_outlasts_a_closed_context():
    with latforge.Context("host") as context:
        field = latforge.Field(latforge.Lattice((8, 8, 8, 8), context=context), order="space-spin-color")
        array = np.from_dlpack(field)
    with pytest.raises(latforge.StateError, match="closed"):
        field.zero()
    alive = weakref.ref(context)
    del context, field
    gc.collect()
    assert alive() is not None and not array.any()
    del array
    gc.collect()
    assert alive() is None


def test_an_old_producer_is_understood(host, random):
    array = random(*SITES, 3)
    old = SimpleNamespace(__dlpack__=lambda: array.__dlpack__(), __dlpack_device__=array.__dlpack_device__)
    assert np.array_equal(latforge.wrap(old, "spinor", host).to_numpy()[..., 0, :], array)


def test_on_a_gpu_calls_wait_for_all_streams_while_memory_is_shared(host, random, monkeypatch):
    """Host memory stands for that of GPU 5, and the driver is a record of its calls."""
    waits = []
    monkeypatch.setattr(_gpu, "synchronise", waits.append)
    monkeypatch.setattr(_gpu, "holding", lambda address: 5)
    monkeypatch.setattr(host.context, "_gpu", 5)
    values = random(*SITES, 1, 3)
    field = latforge.from_numpy(values, "spinor", host).plain()
    assert waits == [] and field.__dlpack_device__() == (2, 5)
    for version in (None, (1, 0)):
        capsule = field.__dlpack__(stream=7, max_version=version)
        tensor, versioned = _exchange.open_capsule(capsule)
        assert (tensor.device_type, tensor.device_id, versioned is None) == (2, 5, version is None)
    assert np.array_equal(np.from_dlpack(field, device="cpu"), values)
    by_interface = SimpleNamespace(__cuda_array_interface__=field.__cuda_array_interface__)
    for twin in (latforge.wrap(by_interface, "spinor", host), latforge.wrap(field, "spinor", host)):
        field.assign(values := 2 * values)
        waits.clear()
        assert np.array_equal(twin, values) and waits == [5]
    monkeypatch.setattr(_gpu, "holding", lambda address: 0)
    with pytest.raises(latforge.ArgumentError, match="on GPU 0, but the context is on GPU 5"):
        latforge.wrap(by_interface, "spinor", host)
    del twin, capsule
    waits.clear()
    del field
    assert waits == [5]


def test_an_unfit_array_is_refused(host, random):
    good, frozen = random(*SITES, 3), random(*SITES, 3)
    frozen.flags.writeable = False
    for cause, array, kind, storage in [
        ("contiguous", random(*SITES, 6)[..., ::2], "spinor", {}),
        ("read-only", frozen, "spinor", {}),
        ("holds float64", good.real.copy(), "spinor", {}),
        ("that of links", good, "links", {}),
        ("this rank has", good[:4], "spinor", {}),
        ("empty", good[:0], "spinor", {}),
        ("kind is 'gauge'", good, "gauge", {}),
        ("the array's is 'double'", good, "spinor", {"precision": "single"}),
        ("bytes", good, "spinor", {"order": "space-color-spin", "ns": 4}),
    ]:
        with pytest.raises(latforge.ArgumentError, match=cause):
            latforge.wrap(array, kind, host, **storage)
    with pytest.raises(TypeError, match="neither __dlpack__"):
        latforge.wrap([1j], "spinor", host)
    with pytest.raises(latforge.ArgumentError, match="has the shape"):
        latforge.Field(host).assign(good.T)
    with pytest.raises(TypeError, match="pickled"):
        pickle.dumps(latforge.Field(host))


def test_a_half_precision_staggered_spinor_of_quda_is_wrapped_as_native(host, random):
    values = random(*SITES, 3)
    reals = values.view(float).reshape(-1, 6)
    sites = np.zeros(len(reals), [("parts", np.int16, 6), ("norm", np.float32)])
    sites["norm"] = abs(reals).max(axis=1) / 32767
    sites["parts"] = np.rint(reals / sites["norm"][:, None])
    even_odd = np.argsort(np.indices(SITES).sum(axis=0).ravel() % 2, kind="stable")
    field = latforge.wrap(sites[even_odd].view(np.int16), "spinor", host, order="native")
    assert abs(field.to_numpy()[..., 0, :] - values).max() < abs(reals).max() / 32767
