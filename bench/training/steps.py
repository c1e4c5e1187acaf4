"""Times training steps beside their peers, turn about, and noisy gradients beside their values.

Exits with 1 if a target is missed. Those of the classifier hold on a GPU.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Literal, NamedTuple, TypeAlias

import jax
import jax.numpy as jnp
import numpy as np
import pennylane as qml
import torch

import ketwarp as kw
import ketwarp.jax
import ketwarp.torch

jax.config.update("jax_enable_x64", True)
Step: TypeAlias = Callable[[], Any]
Tensor: TypeAlias = Any
Context: TypeAlias = Any


class Race(NamedTuple):
    """`target` is the least ratio of the peer's time, with `spare_ms`, to ours. Their numbers may `agree`."""

    name: str
    ours: Step
    peer: Step
    target: float
    agree: bool = True
    spare_ms: float = 0


def classifier_circuit(qubits: int) -> kw.Circuit:
    circuit = kw.Circuit(qubits)
    data = [circuit.parameter(f"x{q}") for q in range(qubits)]
    for layer in range(6):
        for q in range(qubits):
            circuit.gate("rx", [q], [data[q]])
            for gate in ("ry", "rz"):
                circuit.gate(gate, [q], [circuit.parameter(f"{gate}{layer}_{q}")])
        for q in range(qubits):
            circuit.gate("cz", [q, (q + 1) % qubits])
    return circuit


def plain_classifier(qubits: int) -> Callable[[Tensor, Tensor], Tensor]:
    """The sum of one row's outputs, with a matrix for each qubit's three rotations."""
    ones = (np.arange(1 << qubits)[:, None] >> np.arange(qubits)) & 1
    entangler = (-1.0) ** (ones & np.roll(ones, -1, axis=1)).sum(axis=1)
    total_z = qubits - 2.0 * ones.sum(axis=1)
    paulis = np.array([[[0, 1], [1, 0]], [[0, -1j], [1j, 0]], [[1, 0], [0, -1]]])

    def turn(axis: int, angles: Tensor) -> Tensor:
        halves = angles[:, None, None] / 2
        return jnp.cos(halves) * np.eye(2) - 1j * jnp.sin(halves) * paulis[axis]

    def outputs(row: Tensor, weights: Tensor) -> Tensor:
        def layer(state: Tensor, own: Tensor) -> tuple[Tensor, None]:
            for q, matrix in enumerate(turn(2, own[:, 1]) @ turn(1, own[:, 0]) @ turn(0, row)):
                halves = state.reshape(-1, 2, 1 << q)
                state = (matrix[:, :1] * halves[:, :1] + matrix[:, 1:] * halves[:, 1:]).ravel()
            return state * entangler, None

        zeros = jnp.eye(1, 1 << qubits, dtype=complex)[0]
        state, _ = jax.lax.scan(jax.checkpoint(layer), zeros, weights.reshape(6, qubits, 2))
        return (state * state.conj()).real @ total_z

    return outputs


def classifiers(options: kw.Options) -> Iterator[Race]:
    on_gpu = options["backend"] == "gpu"
    for qubits, rows in [(4, 4096), (8, 4096), (12, 1024), (16, 256), (20, 32)][: 5 if on_gpu else 3]:
        rng = np.random.default_rng(1)
        data, weights = rng.normal(size=(rows, qubits)), rng.normal(size=12 * qubits)
        inputs, observables = [f"x{q}" for q in range(qubits)], [f"Z{q}" for q in range(qubits)]
        made = (
            module.function(classifier_circuit(qubits), inputs=inputs, observables=observables, **options)
            for module in (ketwarp.jax, ketwarp.torch)
        )
        peer = jax_step(jax.vmap(plain_classifier(qubits), (0, None)), data, weights)
        name, target = f"classifier, {qubits} qubits x {rows} rows", 10 if on_gpu else 0
        in_jax = jax_step(next(made), data, weights)
        yield Race(f"{name}, against plain JAX", in_jax, peer, target)
        tensors = (torch.tensor(each, device="cuda" if on_gpu else "cpu") for each in (data, weights))
        in_torch = partial(torch_step, next(made), *tensors)
        yield Race(f"{name}, ketwarp.torch against ketwarp.jax", in_torch, in_jax, on_gpu, spare_ms=0.2)
        if on_gpu:
            yield Race(f"{name}, the same on one thread", partial(on_one_thread, in_torch), in_jax, 0)


class Scaling(torch.autograd.Function):  # type: ignore[misc]
    """The least that an operation written in Python can do."""

    @staticmethod
    def forward(context: Context, data: Tensor, weights: Tensor) -> Tensor:
        context.save_for_backward(data)
        return data * weights

    @staticmethod
    def backward(context: Context, cotangent: Tensor) -> tuple[None, Tensor]:
        return None, context.saved_tensors[0] * cotangent


def empty_steps(options: kw.Options) -> Iterator[Race]:
    """What each framework takes for a model of one kernel each way, which bounds the small classifiers."""
    data, weights = np.ones(48), np.ones(48)
    device = "cuda" if options["backend"] == "gpu" else "cpu"
    in_torch = partial(
        torch_step, Scaling.apply, *(torch.tensor(each, device=device) for each in (data, weights))
    )
    yield Race("no circuit, PyTorch against JAX", in_torch, jax_step(jnp.multiply, data, weights), 0)


def on_one_thread(step: Step) -> Tensor:
    """PyTorch otherwise hands the way back to a thread that serves the GPU."""
    with torch.autograd.set_multithreading_enabled(False):
        return step()


