"""Times ketwarp beside its peers, checks that they agree, and writes results.json, .md and .svg."""

import argparse
import json
import os
import shlex
import sys
import tempfile
import time
from dataclasses import asdict
from pathlib import Path

from .chart import to_svg
from .programs import ROOT, ProgramError
from .results import Results
from .runner import Runner
from .sections import SECTIONS, Scope
from .table import summary, to_markdown
from .targets import rows_of

PROGRAM = "python3 -m bench.compare"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog=PROGRAM, description=__doc__)
    add = parser.add_argument
    add(
        "--sections",
        nargs="+",
        choices=SECTIONS,
        default=list(SECTIONS),
        metavar="NAME",
        help=", ".join(SECTIONS),
    )
    add(
        "--circuits",
        nargs="+",
        type=Path,
        default=[],
        metavar="FILE",
        help="more for the two 'others' sections",
    )
    add("--out", type=Path, default=ROOT / "build/bench", metavar="FOLDER", help="build/bench by default")
    add("--build", type=Path, default=ROOT / "build", metavar="FOLDER", help="build by default")
    add("--python", default=sys.executable, metavar="PROGRAM", help="the Python that has the CPU peers")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)), metavar="N", help="all by default")
    add(
        "--gpu-qubits", type=int, default=30, choices=range(8, 41, 2), metavar="N", help="even; 30 by default"
    )
    add(
        "--cpu-qubits", type=int, default=24, choices=range(8, 41, 2), metavar="N", help="even; 24 by default"
    )
    add("--sweep-step", type=int, default=2, metavar="N", help="qubits between sizes; 2 by default")
    add("--effort", type=float, default=1, metavar="X", help="scales the time spent on repeated runs")
    arguments = parser.parse_args()
    if not 0 <= arguments.effort <= 1000:
        parser.error("--effort must be from 0 to 1000")
    if min(arguments.threads, arguments.sweep_step) < 1:
        parser.error("--threads and --sweep-step must be at least 1")
    for path in arguments.circuits:
        if not path.is_file():
            parser.error(f"there is no file {path}")
    return arguments


def save(results: Results, folder: Path) -> None:
    rows = rows_of(results)
    document = {"format": 1, **asdict(results), "rows": [asdict(row) for row in rows]}
    for case in document["cases"]:
        for timing in case["timings"]:
            del timing["values"]
    texts = {
        "json": json.dumps(document, indent=1),
        "md": to_markdown(results, rows),
        "svg": to_svg(results, rows),
    }
    for suffix, text in texts.items():
        partial = folder / "results.partial"
        partial.write_text(text, encoding="utf-8", errors="replace")
        partial.replace(folder / f"results.{suffix}")


def run(arguments: argparse.Namespace, scratch: Path) -> Results:
    results = Results(f"{PROGRAM} {shlex.join(sys.argv[1:])}", time.strftime("%Y-%m-%d"), arguments.threads)
    # Not resolved, which would leave a virtual environment.
    python = str(Path(arguments.python).absolute()) if os.sep in arguments.python else arguments.python
    runner = Runner(arguments.build.resolve(), python, scratch, arguments.effort, results)
    scope = Scope(arguments.gpu_qubits, arguments.cpu_qubits, arguments.sweep_step, arguments.circuits)
    devices = [d for d in sorted({SECTIONS[name][0] for name in arguments.sections}) if runner.look_for(d)]
    arguments.out.mkdir(parents=True, exist_ok=True)
    for name in dict.fromkeys(arguments.sections):
        device, section = SECTIONS[name]
        if device not in devices:
            continue
        start = time.monotonic()
        for case in section(runner, scope):
            results.cases.append(case)
            save(results, arguments.out)
            print(
                f"{time.monotonic() - start:4.0f} s  {name}: {case.name}",
                *case.problems,
                sep="; ",
                flush=True,
            )
        results.section_seconds[name] = time.monotonic() - start
        save(results, arguments.out)
    return results


def main() -> int:
    arguments = parse_arguments()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            results = run(arguments, Path(scratch))
    except (ProgramError, OSError) as error:
        print(f"{PROGRAM}: {error}", file=sys.stderr)
        return 3
    except KeyboardInterrupt:
        return 130
    print(*summary(results, rows_of(results)), sep="\n")
    if not results.cases:
        return 3
    print(f"Wrote {arguments.out / 'results'}.json, .md and .svg")
    return 1 if results.problems() else 0


if __name__ == "__main__":
    sys.exit(main())
