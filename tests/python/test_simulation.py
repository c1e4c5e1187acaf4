import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import ketwarp as kw


@pytest.fixture
def tilted():
    """cos(a/2) cos(b/2) |00> + ..., for which <Z0> = cos a and <X1> = sin b."""
    circuit = kw.Circuit(2)
    return circuit.gate("ry", [0], [circuit.parameter("a")]).gate("ry", [1], [circuit.parameter("b")])


def test_a_states_results_follow_from_its_amplitudes(backend, layers, rng):
    circuit, point = layers(3, 2), rng.normal(size=12)
    state = kw.simulate(circuit, point, backend=backend)
    psi = kw.simulate(circuit, point, backend="reference").to_numpy()
    weights = abs(psi) ** 2
    assert (state.qubits, state.backend, state.warnings) == (3, backend, [])
    assert_allclose(state.to_numpy(), psi, atol=1e-14)
    assert_allclose(np.asarray(state), psi, atol=1e-14)
    assert_allclose(state.amplitudes([5, 0]), psi[[5, 0]], atol=1e-14)
    assert_allclose(state.probabilities(), weights, atol=1e-14)
    assert_allclose(state.probabilities([2, 0]), weights.reshape(2, 2, 2).sum(1).T.ravel(), atol=1e-14)
    assert list(state.likeliest(3)) == list(np.argsort(-weights)[:3])
    assert state.expectation("Z2") == pytest.approx(weights[:4].sum() - weights[4:].sum(), abs=1e-14)
    many = ["Z0", "Z1", "Z2", "Z0 Z2", "X1 + 0.5 Z1"]
    assert_allclose(state.expectations(many), [state.expectation(each) for each in many], atol=1e-14)
    rows = psi.reshape(4, 2)
    assert_allclose(state.reduced_density_matrix([0]), rows.T @ rows.conj(), atol=1e-14)
    assert state.overlap(kw.State(3, backend=backend)) == pytest.approx(psi[0].conj(), abs=1e-14)
    assert state.overlap(state) == pytest.approx(1, abs=1e-14)
    samples = state.sample(40_000, seed=1)
    assert_allclose(np.bincount(samples.astype(int), minlength=8) / 40_000, weights, atol=0.01)
    assert_array_equal(samples, state.sample(40_000, seed=1))
    assert (state.sample(1000) != state.sample(1000)).any()
    assert state.sample(0).shape == state.amplitudes([]).shape == (0,)


def test_a_plan_is_reused(backend, tilted):
    plan = kw.Plan(tilted, backend=backend, precision="single")
    tilted.gate("x", [0])
    state = plan.new_state()
    assert state.view().dtype == np.complex64
    for angle in (0.3, 0.9):
        state.reset().apply(plan, {"b": 0, "a": angle})
        assert state.expectation("Z0") == pytest.approx(np.cos(angle), abs=1e-6)
    assert state.apply(plan, [0.1, 0]).expectation("Z0") == pytest.approx(np.cos(1), abs=1e-6)


@pytest.mark.parametrize("differentiation", ["auto", "parameter_shift"])
@pytest.mark.parametrize(
    "point",
    [[1, 2], np.float32([1, 2]), np.array([2.0, 0, 1])[::-2], np.array([1, 2], ">f8"), {"b": 2, "a": 1}],
)
def test_an_objective_takes_any_form_of_point(backend, tilted, point, differentiation):
    objective = kw.Objective(tilted, "Z0 + 3 X1", backend=backend, differentiation=differentiation)
    value, gradient = objective.value_and_gradient(point)
    assert (objective.backend, objective.parameters) == (backend, ("a", "b"))
    assert [value, objective(point)] == pytest.approx([np.cos(1) + 3 * np.sin(2)] * 2, abs=1e-14)
    assert objective.estimate(point) == (objective(point), 0)
    assert not np.shares_memory(gradient, objective.gradient([0, 0]))
    assert_allclose(gradient, [-np.sin(1), 3 * np.cos(2)], atol=1e-14)
    assert_allclose(objective.geometric_tensor(point), np.eye(2) / 4, atol=1e-14)


