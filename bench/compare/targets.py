"""Turns timings into ratios, and holds each against its target."""

from collections.abc import Iterator
from dataclasses import dataclass

from .results import KETWARP, SINGLE, Case, Results, Timing
from .runner import AER

# Times as fast as the best peer: in repeated runs, and in the first.
SPEEDUPS: dict[tuple[str, str], tuple[float | None, float | None]] = {
    ("standard", "qv30"): (2.6, 2),
    ("standard", "qft30"): (3.5, 2),
    ("standard", "hea30"): (3.5, 2),
    ("standard", "qaoa30"): (4, 2),
    ("standard", "grad26"): (40, 15),
    ("standard", "small15"): (22, None),
    ("others", "heisenberg_grid28"): (3, 2),
    **{("cpu", f"{name}24"): (2, None) for name in ("qv", "qft", "hea", "qaoa")},
    ("cpu", "grad20"): (5, None),
    ("cpu", "small15"): (4, None),
}
SPEEDUP_OVER_AER = 30
PLAIN_PASSES = {"shots": ("a million shots", 5), "energy": ("Ising energy", 3), "fft": ("cuFFT", None)}
MODES = {"first": "first run", "zero": "from zero", "dense": "dense state", "repeated": "repeated"}
GIB = 2**30


@dataclass(frozen=True)
class Row:
    section: str
    name: str
    qubits: int
    measure: str
    ours: str
    against: str
    ratio: float | None
    target: str = ""
    verdict: str = ""  # met, missed, not measured or invalid; empty without a target.
    speedup_target: float | None = None


def format_seconds(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 0.9995 else (1e3, "ms") if seconds >= 0.9995e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def format_ratio(ratio: float) -> str:
    return f"{ratio:.3g}" if ratio < 100 else f"{ratio:.0f}"


def time_of(timing: Timing | None) -> str:
    return format_seconds(timing.seconds) if timing else "missing"


def quotient(above: Timing | None, below: Timing | None) -> float | None:
    return above.seconds / below.seconds if above and below else None


def make_row(
    case: Case,
    cells: tuple[str, str, str],
    ratio: float | None,
    target: str,
    met: bool | None,
    speedup: float | None = None,
) -> Row:
    verdict = "not measured" if met is None else "met" if met else "missed"
    verdict = "invalid" if case.problems else verdict if target else ""
    return Row(case.section, case.name, case.qubits, *cells, ratio, target, verdict, speedup)


def speedup_row(
    case: Case, measure: str, ours: Timing | None, theirs: Timing | None, least: float | None
) -> Row:
    ratio = quotient(theirs, ours)
    against = f"{time_of(theirs)} ({theirs.simulator}, {theirs.setting})" if theirs else "missing"
    met = None if ratio is None or least is None else ratio >= least
    return make_row(case, (measure, time_of(ours), against), ratio, f"≥ {least}" if least else "", met, least)


def peer_rows(case: Case) -> Iterator[Row]:
    repeated, first = SPEEDUPS.get((case.section, case.name), (None, None))
    if case.section in ("others", "sweep") and case.gates >= 200 and repeated is None:
        repeated, first = 1.5 if case.qubits >= 20 else None, 2 if case.qubits >= 28 else None
    for mode, measure in MODES.items():
        if any(timing.mode == mode for timing in case.timings):
            least = first if mode == "first" else repeated
            yield speedup_row(case, measure, case.best(mode, KETWARP), case.best(mode), least)
    if (case.section, case.name) == ("cpu", "small15"):
        ours, aer = case.best("repeated", KETWARP), case.best("repeated", AER)
        yield speedup_row(case, "repeated, against Aer", ours, aer, SPEEDUP_OVER_AER)


def readout_rows(case: Case, plain: Timing | None) -> Iterator[Row]:
    for mode, (measure, most) in PLAIN_PASSES.items():
        ours = case.best(mode, KETWARP)
        ratio = quotient(ours, plain)
        met = None if ratio is None or most is None else ratio <= most
        cells = (f"{measure}, in plain passes", time_of(ours), time_of(plain))
        yield make_row(case, cells, ratio, f"≤ {most}" if most and case.qubits == 30 else "", met)


def precision_rows(case: Case) -> Iterator[Row]:
    single, double = case.best("dense", SINGLE), case.best("dense", KETWARP)
    yield speedup_row(case, "single against double", single, double, 1.5 if case.qubits == 30 else None)
    errors = [t.difference for t in case.timings if t.simulator == SINGLE and t.difference is not None]
    cells = ("error of single", f"{max(errors):.1e}" if errors else "missing", "double")
    yield make_row(case, cells, None, "≤ 1e-5", max(errors) <= 1e-5 if errors else None)


def memory_row(case: Case) -> Row:
    timing = case.best("first", KETWARP)
    vectors = 2 if case.name.startswith("grad") else 1
    states = vectors * (8 if case.name.endswith("single") else 16) << case.qubits
    peak = timing.peak_bytes if timing else None
    cells = (
        "peak memory",
        f"{peak / GIB:.3f} GiB" if peak else "missing",
        f"{states / GIB:.3f} GiB of state",
    )
    met = peak <= states + max(0.02 * states, GIB / 4) if peak else None
    return make_row(case, cells, peak / states if peak else None, "≤ 1.02, or 256 MiB more", met)


def auto_row(case: Case) -> Row:
    auto = next((t for t in case.timings if t.setting == "auto"), None)
    named = [t for t in case.timings if t.setting != "auto"]
    best = min(named, key=lambda timing: timing.seconds, default=None)
    cells = ("whole process, auto", time_of(auto), ", ".join(f"{t.setting} {time_of(t)}" for t in named))
    met = auto.seconds <= max(1.2 * best.seconds, best.seconds + 0.3) if auto and best else None
    return make_row(case, cells, quotient(auto, best), "≤ 1.2, or 0.3 s more", met)


def rows_of(results: Results) -> list[Row]:
    rows: list[Row] = []
    plain = None
    for case in results.cases:
        if case.section == "figures" and case.name.startswith("plain"):
            plain = min((t for t in case.timings if t.mode == "dense"), key=lambda t: t.seconds, default=None)
            rows.append(speedup_row(case, "one gate", case.best("dense", KETWARP), case.best("dense"), None))
        elif case.section == "figures":
            rows += readout_rows(case, plain)
        elif case.section == "precision":
            rows += precision_rows(case)
        elif case.section == "memory":
            rows.append(memory_row(case))
        elif case.section == "auto":
            rows.append(auto_row(case))
        elif case.section == "command":
            ours = case.best("process", KETWARP)
            met = ours.seconds < 0.03 if ours else None
            rows.append(make_row(case, ("whole process", time_of(ours), ""), None, "< 30 ms", met))
        else:
            rows += peer_rows(case)
    return rows
