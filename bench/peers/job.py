"""What bench/compare asks of a peer, and how it is timed. bench/job.hpp is the same for programs in C++."""

import json
import math
import statistics
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

PARAMETER_STEP = 0.01
SCOUTED_WORK = 2**32  # Gates times amplitudes, from which a run takes seconds.


@dataclass(frozen=True)
class Gate:
    name: str
    targets: list[int]  # The first is the lowest bit of the matrix's indices.
    controls: list[int]
    control_values: list[int]
    angles: list[float]
    matrix: NDArray[np.complex128]

    @property
    def has_parameter(self) -> bool:
        """In an objective, each ry and rz has a parameter of its own."""
        return self.name in ("ry", "rz")


@dataclass(frozen=True)
class Circuit:
    qubits: int
    gates: list[Gate]


def read_gate(line: str) -> Gate:
    name, *rest = line.split()
    words = iter(rest)
    targets, controls, values, angles = ([next(words) for _ in range(int(next(words)))] for _ in range(4))
    matrix = np.array([float(word) for word in words]).view(np.complex128).reshape(2 ** len(targets), -1)
    return Gate(
        name, [*map(int, targets)], [*map(int, controls)], [*map(int, values)], [*map(float, angles)], matrix
    )


def read_circuit(path: str) -> Circuit:
    """From the text of bench/circuits/gate_list.hpp."""
    header, *lines = Path(path).read_text().splitlines()
    return Circuit(int(header.split()[0]), [read_gate(line) for line in lines])


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


class Simulation(ABC):
    """A circuit on one setting of a peer. Methods return the seconds that count."""

    @abstractmethod
    def first_run(self) -> float:
        """Optimises the circuit, allocates, and runs from zero."""

    @abstractmethod
    def run(self, dense: bool) -> float: ...

    @abstractmethod
    def amplitudes(self) -> Iterable[complex]: ...


# From parameters to the seconds that count, and the Ising energy followed by any derivatives.
Objective = Callable[[Sequence[float]], tuple[float, list[float]]]


@dataclass(frozen=True)
class Peer:
    version: str
    settings: Sequence[str]
    simulation: Callable[[str, Circuit, Circuit, list[int]], Simulation]  # setting, circuit, start, indices
    objective: Callable[[str, Circuit, bool], Objective | None]  # setting, circuit, with gradient


def report(setting: str, mode: str, seconds: float, values: Iterable[float]) -> None:
    words = " ".join(repr(float(value)) for value in values)
    print(json.dumps({"setting": setting, "mode": mode, "seconds": seconds, "values": words}), flush=True)


def repeat(budget: float, work: Callable[[int], float]) -> float:
    """The median of runs that fill the budget: at least 3, unless they take ten times the budget."""
    start = time.perf_counter()
    seconds = [work(0)]
    while time.perf_counter() - start < (10 * budget if len(seconds) < 3 else budget):
        seconds.append(work(len(seconds)))
    return statistics.median_high(seconds)


def promising_settings(peer: Peer, circuit: Circuit) -> Sequence[str]:
    """For a long circuit, those within a fifth of the fastest on the middle fifth of its gates."""
    count = len(circuit.gates)
    if count << circuit.qubits < SCOUTED_WORK:
        return peer.settings
    sample = Circuit(circuit.qubits, circuit.gates[2 * count // 5 : 3 * count // 5])
    seconds = {name: peer.simulation(name, sample, sample, [0]).first_run() for name in peer.settings}
    return [
        name
        for name in sorted(seconds, key=seconds.__getitem__)
        if seconds[name] <= 1.2 * min(seconds.values())
    ]


def time_circuit(peer: Peer, job: dict[str, str], circuit: Circuit) -> None:
    start = read_circuit(job["start"])
    indices = [int(index) for index in job["indices"].split(",")]

    def time_setting(setting: str, best: float) -> float:
        simulation = peer.simulation(setting, circuit, start, indices)

        def finish(mode: str, seconds: float) -> None:
            report(
                setting, mode, seconds, (part for z in simulation.amplitudes() for part in (z.real, z.imag))
            )

        def time_mode(mode: str) -> None:
            finish(mode, repeat(float(job["budget"]), lambda _: simulation.run(mode == "dense")))

        first = simulation.first_run()
        finish("first", first)
        if first <= max(1.5 * best, best + 0.5):  # Otherwise too far behind to win when repeated.
            for mode in job["modes"].split(","):
                time_mode(mode)
        return first

    best = math.inf
    for setting in promising_settings(peer, circuit):
        best = min(best, time_setting(setting, best))


def time_objective(objective: Objective, setting: str, budget: float, circuit: Circuit) -> None:
    def moved(steps: int) -> list[float]:
        return [gate.angles[0] + steps * PARAMETER_STEP for gate in circuit.gates if gate.has_parameter]

    report(setting, "first", *objective(moved(0)))
    values = objective(moved(1))[1]
    report(setting, "repeated", repeat(budget, lambda run: objective(moved(run + 2))[0]), values)


def serve(peer: Peer) -> None:
    job = dict(argument.split("=", 1) for argument in sys.argv[1:])
    if job["task"] == "version":
        print(peer.version)
        return
    circuit = read_circuit(job["gates"])
    # Starts the library and its threads.
    warm_up = Circuit(16, [read_gate("x 1 0 0 0 0 0 0 1 0 1 0 0 0")])
    for setting in peer.settings:
        peer.simulation(setting, warm_up, warm_up, [0]).first_run()
    if job["task"] == "circuit":
        time_circuit(peer, job, circuit)
        return
    for setting in peer.settings:
        if objective := peer.objective(setting, circuit, job["task"] == "gradient"):
            time_objective(objective, setting, float(job["budget"]), circuit)
