import gc
import weakref

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.test_util import check_grads
from training_cases import AMPLITUDES, DATA, NOISE, OUTPUTS, WEIGHTS, X, circuit, expected

import ketwarp.jax

jax.config.update("jax_enable_x64", True)


@pytest.mark.parametrize("transform", [lambda function: function, jax.jit], ids=["eager", "jit"])
@pytest.mark.parametrize("outputs", OUTPUTS)
def test_values_and_two_orders_of_derivatives(outputs, transform):
    model = transform(ketwarp.jax.function(circuit(), inputs=X, **outputs))
    np.testing.assert_allclose(model(DATA, WEIGHTS), expected(outputs), atol=1e-12)
    check_grads(model, (DATA, WEIGHTS), order=2, eps=1e-5)


def test_amplitudes_as_data():
    model = ketwarp.jax.function(circuit(DATA[0]), amplitudes=True, state=True)
    values = np.concatenate([expected(OUTPUTS[2], DATA[:1], row) for row in AMPLITUDES])
    np.testing.assert_allclose(model(AMPLITUDES, WEIGHTS), values, atol=1e-12)
    check_grads(model, (AMPLITUDES, WEIGHTS), order=2, eps=1e-5)


def test_noise():
    model = ketwarp.jax.function(circuit(), inputs=X, **OUTPUTS[0], noise=NOISE, noise_method="density")
    assert np.abs(model(DATA, WEIGHTS) - expected(OUTPUTS[0])).max() > 0.05
    check_grads(model, (DATA, WEIGHTS), order=1)


def test_nested_maps_over_rows_and_weights():
    model = ketwarp.jax.function(circuit(), inputs=X, **OUTPUTS[1])
    slope = jax.grad(lambda row, weights: (model(row, weights) ** 2).sum(), 1)
    several = np.stack([WEIGHTS, 2 * WEIGHTS], axis=1)
    found = jax.jit(jax.vmap(jax.vmap(slope, (0, None)), (None, 1)))(DATA, several)
    np.testing.assert_allclose(
        found, [[slope(row, weights) for row in DATA] for weights in several.T], atol=1e-12
    )


def test_every_way_to_a_hessian_agrees():
    model = ketwarp.jax.function(circuit(DATA[0]), **OUTPUTS[0])
    modes = (jax.jacfwd, jax.jacrev)
    first, *others = (outer(inner(lambda w: model(None, w)))(WEIGHTS) for outer in modes for inner in modes)
    assert np.abs(first).max() > 0.1
    np.testing.assert_allclose(others, [first] * 3, atol=1e-12)


def test_single_precision_stays_single():
    model = ketwarp.jax.function(circuit(), inputs=X, **OUTPUTS[0])
    data, weights = jnp.float32(DATA), jnp.float32(WEIGHTS)
    assert (
        model(data, weights).dtype == jax.grad(lambda w: model(data, w).sum())(weights).dtype == jnp.float32
    )
    assert model(data, WEIGHTS).dtype == jnp.float64


def test_bad_arguments_are_named():
    model = ketwarp.jax.function(circuit(), inputs=X, **OUTPUTS[0])
    with pytest.raises(ValueError, match="2 inputs"):
        jax.jit(model)(DATA.T, WEIGHTS)
    with pytest.raises(ValueError, match="weights must be finite"):
        model(DATA, WEIGHTS * np.nan)
    with pytest.raises(jax.errors.JaxRuntimeError, match="weights must be finite"):
        jax.jit(model)(DATA, WEIGHTS * np.nan).block_until_ready()


def test_a_compiled_step_needs_no_python():
    model = ketwarp.jax.function(circuit(), inputs=X, observables=["Z0"])
    text = jax.jit(jax.grad(lambda weights: model(DATA, weights).sum())).lower(WEIGHTS).as_text()
    assert "@ketwarp" in text
    assert "callback" not in text


def test_a_program_keeps_its_model_while_it_lives_or_runs():
    def slow_step():
        model = ketwarp.jax.function(circuit(), inputs=X, observables=["Z0"])

        def step(weights, square):
            delay = jnp.linalg.matrix_power(square, 64)[0, 0]
            return model(DATA, weights * delay)

        return jax.jit(step).lower(WEIGHTS, square).compile(), weakref.ref(model._model), model(DATA, WEIGHTS)

    square = jnp.eye(700)
    step, model, right = slow_step()
    jax.clear_caches()
    gc.collect()
    running = [step(WEIGHTS, square) for _ in range(3)]
    del step
    jax.clear_caches()
    gc.collect()
    assert model() is None
    np.testing.assert_allclose(running, [right] * 3, atol=1e-12)
