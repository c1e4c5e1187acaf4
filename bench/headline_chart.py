"""Draws the README's chart, docs/headline.svg, from the tables of docs/performance.md."""

import re
from pathlib import Path
from typing import NamedTuple

import matplotlib as mpl
from matplotlib.figure import Figure

DOCS = Path(__file__).parents[1] / "docs"
COLOURS = {"H200": "#009e73", "2 CPU cores": "#0072b2"}


class Job(NamedTuple):
    title: str
    peer: str
    hardware: str
    row: str
    column: int

    def ratio(self, page: str) -> str:
        """The last number of its cell."""
        (line,) = (line for line in page.splitlines() if line.startswith(f"| {self.row} |"))
        return str(re.findall(r"[\d.]+", line.split("|")[self.column])[-1])


JOBS = [
    Job("Random circuit, 30 qubits", "cuStateVec", "H200", "`qv30`", 5),
    Job("Gradient, 26 qubits", "cuStateVec", "H200", "`grad26`", 4),
    Job("Training step, 12 qubits", "plain JAX", "H200", "12 x 1,024", 4),
    Job("Random circuit, 24 qubits", "best of Qulacs, Aer, Lightning", "2 CPU cores", "`qv24`", 4),
    Job("Exact energy, 24 qubits", "PySCF", "2 CPU cores", "`exact`, `h12`", 4),
    Job("LUCJ energy, 24 qubits", "ffsim", "2 CPU cores", "one LUCJ energy, `h12`", 4),
    Job("Training step, 9 qubits", "PennyLane's default.qubit", "2 CPU cores", "layer, 9 qubits", 4),
    Job("Noisy shots, 12 qubits", "Aer", "2 CPU cores", "noisy, 193 operations", 4),
    Job("Shallow circuit, 100 qubits", "Aer's MPS", "2 CPU cores", "brickwork, 100 qubits", 3),
]


def main() -> None:
    page = (DOCS / "performance.md").read_text(encoding="utf-8")
    mpl.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "ketwarp"})
    figure = Figure(figsize=(8.5, 3.2), layout="constrained")
    axes = figure.add_subplot()
    for hardware, colour in COLOURS.items():
        jobs = [job for job in JOBS if job.hardware == hardware]
        bars = axes.barh(
            [job.title for job in jobs],
            [float(job.ratio(page)) - 1 for job in jobs],
            left=1,
            color=colour,
            label=hardware,
        )
        axes.bar_label(bars, [f"{job.ratio(page)}x {job.peer}" for job in jobs], padding=4)
    axes.set(xscale="log", xlim=(1, 500), title="How many times as fast as the best peer measured")
    axes.set_xticks([1, 3, 10, 30, 100], ["1", "3", "10", "30", "100"])
    axes.minorticks_off()
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="center right", frameon=False)
    figure.savefig(DOCS / "headline.svg", metadata={"Creator": None, "Date": None})


if __name__ == "__main__":
    main()
