#!/usr/bin/env python3
"""Times chemistry in sectors against its targets, beside its peers. Exits with 1 if a target is missed.

Run it from the repository's root. docs/performance.md describes the method.
"""

import argparse
import json
import re
import subprocess
import sys
import time
from pathlib import Path

import cpu_peers

SAME_ENERGY = 1e-7
SPINS = 28


class Bench:
    def __init__(self, programs: Path, files: Path, backend: str) -> None:
        self.programs, self.files, self.backend = programs, files, backend
        self.missed = False

    def chain(self, atoms: int) -> Path:
        path = self.files / f"h{atoms}.fcidump"
        if not path.exists():
            cpu_peers.write_hydrogen_chain(atoms, path)
        return path

    def spin_ring(self) -> Path:
        path = self.files / f"heis{SPINS}.pauli"
        if not path.exists():
            path.write_text("".join(f"1 {p}{i} {p}{(i + 1) % SPINS}\n" for i in range(SPINS) for p in "XYZ"))
        return path

    def evaluation(self, atoms: int, ansatz: str) -> dict[str, float]:
        words = [self.programs / "ketwarp_chemistry_bench", self.chain(atoms), ansatz, self.backend]
        return dict(json.loads(subprocess.check_output(list(map(str, words)))))

    def command(self, words: str, file: Path, program: Path | None = None) -> tuple[float, float]:
        """The seconds of the whole process, and its energy."""
        line = [str(program or self.programs / "ketwarp"), *words.split(), "--hamiltonian", str(file)]
        start = time.perf_counter()
        output = subprocess.check_output([*line, "--backend", self.backend, "--json"])
        seconds, found = time.perf_counter() - start, json.loads(output)
        if not found["converged"]:
            raise SystemExit(f"{words} did not converge on {file}")
        return seconds, found["energy"]

    def report(self, name: str, figure: float, goal: float | None, beside: str, unit: str = "s") -> None:
        is_missed = goal is not None and figure > goal
        self.missed |= is_missed
        wanted = "" if goal is None else f"goal {goal:.4g} {unit}{' MISSED' if is_missed else ''}"
        print(f"{name:<32}{figure:>10.4g} {unit:<3}{wanted:<24}{beside}", flush=True)

    def compare(
        self, name: str, ours: tuple[float, float], theirs: tuple[float, float], times: float
    ) -> None:
        if abs(ours[1] - theirs[1]) > SAME_ENERGY:
            raise SystemExit(f"{name}: the energy is {ours[1]}, and the peer's {theirs[1]}")
        beside = f"peer {theirs[0]:.4g} s, {theirs[0] / ours[0]:.1f} times; energy {ours[1]:.10f}"
        self.report(name, ours[0], theirs[0] / times, beside)


def run_probe(probe: Path, file: Path) -> tuple[float, float]:
    """The quickest of the lines on which it prints "in all T ms; energy E"."""
    output = subprocess.check_output([sys.executable, str(probe), str(file)], text=True)
    forms = re.findall(r"in all +([\d.]+) ms; energy ([-\d.]+)", output)
    return min((float(taken) / 1e3, float(energy)) for taken, energy in forms)


def on_gpu(bench: Bench, probe: Path | None, match: str) -> None:
    for atoms in [each for each in (10, 12, 14, 16) if re.search(match, f"UCCSD gradient, h{each}")]:
        name, found = f"UCCSD gradient, h{atoms}", bench.evaluation(atoms, "uccsd")
        if probe:
            bench.compare(name, (found["seconds"], found["energy"]), run_probe(probe, bench.chain(atoms)), 1)
        else:
            bench.report(name, found["seconds"], None, f"energy {found['energy']:.10f}")
    for words, file, goal in [
        ("vqe --ansatz uccsd", bench.chain(14), 5),
        ("vqe --ansatz uccsd", bench.chain(16), 90),
        ("exact", bench.chain(14), 3),
        ("exact", bench.chain(16), 30),
        (f"exact --electrons {SPINS // 2}", bench.spin_ring(), 3),
        ("vqe --ansatz adapt", bench.chain(8), 1.5),
        ("vqe --ansatz adapt --max-excitations 2000", bench.chain(12), None),
    ]:
        if re.search(match, name := f"{' '.join(words.split()[:3])}, {file.stem}"):
            seconds, energy = bench.command(words, file)
            bench.report(name, seconds, goal, f"energy {energy:.10f}")
    if not re.search(match, "UCCSD gradient, h18"):
        return
    found = bench.evaluation(18, "uccsd")
    beside = f"in {found['seconds']:.3g} s; energy {found['energy']:.10f}"
    bench.report("UCCSD gradient, h18", found["bytes"] / 1e9, 80, beside, "GB")


def on_cpu(bench: Bench, earlier: Path | None) -> None:
    for atoms, repeats in ((10, 5), (12, 1)):
        ours = min(bench.command("exact", bench.chain(atoms)) for _ in range(repeats))
        bench.compare(
            f"exact, h{atoms}",
            ours,
            min(cpu_peers.pyscf_fci(bench.chain(atoms)) for _ in range(repeats)),
            1.5,
        )
    found = bench.evaluation(12, "lucj")
    bench.compare(
        "LUCJ energy, h12", (found["seconds"], found["energy"]), cpu_peers.ffsim_lucj(bench.chain(12)), 3
    )
    search = ("vqe --ansatz uccsd", bench.chain(10))
    if earlier:
        bench.compare("vqe --ansatz uccsd, h10", bench.command(*search), bench.command(*search, earlier), 20)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backend", choices=["gpu", "cpu"])
    parser.add_argument(
        "--bin", type=Path, default=Path("build/bin"), help="the folder of ketwarp's programs"
    )
    parser.add_argument(
        "--files", type=Path, default=Path("build/molecules"), help="of hN.fcidump, made if missing"
    )
    parser.add_argument(
        "--probe", type=Path, help="a Python program that times the same UCCSD gradient on a GPU"
    )
    parser.add_argument("--earlier", type=Path, help="the ketwarp program of 0.1.0")
    parser.add_argument("--match", default="", metavar="PATTERN", help="on a GPU, only the rows that match")
    arguments = parser.parse_args()
    arguments.files.mkdir(parents=True, exist_ok=True)
    bench = Bench(arguments.bin, arguments.files, arguments.backend)
    if arguments.backend == "gpu":
        on_gpu(bench, arguments.probe, arguments.match)
    else:
        on_cpu(bench, arguments.earlier)
    return int(bench.missed)


if __name__ == "__main__":
    sys.exit(main())
