#!/usr/bin/env python3
"""Times each method and workflow on a large state, against the trips through memory that it needs.

A trip is one read or one write of the state, and takes as long as the quicker of one Z and half of one gate.
Exits with 1 if a call takes over five times its trips.
"""

import argparse
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

import ketwarp as kw

MOST_RATIO = 5
PASS = 2


class Call(NamedTuple):
    """`trips` is None where something else bounds the call: the host's link, or arithmetic."""

    name: str
    work: Callable[[], object]
    trips: float | None


def seconds_of(work: Callable[[], object]) -> float:
    """The least of three runs, or of two if they are slow."""
    times: list[float] = []
    while len(times) < 2 or (len(times) < 3 and sum(times) < 0.5):
        begun = time.perf_counter()
        work()
        times.append(time.perf_counter() - begun)
    return min(times)


def scrambler(qubits: int) -> kw.Circuit:
    """No light cone or sector makes it smaller. It has two parameters."""
    circuit = kw.Circuit(qubits)
    for layer, name in enumerate("ab"):
        angle = circuit.parameter(name)
        for qubit in range(qubits):
            circuit.gate("ry", [qubit], [angle + 0.1 * qubit])
        for qubit in range(1, qubits):
            circuit.gate("cx", [qubits - qubit, qubits - qubit - 1] if layer else [qubit - 1, qubit])
    return circuit


def ising(qubits: int) -> kw.PauliSum:
    return kw.PauliSum(
        " + ".join([f"Z{q - 1} Z{q}" for q in range(1, qubits)] + [f"X{q}" for q in range(qubits)])
    )


def methods(state: kw.State, sweeps: int, options: kw.Options) -> Iterator[Call]:
    qubits = state.qubits
    other, energy = state.copy(), ising(qubits)
    spread = [1, qubits // 3, qubits // 2, qubits - 1]
    yield Call("State", lambda: kw.State(qubits, **options).expectation("Z0"), 2)
    yield Call("copy", state.copy, PASS)
    yield Call("overlap", partial(state.overlap, other), 2)
    yield Call("expectation", partial(state.expectation, energy), sweeps)
    yield Call("expectations, each Z", partial(state.expectations, [f"Z{q}" for q in range(qubits)]), 1)
    yield Call("expectations, each X", partial(state.expectations, [f"X{q}" for q in range(qubits)]), sweeps)
    yield Call("likeliest", partial(state.likeliest, 16), 1)
    yield Call("sample, 1,024", partial(state.sample, 1024, 1), 1)
    yield Call("probabilities of 4", partial(state.probabilities, spread), 1)
    yield Call("probabilities of 16", partial(state.probabilities, range(4, 20)), 1)
    for part in ([0], [qubits - 1], spread):
        yield Call(f"reduced_density_matrix of {part}", partial(state.reduced_density_matrix, part), 1)
        yield Call(f"entropy of {part}", partial(state.entropy, part), 1)
    yield Call("entropy of 8", partial(state.entropy, range(8)), None)
    yield Call("rdm1", partial(state.rdm1, spin_order="interleaved"), None)
    yield Call("evolve, about 10 products", partial(kw.evolve, state, energy, 0.02), 10 * 3 * sweeps)
    yield Call("NumPy's ones, as large", partial(np.ones, 1 << qubits, complex), None)
    yield Call("to_numpy", state.to_numpy, None)
    yield Call("probabilities of all", state.probabilities, None)
    yield Call("assign", partial(other.assign, state.to_numpy()), None)
    yield Call("reset", lambda: other.reset().expectation("Z0"), 2)


def workflows(qubits: int, sweeps: int, options: kw.Options) -> Iterator[Call]:
    circuit, energy, point = scrambler(qubits), ising(qubits), [0.7, 0.4]
    run = PASS * kw.plan(circuit, **options).passes
    value, gradient = run + sweeps, 3 * (run + sweeps)
    yield Call("simulate", partial(kw.simulate, circuit, point, **options), run)
    yield Call("simulate and view", lambda: kw.simulate(circuit, point, **options).view(), run + PASS)
    yield Call("run", partial(kw.run, circuit, point, **options), run + 1)
    yield Call("run, 1,024 shots", partial(kw.run, circuit, point, shots=1024, seed=1, **options), run + 1)
    yield Call("run, an energy", partial(kw.run, circuit, point, observables=[energy], **options), value)
    yield Call("run_shots", partial(kw.run_shots, circuit, point, seed=1, **options), run + 1)
    yield Call("gradient", partial(kw.gradient, circuit, energy, point, **options), gradient)
    rows = np.random.default_rng(1).normal(size=(4, 2))
    yield Call("sweep, 4 rows", partial(kw.sweep, circuit, [energy], rows, **options), 4 * value)
    yield Call("fidelity_kernel, 4 rows", partial(kw.fidelity_kernel, circuit, rows, **options), 4 * run + 4)
    yield Call("entropy", partial(kw.entropy, circuit, point, part=[0, 1], **options), run + 1)
    sampled = kw.Objective(circuit, energy, shots=1024, seed=1, gradient=False, **options)
    yield Call("Objective, from shots", partial(sampled, point), value + PASS * sweeps)
    series = partial(kw.time_series, circuit, energy, 0.1, parameters=point, steps=2, **options)
    yield Call("time_series, 4 Trotter steps", partial(series, trotter=2, trotter_steps=4), 5 * run + 3)
    search = partial(kw.vqe, energy, circuit, start=point, max_evaluations=5, **options)
    yield Call("vqe, 5 gradients", search, 5 * gradient)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", choices=["cpu", "gpu"], default="cpu")
    parser.add_argument("--qubits", type=int, default=26, choices=range(20, 31, 2), metavar="N")
    arguments = parser.parse_args()
    qubits = arguments.qubits
    options: kw.Options = {"backend": arguments.backend}
    state = kw.simulate(scrambler(qubits), [0.7, 0.4], **options)
    gate = kw.Plan(kw.Circuit(qubits).gate("h", [0]), **options)
    trip = min(seconds_of(partial(state.expectation, "Z0")), seconds_of(partial(state.apply, gate)) / PASS)
    # A tile holds about 10 of the qubits that an operator flips.
    sweeps = -(-qubits // 10)
    print(f"| {qubits} qubits; a trip is {1e3 * trip:.2f} ms | ms | trips | ratio |\n|---|---|---|---|")
    worst = 0.0
    for calls in methods(state, sweeps, options), workflows(qubits, sweeps, options):
        for name, work, trips in calls:
            seconds = seconds_of(work)
            ratio = seconds / (trips * trip) if trips else 0
            worst = max(worst, ratio)
            cells = f"{trips} | {ratio:.1f}" if trips else " | "
            print(f"| {name} | {1e3 * seconds:.1f} | {cells} |", flush=True)
    return int(worst > MOST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
