import copy
import io
import subprocess
import sys

import numpy as np
import psutil
import pytest
import torch
from torch.autograd import gradcheck, gradgradcheck
from training_cases import AMPLITUDES, DATA, NOISE, OUTPUTS, WEIGHTS, X, circuit, expected

import ketwarp.torch


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cpu":
        yield "cpu"
    elif not torch.cuda.is_available():
        pytest.skip("PyTorch has no GPU")
    else:
        with torch.cuda.stream(torch.cuda.Stream()):
            yield "cuda"


def tensors(*arrays, device="cpu"):
    return tuple(torch.tensor(each, device=device, requires_grad=True) for each in arrays)


def check(model, arguments, values):
    np.testing.assert_allclose(model(*arguments).numpy(force=True), values, atol=1e-12)
    assert gradcheck(model, arguments, check_forward_ad=True)
    assert gradgradcheck(model, arguments, check_fwd_over_rev=True)


@pytest.mark.parametrize("outputs", OUTPUTS)
def test_values_and_two_orders_of_derivatives(outputs, device):
    model = ketwarp.torch.function(circuit(), inputs=[X], **outputs)
    assert (model.inputs, model.weights) == (("x[0]", "x[1]"), ("w[0]", "w[1]", "w[2]"))
    check(model, tensors(DATA, WEIGHTS, device=device), expected(outputs))


@pytest.mark.parametrize("outputs", OUTPUTS)
def test_amplitudes_as_data(outputs, device):
    model = ketwarp.torch.function(circuit(DATA[0]), amplitudes=True, **outputs)
    for rows in (AMPLITUDES, AMPLITUDES.real):
        values = np.concatenate([expected(outputs, DATA[:1], row) for row in rows])
        check(model, tensors(rows, WEIGHTS, device=device), values)


@pytest.mark.parametrize("outputs", OUTPUTS[:2])
def test_noise_and_shots(outputs):
    arguments = tensors(DATA, WEIGHTS)

    def slopes(**use):
        values = ketwarp.torch.function(circuit(), inputs="x", **outputs, **use)(*arguments)
        return torch.cat([values.ravel(), torch.autograd.grad(values[:, 0].sum(), arguments[1])[0]]).detach()

    exact = {"noise": NOISE, "noise_method": "density"}
    assert gradgradcheck(ketwarp.torch.function(circuit(), inputs=X, **outputs, **exact), arguments)
    assert (slopes(**exact) - slopes()).abs().max() > 0.1
    torch.testing.assert_close(slopes(noise=NOISE, shots=20000, seed=1), slopes(**exact), atol=0.04, rtol=0)
    torch.testing.assert_close(slopes(shots=20000, seed=1), slopes(), atol=0.04, rtol=0)
    assert slopes(shots=50, seed=1).tolist() == slopes(shots=50, seed=1).tolist() != slopes(shots=50).tolist()


def test_shapes_and_types_follow_the_arguments():
    model = ketwarp.torch.function(circuit(), inputs=X, **OUTPUTS[0])
    data, weights = (each.float() for each in tensors(DATA, WEIGHTS))
    assert model(data, weights).dtype == torch.float32
    assert model(data, weights.double()).dtype == model(DATA, WEIGHTS).dtype == torch.float64
    np.testing.assert_allclose(model(data, weights).detach(), expected(OUTPUTS[0]), atol=1e-6)
    for shape in [(), (0,), (4, 1, 5)]:
        assert model(torch.zeros(*shape, 2), weights).shape == (*shape, 2)
    assert torch.autograd.grad(model(data[:0], weights).sum(), weights)[0].tolist() == [0, 0, 0]
    without_inputs = ketwarp.torch.function(circuit(DATA[0]), **OUTPUTS[1])
    np.testing.assert_allclose(without_inputs(None, WEIGHTS), expected(OUTPUTS[1])[0], atol=1e-12)


def test_function_transforms():
    model = ketwarp.torch.function(circuit(), inputs=X, **OUTPUTS[1])
    data, weights = tensors(DATA, WEIGHTS)

    def loss(weights, data):
        return (model(data, weights) ** 2).sum()

    by_row = torch.func.vmap(torch.func.grad(loss), (None, 0))(weights, data)
    torch.testing.assert_close(by_row, torch.stack([torch.func.grad(loss)(weights, row) for row in data]))
    several = torch.stack([weights, 2 * weights])
    torch.testing.assert_close(torch.vmap(model, (None, 0))(data, several)[1], model(data, 2 * weights))
    torch.testing.assert_close(
        torch.func.hessian(loss)(weights, data),
        torch.autograd.functional.hessian(lambda w: loss(w, data), weights),
    )


def test_a_layer_is_copied_and_saved_with_its_weights():
    layer, data = ketwarp.torch.Layer(circuit(), inputs=X, **OUTPUTS[0]), torch.rand(4, 2)
    assert list(layer.state_dict()) == ["weights"]
    file = io.BytesIO()
    torch.save(layer, file)
    for other in (copy.deepcopy(layer), torch.load(io.BytesIO(file.getvalue()), weights_only=False)):
        assert other(data).tolist() == layer(data).tolist()


def test_bad_arguments_are_named():
    model = ketwarp.torch.function(circuit(), inputs=X, **OUTPUTS[0])
    data, weights = tensors(DATA, WEIGHTS)
    for arguments, kind, words in [
        ((data.T, weights), ValueError, "2 inputs"),
        ((data, weights[:2]), ValueError, r"shape \(3,\)"),
        ((data, None), ValueError, r"shape \(3,\)"),
        ((data * torch.nan, weights), ValueError, "inputs must be finite"),
        ((data * 1j, weights), TypeError, "real"),
        ((data.to("meta"), weights), RuntimeError, "one device"),
    ]:
        with pytest.raises(kind, match=words):
            model(*arguments)
    with pytest.raises(ValueError, match="amplitudes must be finite"):
        ketwarp.torch.function(circuit(DATA[0]), amplitudes=True, state=True)(torch.zeros(8), weights)
    with pytest.raises(ValueError, match="none of the circuit's parameters"):
        ketwarp.torch.function(circuit(), inputs=["y"], state=True)


def test_steps_leak_nothing():
    layer, data = ketwarp.torch.Layer(circuit(), inputs=X, **OUTPUTS[1]), torch.rand(4, 2)

    def memory_after(steps):
        for _ in range(steps):
            layer(data).sum().backward()
        heap = psutil.heap_info()
        return heap.heap_used + heap.mmap_used + 16 * sys.getallocatedblocks()

    # A leak grows in every stretch, whereas Python's free lists fill once.
    assert np.diff([memory_after(3000) for _ in range(4)]).min() < 3000 * 8


def test_the_package_alone_imports_no_framework():
    code = "import sys, ketwarp; print({'torch', 'jax', 'autograd'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
