#!/usr/bin/env python3
"""Times a whole UCCSD run from Python, turn about with the same one from C++.

Exits with 1 if Python takes over 5% longer. Run it from the repository's root.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

import ketwarp as kw

MOST_RATIO = 1.05


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="an FCIDUMP")
    parser.add_argument("--backend", choices=["cpu", "gpu"], default="cpu")
    parser.add_argument("--program", default="build/bin/ketwarp_chemistry_bench")
    parser.add_argument("--rounds", type=int, default=11)
    arguments = parser.parse_args()

    def from_python() -> tuple[float, float]:
        start = time.perf_counter()
        energy = kw.vqe(kw.Molecule.read(arguments.file), "uccsd", backend=arguments.backend).energy
        return time.perf_counter() - start, energy

    rounds = []
    for _ in range(arguments.rounds):
        native = json.loads(
            subprocess.check_output([arguments.program, arguments.file, "vqe", arguments.backend])
        )
        # Each side's first run warms it up.
        from_python()
        seconds, energy = from_python()
        if energy != native["energy"]:
            sys.exit(f"C++ found {native['energy']}, but Python {energy}")
        rounds.append((native["seconds"], seconds, seconds / native["seconds"]))
    in_cpp, in_python, ratio = map(statistics.median, zip(*rounds, strict=True))
    print(f"C++ {in_cpp:.4g} s, Python {in_python:.4g} s, ratio {ratio:.3f}")
    return int(ratio > MOST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
