"""The results as Markdown."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby

from .results import Results
from .targets import Row, format_ratio

TITLES = {
    "standard": "GPU: the standard workloads",
    "others": "GPU: other circuits",
    "sweep": "GPU: every size",
    "figures": "Other figures",
    "auto": "Choosing a back end",
    "cpu": "CPU: the standard workloads",
    "cpu-others": "CPU: other circuits",
}
COLUMNS = ("workload", "measure", "ketwarp", "against", "ratio", "target", "verdict")


def as_text(text: str) -> str:
    """File names and error messages must not become markup."""
    return re.sub(r"([\\`*_\[\]<>|&~])", r"\\\1", " ".join(text.split()))


def line_of(cells: Iterable[str]) -> str:
    return f"| {' | '.join(map(as_text, cells))} |"


def row_line(row: Row) -> str:
    ratio = "" if row.ratio is None else format_ratio(row.ratio)
    return line_of((row.name, row.measure, row.ours, row.against, ratio, row.target, row.verdict))


def summary(results: Results, rows: Sequence[Row]) -> list[str]:
    verdicts = Counter(row.verdict for row in rows if row.verdict)
    lines = [f"Missing: {name} ({reason})" for name, reason in results.missing.items()]
    lines += [f"FAILED: {problem}" for problem in results.problems()]
    lines.append(
        "Targets: " + (", ".join(f"{n} {verdict}" for verdict, n in sorted(verdicts.items())) or "none")
    )
    return lines


def to_markdown(results: Results, rows: Sequence[Row]) -> str:
    facts = [
        f"{results.date}: {results.command}",
        f"{', '.join(results.hardware.values())}; {results.threads} threads",
        ", ".join(f"{name} {version}" for name, version in results.versions.items()),
        *summary(results, rows),
    ]
    lines = ["# Benchmark", "", *(f"- {as_text(fact)}" for fact in facts)]
    for title, group in groupby(rows, lambda row: TITLES.get(row.section, TITLES["figures"])):
        lines += ["", f"## {title}", "", line_of(COLUMNS), "|---" * len(COLUMNS) + "|", *map(row_line, group)]
    return "\n".join(lines) + "\n"