@pytest.mark.parametrize("way", ["values", "pair", "apart"])
def test_scipy_minimises_an_objective(tilted, way):
    optimize = pytest.importorskip("scipy.optimize")
    objective = kw.Objective(tilted, "Z0 + 3 X1")
    function, jac = {
        "values": (objective, None),
        "pair": (objective.value_and_gradient, True),
        "apart": (objective, objective.gradient),
    }[way]
    assert optimize.minimize(function, [1, 0], jac=jac).fun == pytest.approx(-4, abs=1e-8)


def test_a_batch_has_a_row_for_each_point(backend, tilted, rng):
    batch = kw.Batch(tilted, ["Z0", kw.PauliSum("X1"), "Z0 X1"], 4, backend=backend)
    points, weights = rng.normal(size=(2, 7)).T, rng.normal(size=(3, 7)).T
    (cos_a, cos_b), (sin_a, sin_b), zero = np.cos(points.T), np.sin(points.T), np.zeros(7)
    values = np.transpose([cos_a, sin_b, cos_a * sin_b])
    jacobians = np.transpose([[-sin_a, zero], [zero, cos_b], [-sin_a * sin_b, cos_a * cos_b]], (2, 0, 1))
    products = np.einsum("ro,rop->rp", weights, jacobians)
    assert_allclose(batch.values(points), values, atol=1e-14)
    for found, expected in (
        (batch.estimates(points), 0 * values),
        (batch.jacobians(points), jacobians),
        (batch.vector_jacobian_products(points, weights), products),
    ):
        assert_allclose(found[0], values, atol=1e-14)
        assert_allclose(found[1], expected, atol=1e-14)
    assert batch.values(np.empty((0, 2))).shape == (0, 3)
    with pytest.raises(ValueError, match="weights"):
        batch.vector_jacobian_products(points, weights.T)
    with pytest.raises(ValueError, match="a point has 7"):
        batch.values(points.T)


def test_a_batch_needs_no_parameters():
    batch = kw.Batch(kw.Circuit(1).gate("x", [0]), ["Z0"], 2)
    values, jacobians = batch.jacobians(np.empty((2, 0)))
    assert_array_equal(values, [[-1], [-1]])
    assert jacobians.shape == (2, 1, 0)


def test_sampled_values_follow_their_seed(backend, tilted):
    objective = kw.Objective(tilted, "Z0", shots=10_000, seed=5, backend=backend)
    value, error = objective.estimate([1, 0])
    assert error == pytest.approx(np.sin(1) / 100, rel=0.05)
    assert abs(value - np.cos(1)) < 5 * error
    assert objective([1, 0]) != value
    objective.reseed(5)
    assert objective([1, 0]) == value


def test_shots_of_a_dynamic_circuit(backend):
    circuit = kw.Circuit(2)
    coin, bits = circuit.add_register("coin", 1)[0], circuit.add_register("bits", 2)
    circuit.gate("h", [0]).measure(0, coin).append_if([coin], 1, kw.Circuit(1).gate("x", [0]), [1])
    circuit.reset(0).measure(0, bits[0]).measure(1, bits[1])
    results = kw.run_shots(circuit, shots=1000, observables=["Z0", "Z1"], backend=backend)
    assert not kw.has_final_state(circuit)
    assert (results.counts.keys(), results.backend) == ({"00 0", "10 1"}, backend)
    assert_allclose(results.expectations, [1, results.counts["00 0"] / 500 - 1], atol=1e-12)
    assert_allclose(results.standard_errors, [0, 1000**-0.5], atol=0.002)
    assert kw.run_shots(circuit, shots=1000, seed=results.seed, backend=backend).counts == results.counts


def test_shots_from_an_initial_state(backend):
    assert kw.run_shots(kw.Circuit(2), shots=9, initial_state=[0, 0, 1, 0], backend=backend).counts == {
        "10": 9
    }
    with pytest.raises(ValueError, match="state"):
        kw.run_shots(kw.Circuit(2), initial_state=[0, 1], backend=backend)


