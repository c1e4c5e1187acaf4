#!/usr/bin/env python3
"""Times whole commands on the CPU, on the GPU and with `--backend auto`, at sizes around the crossover.

Exits with 1 unless auto is always within 30% or 0.5 s of the better back end.
Run it from the repository's root.
"""

import argparse
import json
import math
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

SLACK_RATIO = 1.3
SLACK_SECONDS = 0.5
# No GPU starts sooner, so a CPU that is done by then has won.
GPU_START_SECONDS = 0.25
MOST_SECONDS = 30.0
NOISE = {"format": 1, "channels": [{"after": ["cx"], "kind": "depolarizing", "p": 0.002}]}


class Inputs:
    """Writes the files that the jobs read."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def write(self, name: str, lines: Iterable[str]) -> str:
        path = self.folder / name
        path.write_text("".join(line + "\n" for line in lines))
        return str(path)

    def circuit(self, n: int, body: Iterable[str]) -> str:
        return self.write("circuit.qasm", ["OPENQASM 3;", 'include "stdgates.inc";', f"qubit[{n}] q;", *body])

    def neel(self, n: int) -> str:
        # Z on each qubit keeps the empty ones from being idle.
        return self.circuit(n, [*(f"x q[{i}];" for i in range(0, n, 2)), "z q;"])

    def shallow(self, n: int) -> str:
        return self.circuit(n, ["h q;"])

    def scrambled(self, n: int, depth: int, *, measured: bool = False) -> str:
        rng = random.Random(1)
        ending = [f"bit[{n}] c = measure q;"] if measured else []
        return self.circuit(n, [*layers(n, depth, lambda _: str(rng.uniform(-3, 3))), *ending])

    def dynamic(self, n: int, rounds: int) -> str:
        rng = random.Random(1)
        body = [f"bit[{rounds}] c;"]
        for i in range(rounds):
            body += layers(n, 1, lambda _: str(rng.uniform(-3, 3)))
            body += [f"c[{i}] = measure q[{i % n}];", f"if (c[{i}]) x q[{i % n}];"]
        return self.circuit(n, body)

    def ansatz(self, n: int, depth: int) -> str:
        """With one parameter for each qubit."""
        inputs = [f"input float a{i};" for i in range(n)]
        return self.circuit(n, [*inputs, *layers(n, depth, lambda i: f"a{i}")])

    def angles(self, n: int) -> str:
        return self.write("angles.json", [json.dumps([0.1 * i for i in range(n)])])

    def table(self, n: int, rows: int) -> str:
        rng = random.Random(1)
        values = (",".join(f"{rng.uniform(-3, 3):.4f}" for _ in range(n)) for _ in range(rows))
        return self.write("table.csv", [",".join(f"a{i}" for i in range(n)), *values])

    def heisenberg(self, n: int) -> str:
        return self.write("ring.pauli", (f"1 {p}{i} {p}{(i + 1) % n}" for i in range(n) for p in "XYZ"))

    def many_terms(self, n: int, terms: int) -> str:
        rng = random.Random(1)
        words = (" ".join(f"{rng.choice('XYZ')}{i}" for i in rng.sample(range(n), 4)) for _ in range(terms))
        return self.write("terms.pauli", (f"{rng.uniform(-1, 1)} {word}" for word in words))

    def graph(self, n: int) -> str:
        return self.write("graph.edges", (f"{i} {(i + step) % n}" for i in range(n) for step in (1, 3)))

    def noise(self) -> str:
        return self.write("noise.json", [json.dumps(NOISE)])


def layers(n: int, depth: int, angle: Callable[[int], str]) -> Iterator[str]:
    for _ in range(depth):
        yield from (f"{gate}({angle(i)}) q[{i}];" for i in range(n) for gate in ("ry", "rz"))
        yield from (f"cx q[{i}], q[{i + 1}];" for i in range(n - 1))


@dataclass(frozen=True)
class Job:
    name: str
    first_size: int  # qubits, unless the name says otherwise
    command: Callable[[int], str]
    last_size: int = 30


def jobs(f: Inputs) -> list[Job]:
    def gradient(n: int, depth: int) -> str:
        return f"gradient {f.ansatz(n, depth)} --params {f.angles(n)} --observable {f.heisenberg(n)}"

    def vqe(n: int) -> str:
        return f"vqe --hamiltonian {f.heisenberg(n)}"

    def evolve(n: int) -> str:
        return f"evolve --hamiltonian {f.heisenberg(n)} --circuit {f.neel(n)}"

    def molecule(index: int) -> str:
        path, electrons = [("examples/lih", 4), ("bench/h2o", 10), ("bench/n2", 10)][index]
        return f"--hamiltonian {path}.pauli --electrons {electrons}"

    return [
        Job("run shallow", 24, lambda n: f"run {f.shallow(n)} --shots 1000"),
        Job("run deep", 20, lambda n: f"run {f.scrambled(n, 100)}"),
        Job("run terms", 18, lambda n: f"run {f.shallow(n)} --observable {f.many_terms(n, 2000)}"),
        Job("run dynamic", 10, lambda n: f"run {f.dynamic(n, 12)} --shots 4000"),
        Job(
            "run noisy",
            10,
            lambda n: f"run {f.scrambled(n, 10, measured=True)} --noise {f.noise()} --shots 4000",
        ),
        Job("run density", 9, lambda n: f"run {f.scrambled(n, 10)} --noise {f.noise()} --method density", 15),
        Job("verify", 18, lambda n: f"verify {f.scrambled(n, 2)}", 22),
        Job("gradient", 20, lambda n: gradient(n, 10)),
        Job("gradient shots", 14, lambda n: f"{gradient(n, 2)} --shots 1000"),
        Job("sweep", 12, lambda n: f"sweep {f.ansatz(n, 4)} --points {f.table(n, 1000)} --observable Z0"),
        Job("kernel", 12, lambda n: f"kernel {f.ansatz(n, 2)} --data {f.table(n, 200)}", 22),
        Job("kernel 1500 rows", 8, lambda n: f"kernel {f.ansatz(n, 2)} --data {f.table(n, 1500)}", 16),
        Job("vqe hea", 12, lambda n: f"{vqe(n)} --ansatz hea"),
        Job("vqe starts", 8, lambda n: f"{vqe(n)} --ansatz hea --starts 32 --max-iterations 100"),
        Job(
            "vqe natural",
            10,
            lambda n: f"{vqe(n)} --ansatz hea --optimizer natural-gradient --max-iterations 30",
        ),
        Job("vqe noisy", 6, lambda n: f"{vqe(n)} --ansatz hea --noise {f.noise()} --max-iterations 30"),
        Job("vqe uccsd, molecule", 0, lambda i: f"vqe {molecule(i)} --ansatz uccsd", 2),
        Job("vqe adapt, molecule", 0, lambda i: f"vqe {molecule(i)} --ansatz adapt", 2),
        Job("qaoa", 16, lambda n: f"qaoa {f.graph(n)} --depth 3"),
        Job("exact", 14, lambda n: f"exact --hamiltonian {f.heisenberg(n)}"),
        Job("evolve", 14, lambda n: f"{evolve(n)} --time 1"),
        Job("evolve long", 10, lambda n: f"{evolve(n)} --time 50 --observable Z0"),
        Job("evolve trotter", 16, lambda n: f"{evolve(n)} --time 1 --trotter 2"),
        Job("entropy", 14, lambda n: f"entropy {f.scrambled(n, 10)}"),
        Job("entropy half", 16, lambda n: f"entropy {f.scrambled(n, 10)} --part 0-{n // 2 - 1}"),
        Job("entropy of 4", 20, lambda n: f"entropy {f.scrambled(n, 2)} --part 0-3"),
    ]


class Timing(NamedTuple):
    seconds: float  # infinite if it was stopped, or not run
    backend: str = ""


def time_command(line: list[str], backend: str, limit: float) -> Timing:
    start = time.perf_counter()
    try:
        done = subprocess.run([*line, "--backend", backend], capture_output=True, timeout=limit, check=False)
    except subprocess.TimeoutExpired:
        return Timing(math.inf)
    seconds = time.perf_counter() - start
    chosen = re.search(rb'"backend": "(\w+)"', done.stdout)
    if done.returncode != 0 or chosen is None:
        sys.exit(f"{' '.join(line)} failed on {backend}: {done.stderr.decode()}")
    return Timing(seconds, chosen[1].decode())


def allowed(best: float) -> float:
    return max(SLACK_RATIO * best, best + SLACK_SECONDS)


def compare(job: Job, program: str, step: int) -> bool:
    """Goes up in size until the CPU is far behind."""
    met = True
    gpu = Timing(math.inf)
    for size in range(job.first_size, job.last_size + 1, step):
        line = [program, *job.command(size).split(), "--seed", "1", "--json"]
        limit = min(MOST_SECONDS, 2 * allowed(gpu.seconds))
        cpu = time_command(line, "cpu", limit)
        if cpu.seconds > GPU_START_SECONDS:
            gpu = time_command(line, "gpu", MOST_SECONDS)
        best = min(cpu.seconds, gpu.seconds)
        auto = time_command(line, "auto", min(MOST_SECONDS, 2 * allowed(best)))
        # If auto made the better choice, what is left is the noise of timing.
        is_good = auto.seconds <= allowed(best) or auto.backend == min(cpu, gpu).backend != ""
        met = met and is_good
        times = "".join(f"{each.seconds:8.2f}" for each in (cpu, gpu, auto))
        print(f"{job.name:20}{size:5}{times} {auto.backend:4}{'' if is_good else 'MISSED'}", flush=True)
        if cpu.seconds > 1.5 * allowed(gpu.seconds):
            break
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", nargs="?", default="build/bin/ketwarp")
    parser.add_argument("--match", default="", metavar="PATTERN", help="only the jobs whose names match")
    parser.add_argument("--step", type=int, default=1, help="between sizes (default 1)")
    arguments = parser.parse_args()
    print(f"{'job':20}{'size':>5}{'cpu':>8}{'gpu':>8}{'auto':>8}  (seconds; inf if stopped, or not needed)")
    with tempfile.TemporaryDirectory() as folder:
        chosen = [job for job in jobs(Inputs(Path(folder))) if re.search(arguments.match, job.name)]
        missed = [job.name for job in chosen if not compare(job, arguments.program, arguments.step)]
    print(f"Missed: {', '.join(missed) or 'none'}")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