def jax_step(model: Callable[..., Tensor], data: Tensor, weights: Tensor) -> Step:
    step = jax.jit(jax.value_and_grad(lambda rows, shared: model(rows, shared).sum(), 1))
    data, weights = jnp.array(data), jnp.array(weights)
    return lambda: step(data, weights)[1].block_until_ready()


def torch_step(model: Callable[..., Tensor], data: Tensor, weights: Tensor) -> Tensor:
    (gradient,) = torch.autograd.grad(model(data, weights.requires_grad_()).sum(), weights)
    if gradient.is_cuda:
        torch.cuda.current_stream().synchronize()
    return gradient


def layer_step(device: object, qubits: int) -> Step:
    def gates(inputs: Tensor, weights: Tensor) -> object:
        qml.AngleEmbedding(inputs, range(qubits))
        qml.StronglyEntanglingLayers(weights, range(qubits))
        return [qml.expval(qml.Z(q)) for q in range(qubits)]

    torch.manual_seed(0)
    layer = qml.qnn.TorchLayer(qml.QNode(gates, device), {"weights": (3, qubits, 3)})
    model, data = torch.nn.Sequential(torch.nn.Linear(8, qubits), layer), torch.randn(64, 8)
    return lambda: np.asarray(torch.autograd.grad(model(data).square().mean(), list(model.parameters()))[0])


def born_step(device: object, qubits: int) -> Step:
    def gates(weights: Tensor) -> object:
        qml.StronglyEntanglingLayers(weights, range(qubits))
        return qml.probs(range(qubits))

    torch.manual_seed(0)
    machine, weights = qml.QNode(gates, device), torch.rand(6, qubits, 3, dtype=torch.float64)
    wanted = torch.rand(1 << qubits).softmax(0)
    return partial(torch_step, lambda data, own: -data * machine(own).log(), wanted, weights)


def on_both(
    name: str, step: Callable[[object, int], Step], qubits: int, target: int, options: kw.Options
) -> Race:
    ours, peer = (
        step(device, qubits)
        for device in (qml.device("ketwarp.qubit", **options), qml.device("default.qubit"))
    )
    return Race(f"{name}, {qubits} qubits", ours, peer, target)


def layers(options: kw.Options) -> Iterator[Race]:
    for qubits, target in (5, 3), (9, 8), (12, 30):
        yield on_both("layer", layer_step, qubits, target, options)


def born_machines(options: kw.Options) -> Iterator[Race]:
    yield on_both("Born machine", born_step, 10, 5, options)


def noisy_gradients(options: kw.Options) -> Iterator[Race]:
    noise = kw.NoiseModel.parse(
        """{"format": 1, "channels": [{"after": "cx", "kind": "depolarizing", "p": 0.01},
                                      {"after": "ry", "kind": "amplitude_damping", "p": 0.01}]}"""
    )
    for qubits in 8, 12:
        circuit = kw.Circuit(qubits)
        for layer in range(4):
            for gate, q in ((gate, q) for gate in ("ry", "rz") for q in range(qubits)):
                circuit.gate(gate, [q], [circuit.parameter(f"{gate}{layer}_{q}")])
            for q in range(1, qubits):
                circuit.gate("cx", [q - 1, q])
        energy = " + ".join([f"Z{q - 1} Z{q}" for q in range(1, qubits)] + [f"X{q}" for q in range(qubits)])
        point = np.random.default_rng(1).normal(size=8 * qubits)
        methods: dict[Literal["density", "trajectories"], int] = {"density": 6, "trajectories": 8}
        for method, values in methods.items():
            both, alone = (
                kw.Objective(circuit, energy, noise=noise, noise_method=method, gradient=gradient, **options)
                for gradient in (True, False)
            )
            name = f"gradient by {method} against its value, {qubits} qubits"
            yield Race(name, partial(both.gradient, point), partial(alone, point), 1 / values, agree=False)


def milliseconds(race: Race, seconds: float) -> list[float]:
    """The median of each side, over about so many seconds, in turns of at least 20 ms."""
    first = race.ours(), race.peer()
    if race.agree:
        np.testing.assert_allclose(first[0].tolist(), first[1].tolist(), rtol=1e-5, atol=1e-6)
    times: list[list[float]] = [[], []]
    while min(map(len, times)) < 3 or sum(map(sum, times)) < 1e3 * seconds:
        for step, own in zip((race.ours, race.peer), times, strict=True):
            end = time.perf_counter() + 0.02
            while (begun := time.perf_counter()) < end:
                step()
                own.append(1e3 * (time.perf_counter() - begun))
    return list(map(statistics.median, times))


def main() -> int:
    kinds = {
        "classifier": classifiers,
        "empty": empty_steps,
        "layer": layers,
        "born": born_machines,
        "noise": noisy_gradients,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=list(kinds), help=", ".join(kinds))
    parser.add_argument("--backend", choices=["cpu", "gpu"], default="cpu")
    parser.add_argument("--seconds", type=float, default=4, help="for each comparison")
    arguments = parser.parse_args()
    missed = False
    for race in (race for kind in arguments.kinds for race in kinds[kind]({"backend": arguments.backend})):
        ours, peer = milliseconds(race, arguments.seconds)
        missed |= (peer + race.spare_ms) / ours < race.target
        target = f", target {race.target:.3g}" if race.target else ""
        target += f" with {race.spare_ms} ms to spare" if race.target and race.spare_ms else ""
        print(
            f"{race.name}: {ours:.2f} ms against {peer:.2f} ms, ratio {peer / ours:.3g}{target}", flush=True
        )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
