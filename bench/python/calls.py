#!/usr/bin/env python3
"""Times evaluations from Python, turn about with the same ones from C++, on one CPU thread.

Exits with 1 unless Python adds under 5 microseconds to each kind of call.
"""

import argparse
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import ketwarp as kw

MOST_MICROSECONDS = 5.0
ANGLE = 0.3
OBSERVABLE = "Z0 Z1 + 0.5 X0"
# Many short rounds, so that most pairs of them meet the same conditions.
ROUNDS = 301
CALLS = 50


def ansatz(parameters: int) -> kw.Circuit:
    """Small, so that the evaluation's own scatter does not hide the difference."""
    circuit = kw.Circuit(2)
    for index in range(parameters):
        circuit.gate("ry", [index % 2], [circuit.parameter(f"t{index}")]).gate("cx", [0, 1])
    return circuit


def seconds_a_call(call: Callable[[NDArray[np.float64]], object], point: NDArray[np.float64]) -> float:
    start = time.perf_counter()
    for _ in range(CALLS):
        call(point)
    return (time.perf_counter() - start) / CALLS


def compare(program: Path, parameters: int, kind: str) -> tuple[float, float, float]:
    """The median microseconds of a call from C++, of one from Python, and of their difference in a round."""
    circuit = ansatz(parameters)
    objective = kw.Objective(circuit, OBSERVABLE, backend="cpu", threads=1)
    call = objective if kind == "value" else objective.value_and_gradient
    point = np.full(parameters, ANGLE)
    rounds = []
    command = [str(program), circuit.to_text("json"), OBSERVABLE, str(ANGLE)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as native:
        assert native.stdin is not None
        assert native.stdout is not None
        for _ in range(ROUNDS):
            print(kind, CALLS, file=native.stdin, flush=True)
            seconds, value = map(float, native.stdout.readline().split())
            if abs(value - objective(point)) > 1e-12:
                sys.exit(f"C++ found {value}, but Python {objective(point)}")
            rounds.append((seconds * 1e6, seconds_a_call(call, point) * 1e6))
    return (
        statistics.median(cpp for cpp, _ in rounds),
        statistics.median(python for _, python in rounds),
        statistics.median(python - cpp for cpp, python in rounds),
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", nargs="?", type=Path, default=Path("build/bin/ketwarp_native_calls"))
    program = parser.parse_args().program
    print(f"{'call':<10}{'parameters':>10}{'C++':>12}{'Python':>12}{'added':>12}")
    most = 0.0
    for parameters in (2, 60):
        for kind in ("value", "gradient"):
            times = compare(program, parameters, kind)
            print(f"{kind:<10}{parameters:>10}" + "".join(f"{taken:>9.2f} us" for taken in times))
            most = max(most, times[-1])
    print(f"Python adds at most {most:.2f} us; the target is under {MOST_MICROSECONDS:g} us")
    return 0 if most < MOST_MICROSECONDS else 1


if __name__ == "__main__":
    sys.exit(main())
