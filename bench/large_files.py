#!/usr/bin/env python3
"""Times `ketwarp plan` on OpenQASM files of 100,000 and 1,000,000 gates.

Exits with 1 unless each large file takes under 3 s, and time and memory grow in proportion to the gates.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

SIZES = (100_000, 1_000_000)
QUBITS = 24
MOST_SECONDS = 3.0
# Linear growth is 10. Caches and timing noise add a little; quadratic growth would be 100.
MOST_GROWTH = 13.0


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    mebibytes: float


def random_gates(rng: random.Random) -> Iterator[str]:
    """Hard on the planner: no two gates are related."""
    yield f'OPENQASM 3.0;\ninclude "stdgates.inc";\nqubit[{QUBITS}] q;\n'
    while True:
        a, b = rng.sample(range(QUBITS), 2)
        name = rng.choice(["h", "t", "sx", "rx", "ry", "rz", "cx", "cx", "cz", "cp"])
        angle = f"({rng.uniform(-3, 3)})" if name in ("rx", "ry", "rz", "cp") else ""
        yield f"{name}{angle} q[{a}], q[{b}];\n" if name[0] == "c" else f"{name}{angle} q[{a}];\n"


def transpiled_layers(rng: random.Random) -> Iterator[str]:
    """As a compiler writes for a line of qubits."""
    yield f'OPENQASM 2.0;\ninclude "qelib1.inc";\nqreg q[{QUBITS}];\n'
    while True:
        for qubit in range(QUBITS):
            yield f"rz({rng.uniform(-3, 3)}) q[{qubit}];\n"
            yield f"sx q[{qubit}];\n"
            yield f"rz(pi/2) q[{qubit}];\n"
        for qubit in [*range(0, QUBITS - 1, 2), *range(1, QUBITS - 1, 2)]:
            yield f"cx q[{qubit}],q[{qubit + 1}];\n"


def plan(program: Path, file: Path, gates: int) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen([program, "plan", file, "--json"], stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status != 0 or json.loads(output)["gates"] != gates:
        sys.exit(f"{program} did not plan {gates} gates")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def measure(program: Path, workload: Callable[[random.Random], Iterator[str]], gates: int, runs: int) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "circuit.qasm")
        lines = workload(random.Random(1))
        with file.open("w") as stream:
            stream.writelines(next(lines) for _ in range(1 + gates))
        costs = [plan(program, file, gates) for _ in range(runs)]
    return Cost(*(statistics.median(column) for column in zip(*costs, strict=True)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, nargs="?", default=Path("build/bin/ketwarp"))
    parser.add_argument("--runs", type=int, default=3, help="the median of how many (default 3)")
    arguments = parser.parse_args()
    print(f"{'file':18} {'gates':>10} {'time':>8} {'CPU time':>9} {'peak memory':>12}")
    met = True
    for workload in (random_gates, transpiled_layers):
        small, large = (measure(arguments.program, workload, gates, arguments.runs) for gates in SIZES)
        for gates, cost in zip(SIZES, (small, large), strict=True):
            print(
                f"{workload.__name__:18} {gates:10,} {cost.seconds:6.2f} s {cost.cpu_seconds:7.2f} s"
                f" {cost.mebibytes:8.0f} MiB"
            )
        growth = max(large.cpu_seconds / small.cpu_seconds, large.mebibytes / small.mebibytes)
        met = met and large.seconds < MOST_SECONDS and growth < MOST_GROWTH
    print(f"Under {MOST_SECONDS:g} s, and linear: {'yes' if met else 'NO'}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
