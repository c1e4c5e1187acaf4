"""Times dynamic and noisy shots in ketwarp and in Qiskit Aer, on the same CPU and threads.

    python bench/shots/beside_aer.py build/bin/ketwarp --threads 2

Aer is tried with each setting that might suit it, and its best time counts. ketwarp's time is that of the
whole process; Aer's is that of the simulation alone. Without qiskit-aer, only ketwarp is timed.
"""

import argparse
import importlib.util
import json
import math
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

from workloads import DAMPING, DEPOLARIZING, READOUT, Workload, dynamic_workload, noisy_workload

TARGET_RATIO = 5
MOST_SIGMAS = 5

# These run each shot alone, for minutes in all, so a part of the shots is timed and scaled up.
SHOTS_FOR_ONE_TIMED = 20
AER_LINEAR_SETTINGS: dict[str, dict[str, object]] = {
    "statevector": {"method": "statevector"},
    "statevector, fusion": {"method": "statevector", "fusion_threshold": 1, "fusion_max_qubit": 2},
}
AER_SETTINGS: dict[str, dict[str, object]] = {
    "shot branching": {"method": "statevector", "shot_branching_enable": True},
    "shot branching and sampling": {
        "method": "statevector",
        "shot_branching_enable": True,
        "shot_branching_sampling_enable": True,
    },
}
# Aer runs a dynamic circuit's density matrix once for each shot, which would take hours.
AER_NOISY_SETTINGS: dict[str, dict[str, object]] = {
    "density matrix": {"method": "density_matrix"},
    "density matrix, no fusion": {"method": "density_matrix", "fusion_enable": False},
}


@dataclass
class Timing:
    name: str
    counts: Mapping[str, int]
    wall_seconds: float
    cpu_seconds: float


def cpu_seconds_so_far() -> float:
    usages = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def timed(name: str, run: Callable[[], Mapping[str, int]], scale: float = 1) -> Timing:
    wall, cpu = time.perf_counter(), cpu_seconds_so_far()
    counts = run()
    timing = Timing(name, counts, scale * (time.perf_counter() - wall), scale * (cpu_seconds_so_far() - cpu))
    print(f"  {name:36} {timing.wall_seconds:8.3f} s  {timing.cpu_seconds:8.3f} s of CPU", flush=True)
    return timing


def run_ketwarp(workload: Workload, options: argparse.Namespace, method: str) -> Mapping[str, int]:
    command = [options.program, "run", "-", "--json", "--backend", "cpu", "--seed", "1", "--method", method]
    command += ["--shots", str(options.shots), "--threads", str(options.threads)]
    with tempfile.TemporaryDirectory() as folder:
        if workload.is_noisy:
            noise = Path(folder) / "noise.json"
            noise.write_text(json.dumps(workload.noise_model()), encoding="utf-8")
            command += ["--noise", str(noise)]
        done = subprocess.run(command, input=workload.qasm(), stdout=subprocess.PIPE, text=True, check=True)
    counts: dict[str, int] = json.loads(done.stdout)["counts"]
    return counts


def aer_noise() -> Any:  # noqa: ANN401
    from qiskit_aer import noise

    model = noise.NoiseModel()
    model.add_all_qubit_quantum_error(noise.depolarizing_error(DEPOLARIZING, 1), ["h", "rx"])
    damping = noise.amplitude_damping_error(DAMPING)
    model.add_all_qubit_quantum_error(damping.tensor(damping), ["cx"])
    up, down = READOUT
    model.add_all_qubit_readout_error(noise.ReadoutError([[1 - up, up], [down, 1 - down]]))
    return model


def time_aer(workload: Workload, options: argparse.Namespace) -> list[Timing]:
    from qiskit import qasm2
    from qiskit_aer import AerSimulator

    circuit = qasm2.loads(workload.qasm())

    def run(simulator: AerSimulator, shots: int) -> Mapping[str, int]:
        return dict(simulator.run(circuit, shots=shots, seed_simulator=1).result().get_counts())

    common = {
        "max_parallel_threads": options.threads,
        "noise_model": aer_noise() if workload.is_noisy else None,
    }
    # Counts are compared with the first. Under amplitude damping, those of Aer 0.18's shot branching vary at
    # a fixed seed, and stray from its own density matrix.
    settings = (AER_NOISY_SETTINGS if workload.is_noisy else {}) | AER_SETTINGS
    timings = [
        timed(f"Aer, {name}", partial(run, AerSimulator(**common, **each), options.shots))
        for name, each in settings.items()
    ]
    few = max(options.shots // SHOTS_FOR_ONE_TIMED, 1)
    for name, each in AER_LINEAR_SETTINGS.items():
        timings.append(
            timed(
                f"Aer, {name} (scaled)",
                partial(run, AerSimulator(**common, **each), few),
                options.shots / few,
            )
        )
    return timings


def largest_difference(ours: Mapping[str, int], theirs: Mapping[str, int]) -> float:
    """In standard deviations, over the joint values of each pair of bits: most whole keys are seen once."""
    width = len(next(iter(ours)).replace(" ", ""))
    samples = [[(key.replace(" ", ""), count) for key, count in each.items()] for each in (ours, theirs)]
    largest = 0.0
    for i, j in combinations(range(width), 2):
        seen: list[Counter[str]] = [Counter(), Counter()]
        for tally, sample in zip(seen, samples, strict=True):
            for key, count in sample:
                tally[key[i] + key[j]] += count
        for value, both in (seen[0] + seen[1]).items():
            variance = both * (1 - both / (seen[0].total() + seen[1].total()))
            largest = max(largest, abs(seen[0][value] - seen[1][value]) / math.sqrt(max(variance, 1)))
    return largest


def compare(workload: Workload, options: argparse.Namespace) -> bool:
    print(
        f"{workload.name}: {options.qubits} qubits, {len(workload.lines)} operations, {options.shots} shots"
    )
    methods = ["trajectories", "density"] if workload.is_noisy else ["trajectories"]
    ours = [
        timed(f"ketwarp, {method}", partial(run_ketwarp, workload, options, method)) for method in methods
    ]
    if importlib.util.find_spec("qiskit_aer") is None:
        print("  qiskit-aer is not installed, so there is nothing to compare with")
        return True
    theirs = time_aer(workload, options)
    sigmas = max(largest_difference(each.counts, theirs[0].counts) for each in ours)
    wall_ratio = min(each.wall_seconds for each in theirs) / ours[0].wall_seconds
    cpu_ratio = min(each.cpu_seconds for each in theirs) / ours[0].cpu_seconds
    print(f"  the distributions differ by {sigmas:.1f} sigma at most (allowed: {MOST_SIGMAS})")
    print(f"  ketwarp's default is {wall_ratio:.1f} times as fast as Aer's best, {cpu_ratio:.1f} by CPU time")
    return sigmas <= MOST_SIGMAS and wall_ratio >= TARGET_RATIO


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("program", help="the ketwarp program")
    parser.add_argument("--qubits", type=int, default=12)
    parser.add_argument("--layers", type=int, default=6)
    parser.add_argument("--shots", type=int, default=10_000)
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    makers = (dynamic_workload, noisy_workload)
    met = [compare(make(options.qubits, options.layers, random.Random(1)), options) for make in makers]
    if not all(met):
        print(f"missed: the same distribution at {TARGET_RATIO} times Aer's speed")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
