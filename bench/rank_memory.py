#!/usr/bin/env python3
"""Measures each rank's peak memory against its share of the state.

On the CPU that is the resident memory. On a GPU, which all ranks share and nothing else may use, it is the
ranks' mean of what nvidia-smi sees, less what they take for a tiny state: CUDA's own contexts.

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
LEAST_SEEN_SHARE = 0.9  # A lower peak means that the measurement failed.
MOST_EXCESS_SHARE = 0.05
MOST_EXCESS_BYTES = 256 * MIB
AS_RANK = "--as-rank"
TINY_QUBITS = 12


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


def launch(ranks: int, command: list[str]) -> None:
    launcher = ["mpirun", "--oversubscribe", "-n", str(ranks)]
    subprocess.run([*launcher, *command], stdout=subprocess.DEVNULL, check=True)


def highest_host_peak(ranks: int, command: list[str], folder: Path) -> int:
    report = folder / "peaks.txt"
    report.write_text("")
    launch(ranks, [sys.executable, __file__, AS_RANK, str(report), *command])
    found = [int(line) for line in report.read_text().split()]
    if len(found) != ranks:
        sys.exit(f"{len(found)} of {ranks} ranks reported")
    return max(found)


def mean_gpu_peak(ranks: int, command: list[str], folder: Path) -> int:
    report = folder / "samples.txt"
    query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits", "--loop-ms=10"]
    with report.open("w") as stream, subprocess.Popen(query, stdout=stream) as sampler:
        try:
            launch(ranks, command)
        finally:
            sampler.terminate()
    return MIB * max(map(int, report.read_text().split())) // ranks


def works(qubits: int, backend: str, folder: Path) -> dict[str, tuple[int, list[str]]]:
    """The arguments of each, after the number of state vectors that it takes."""
    file, state = folder / f"circuit{qubits}.qasm", str(folder / f"state{qubits}.npy")
    file.write_text(circuit(qubits))
    common = [str(file), "--param=a=0.3", f"--backend={backend}", "--distribute=state"]
    observable = ["--observable", f"X0 X{qubits - 1} + Z1 Y{qubits - 2}"]
    return {
        "read out": (1, ["run", *common, *observable, "--shots=1000", "--top=4"]),
        "save": (1, ["run", *common, "--amplitude=0", "--save-state", state]),
        "load": (1, ["run", *common, "--amplitude=0", "--initial-state", state]),
        "gradient": (2, ["gradient", *common, *observable]),
    }


def main() -> int:
    if sys.argv[1:2] == [AS_RANK]:
        return run_as_rank(sys.argv[2], sys.argv[3:])
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", nargs="?", default="build/bin/ketwarp")
    parser.add_argument("--qubits", type=int, default=27, help="default 27")
    parser.add_argument("--ranks", type=int, nargs="+", default=[2, 4], help="default 2 4")
    parser.add_argument("--backend", choices=["cpu", "gpu"], default="cpu", help="default cpu")
    arguments = parser.parse_args()
    qubits: int = arguments.qubits
    met = True
    print(f"{'work':10} {'ranks':>5} {'share':>13} {'peak':>13} {'excess':>13}")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        peak_of, contexts = highest_host_peak, dict.fromkeys(arguments.ranks, 0)
        if arguments.backend == "gpu":
            _, tiny = works(TINY_QUBITS, "gpu", folder)["read out"]
            peak_of = mean_gpu_peak
            contexts = {ranks: peak_of(ranks, [arguments.program, *tiny], folder) for ranks in contexts}
        for work, (vectors, command) in works(qubits, arguments.backend, folder).items():
            for ranks in arguments.ranks:
                share = vectors * (AMPLITUDE_BYTES << qubits) // ranks
                peak = peak_of(ranks, [arguments.program, *command], folder) - contexts[ranks]
                excess = peak - share
                if peak < LEAST_SEEN_SHARE * share:
                    sys.exit(f"{work} on {ranks} ranks: {peak / MIB:.0f} MiB cannot have held the state")
                print(f"{work:10} {ranks:5}", *(f"{size / MIB:9.0f} MiB" for size in (share, peak, excess)))
                met = met and excess <= max(MOST_EXCESS_SHARE * share, MOST_EXCESS_BYTES)
    if arguments.backend == "gpu":
        print(f"Left out: up to {max(contexts.values()) / MIB:.0f} MiB a rank for CUDA's context")
    print(f"Within 5% or 256 MiB of the share: {'yes' if met else 'NO'}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
