import gc
import weakref

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import ketwarp as kw
from ketwarp import linalg


def test_numpy_shares_a_state_on_the_cpu(layers, rng):
    state = kw.simulate(layers(12, 2), rng.normal(size=48), backend="cpu")
    expected = state.to_numpy()
    shared = np.from_dlpack(state)
    assert_array_equal(shared, expected)
    assert np.shares_memory(shared, np.asarray(state.view()))
    assert not np.shares_memory(shared, np.from_dlpack(state, copy=True))
    assert not np.shares_memory(shared, np.array(state))
    del state
    others = [kw.State(12, backend="cpu").assign(np.ones(4096) / 64) for _ in range(4)]
    assert not any(np.shares_memory(shared, np.asarray(other)) for other in others)
    assert_array_equal(shared, expected)


@pytest.mark.parametrize("export", [np.from_dlpack, np.asarray, lambda array: array.__dlpack__()])
def test_borrowed_elements_live_as_long_as_any_view(export):
    source = np.arange(12.0)
    watch = weakref.ref(source)
    array = linalg.Array(source.reshape(3, 4)[::-1, 1::2])
    assert (array.shape, array.dtype, array.device) == ((3, 2), np.float64, "cpu")
    source[9] = -1
    assert_array_equal(np.from_dlpack(array), [[-1, 11], [5, 7], [1, 3]])
    view = export(array)
    del source, array
    gc.collect()
    assert watch() is not None
    del view
    gc.collect()
    assert watch() is None


def test_read_only_elements_never_become_writable():
    source = np.frombuffer(bytes(16))
    assert not np.shares_memory(np.asarray(linalg.Array(source)), source)


def test_requests_that_cannot_be_met_are_refused():
    array = linalg.Array([1.0])
    assert array.to("cpu") is array
    with pytest.raises(BufferError, match="copy"):
        array.__dlpack__(dl_device=(2, 0), copy=False)
    with pytest.raises(BufferError, match="device"):
        array.__dlpack__(dl_device=(4, 0))


class Torch:
    def __init__(self, load):
        self.module = load("torch")
        self.address = lambda tensor: tensor.data_ptr()
        self.to_host = lambda tensor: tensor.cpu().numpy()
        self.to_gpu = lambda array: self.module.tensor(array, device="cuda")
        self.side_stream = lambda: self.module.cuda.stream(self.module.cuda.Stream())


class CuPy:
    def __init__(self, load):
        self.module = load("cupy")
        self.address = lambda array: array.data.ptr
        self.to_host = self.module.asnumpy
        self.to_gpu = self.module.asarray
        self.side_stream = lambda: self.module.cuda.Stream(non_blocking=True)


@pytest.fixture(params=[Torch, CuPy])
def other(request, gpu_library):
    return request.param(gpu_library)


def count_up(tensor, steps=300):
    """Queues work that outlasts this call by far, if the tensor is large."""
    for _ in range(steps):
        tensor += 1
    return steps


@pytest.mark.parametrize(("precision", "dtype"), [("double", np.complex128), ("single", np.complex64)])
def test_a_gpu_library_shares_a_resident_state(other, layers, rng, precision, dtype):
    circuit, point = layers(20, 2), rng.normal(size=80)
    state = kw.simulate(circuit, point, backend="gpu", precision=precision)
    tensor = other.module.from_dlpack(state)
    assert state.__dlpack_device__() == tuple(tensor.__dlpack_device__()) == (2, 0)
    assert other.to_host(tensor).dtype == dtype
    expected = kw.simulate(circuit, point, backend="cpu").to_numpy()
    assert_allclose(other.to_host(tensor), expected, atol=100 * np.finfo(dtype).eps * abs(expected).max())

    # No copy: both exports have one address, and what the library writes is in the state.
    assert other.address(other.module.from_dlpack(state.view())) == other.address(tensor)
    tensor[5] = 0.25
    assert state.amplitudes([5]) == [0.25]

    kept = state.to_numpy()
    del state
    newer = [kw.simulate(circuit, -point, backend="gpu", precision=precision) for _ in range(3)]
    assert other.address(tensor) not in [other.address(other.module.from_dlpack(state)) for state in newer]
    assert_array_equal(other.to_host(tensor), kept)


def test_a_state_waits_for_work_on_the_default_stream(other):
    state = kw.State(25, backend="gpu")
    tensor = other.module.from_dlpack(state)
    steps = count_up(tensor)
    assert state.amplitudes([2**25 - 1]) == [steps]


def test_memory_is_not_reused_under_queued_work(other):
    tensor = other.module.from_dlpack(kw.State(25, backend="gpu"))
    count_up(tensor)
    del tensor
    fresh = other.module.from_dlpack(kw.State(25, backend="gpu"))
    assert np.count_nonzero(other.to_host(fresh)) == 1


def test_linalg_waits_for_the_owners_current_stream(other):
    with other.side_stream():
        tensor = other.to_gpu(np.zeros(2**26))
        steps = count_up(tensor)
        assert linalg.norm(tensor) == pytest.approx(steps * 2**13, rel=1e-12)


def test_linalg_reads_strided_gpu_arrays_in_place(other, rng):
    a = rng.normal(size=(6, 8)) + 1j * rng.normal(size=(6, 8))
    tensor = other.to_gpu(a)
    assert other.address(other.module.from_dlpack(linalg.Array(tensor[1:]))) == other.address(tensor[1:])
    product = linalg.matmul(tensor[:, ::2].T, tensor)
    assert product.device == "gpu:0"
    assert_allclose(other.to_host(other.module.from_dlpack(product)), a[:, ::2].T @ a, atol=1e-12)
    assert_allclose(np.from_dlpack(product, device="cpu"), a[:, ::2].T @ a, atol=1e-12)
    with pytest.raises(ValueError, match="copy"):
        np.asarray(product, copy=False)
    with pytest.raises(ValueError, match="cpu"):
        linalg.add(tensor, a)
    with pytest.raises(TypeError, match="float32"):
        linalg.norm(other.to_gpu(np.arange(3)))