@pytest.mark.parametrize(
    ("channel", "z"),
    [
        (kw.Channel.depolarizing(0.2), -0.8),
        (kw.Channel.pauli(0.1, 0.2, 0.4), -0.4),
        (kw.Channel.amplitude_damping(0.3), -0.4),
        (kw.Channel.phase_damping(0.3), -1),
        (kw.Channel.thermal_relaxation(2, 1, 2, 0.25), 0.5 - 1.5 / np.e),
        (kw.Channel(kw.Channel.amplitude_damping(0.1).kraus), -0.8),
    ],
)
def test_channels_act_after_their_gates(backend, channel, z):
    circuit = kw.Circuit(2).gate("x", [0]).gate("x", [1])
    noise = kw.NoiseModel().add(channel, "x", qubits=[0])
    exact = {"noise": pickle.loads(pickle.dumps(noise)), "noise_method": "density", "backend": backend}
    results = kw.run_shots(circuit, counts=False, observables=["Z0", "Z1"], **exact)
    assert (kw.has_final_state(circuit), kw.has_final_state(circuit, noise)) == (True, False)
    assert results.counts == {}
    assert_allclose(results.expectations, [z, -1], atol=1e-12)
    assert kw.Objective(circuit, "Z0", **exact)() == pytest.approx(z, abs=1e-12)


def test_every_way_to_write_a_noise_model_agrees(tmp_path):
    text = '{"format": 1, "readout": [1, 0]}'
    (tmp_path / "noise.json").write_text(text)
    circuit = kw.Circuit(2).gate("x", [0]).measure_all()
    built = kw.NoiseModel().add_readout(1, 0)
    copy.copy(built).add_readout(0, 0)
    for noise in (
        built,
        copy.deepcopy(built),
        kw.NoiseModel.parse(text),
        kw.NoiseModel.read(tmp_path / "noise.json"),
    ):
        assert kw.run_shots(circuit, shots=5, noise=noise).counts == {"11": 5}


@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda c: kw.simulate(c, [1]), ValueError, "2"),
        (lambda c: kw.simulate(c, {"a": 1}), ValueError, "no value for parameter.*b"),
        (lambda c: kw.simulate(c, [[1, 2]]), ValueError, "1 axis"),
        (lambda c: kw.simulate(c, [1, np.nan]), ValueError, "b"),
        (lambda c: kw.simulate(c, [1, 2j]), TypeError, "complex128"),
        (lambda c: kw.simulate("text"), TypeError, "ketwarp.Circuit"),
        (lambda c: kw.simulate(c.measure_all().gate("h", [0]), [1, 2]), NotImplementedError, "measur"),
        (lambda c: kw.Objective(c, "Z5"), ValueError, "5"),
        (lambda c: kw.Objective(c, np.eye(4)), TypeError, "PauliSum"),
        (lambda c: kw.Objective(c, "Z0", shot=5), TypeError, "'shot'"),
        (lambda c: kw.Objective(c, "Z0", gradient=False).gradient([1, 2]), ValueError, "gradient"),
        (lambda c: kw.Batch(c, "Z0", 1), TypeError, "list"),
        (lambda c: kw.run_shots(c, [1, 2], shots=-1), ValueError, "shots"),
        (lambda c: kw.run_shots(c, [1, 2], noise=kw.NoiseModel().add_readout(2, 0)), ValueError, "2"),
        (lambda c: kw.State(2, backend="tpu"), ValueError, "'auto', 'gpu'"),
        (lambda c: kw.State(2, backend="gpu", device=999), kw.DeviceError, "GPU"),
        (lambda c: kw.State(50, backend="cpu"), MemoryError, "50 qubits"),
        (lambda c: kw.State(2).assign([1, 0]), ValueError, "4 amplitudes"),
        (lambda c: copy.copy(kw.State(2)), TypeError, "copied"),
        (lambda c: kw.State(2).overlap([1, 0, 0, 0]), TypeError, "ketwarp.State"),
        (lambda c: kw.State(2).amplitudes([-1]), ValueError, "index"),
        (lambda c: kw.State(2).probabilities([0, 0]), ValueError, "distinct"),
        (lambda c: kw.State(2).probabilities([-1]), ValueError, "from 0 to 1"),
        (lambda c: kw.State(2).expectations("Z0"), TypeError, "list of observables"),
        (lambda c: kw.Channel([np.eye(2) / 2]), ValueError, "Kraus"),
    ],
)
def test_mistakes_raise_fitting_exceptions(tilted, mistake, error, message):
    with pytest.raises(error, match=message):
        mistake(tilted)
