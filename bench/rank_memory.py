#!/usr/bin/env python3
"""Measures each rank's peak resident memory, on the CPU, against its share of the state.

Exits with 1 if any rank exceeds its share by more than both 5% and 256 MiB.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

MIB = 2**20
AMPLITUDE_BYTES = 16
MOST_EXCESS_SHARE = 0.05
MOST_EXCESS_BYTES = 256 * MIB
AS_RANK = "--as-rank"


def run_as_rank(report: str, command: list[str]) -> int:
    """mpirun starts this in place of each rank, since only a parent learns a process's peak."""
    status = subprocess.call(command)
    with Path(report).open("a") as stream:
        print(1024 * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=stream)
    return status


def circuit(qubits: int) -> str:
    """Every qubit is mixed twice, so those that name the rank have to be exchanged."""
    layer = [f"ry(a + {q}) q[{q}]; cx q[{q}], q[{(q + 1) % qubits}];" for q in range(qubits)]
    return "\n".join([f'OPENQASM 3.0; include "stdgates.inc"; input float a; qubit[{qubits}] q;', *layer * 2])


def peaks(ranks: int, command: list[str], folder: Path) -> list[int]:
    report = folder / "peaks.txt"
    report.write_text("")
    launcher = ["mpirun", "--oversubscribe", "-n", str(ranks), sys.executable, __file__, AS_RANK, str(report)]
    subprocess.run([*launcher, *command], stdout=subprocess.DEVNULL, check=True)
    found = [int(line) for line in report.read_text().split()]
    if len(found) != ranks:
        sys.exit(f"{len(found)} of {ranks} ranks reported")
    return found


def main() -> int:
    if sys.argv[1:2] == [AS_RANK]:
        return run_as_rank(sys.argv[2], sys.argv[3:])
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", nargs="?", default="build/bin/ketwarp")
    parser.add_argument("--qubits", type=int, default=27, help="default 27")
    parser.add_argument("--ranks", type=int, nargs="+", default=[2, 4], help="default 2 4")
    arguments = parser.parse_args()
    qubits: int = arguments.qubits
    observable = ["--observable", f"X0 X{qubits - 1} + Z1 Y{qubits - 2}"]
    met = True
    print(f"{'work':10} {'ranks':>5} {'share':>13} {'highest peak':>13} {'excess':>13}")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        file, state = folder / "circuit.qasm", str(folder / "state.npy")
        file.write_text(circuit(qubits))
        common = [str(file), "--param=a=0.3", "--backend=cpu", "--distribute=state"]
        # With the number of state vectors that each takes.
        works = {
            "read out": (1, ["run", *common, *observable, "--shots=1000", "--top=4"]),
            "save": (1, ["run", *common, "--amplitude=0", "--save-state", state]),
            "load": (1, ["run", *common, "--amplitude=0", "--initial-state", state]),
            "gradient": (2, ["gradient", *common, *observable]),
        }
        for work, (vectors, command) in works.items():
            for ranks in arguments.ranks:
                share = vectors * (AMPLITUDE_BYTES << qubits) // ranks
                peak = max(peaks(ranks, [arguments.program, *command], folder))
                excess = peak - share
                print(f"{work:10} {ranks:5}", *(f"{size / MIB:9.0f} MiB" for size in (share, peak, excess)))
                met = met and excess <= max(MOST_EXCESS_SHARE * share, MOST_EXCESS_BYTES)
    print(f"Within 5% or 256 MiB of the share: {'yes' if met else 'NO'}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
