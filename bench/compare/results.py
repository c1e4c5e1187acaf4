"""What was measured, and whether the simulators agree."""

import math
from dataclasses import dataclass, field

KETWARP = "ketwarp"
SINGLE = "ketwarp single"
TOLERANCE = 1e-10
SINGLE_TOLERANCE = 1e-4


@dataclass
class Timing:
    simulator: str
    setting: str
    mode: str
    seconds: float
    values: list[float] = field(default_factory=list)
    peak_bytes: int = 0
    passes: int = 0
    difference: float | None = None  # From the first timing of the same result.


@dataclass
class Case:
    section: str
    name: str
    qubits: int
    gates: int
    timings: list[Timing] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def best(self, mode: str, *simulators: str) -> Timing | None:
        """The fastest setting of these simulators, or of any peer if none is named."""
        chosen = simulators or {t.simulator for t in self.timings} - {KETWARP, SINGLE}
        timings = (t for t in self.timings if t.mode == mode and t.simulator in chosen)
        return min(timings, key=lambda timing: timing.seconds, default=None)

    def check_agreement(self) -> None:
        references: dict[str, Timing] = {}
        interpreted: dict[tuple[str, str], Timing] = {}
        for timing in (t for t in self.timings if t.values):
            label = f"{timing.simulator} ({timing.setting}, {timing.mode})"
            # A first run starts from zero.
            reference = references.setdefault("first" if timing.mode == "zero" else timing.mode, timing)
            difference = relative_difference(reference.values, timing.values)
            if not difference <= (SINGLE_TOLERANCE if timing.simulator == SINGLE else TOLERANCE):
                self.problems.append(f"{label} differs from {reference.simulator} by {difference:.1e}")
            if timing is not reference and math.isfinite(difference):
                timing.difference = difference
            key = (timing.simulator, timing.mode)
            if timing.setting == "interpreted":
                interpreted[key] = timing
            elif timing.setting == "compiled" and interpreted.get(key, timing).values != timing.values:
                self.problems.append(f"{label} is not the interpreted result, bit for bit")


@dataclass
class Results:
    command: str
    date: str
    threads: int
    hardware: dict[str, str] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)
    missing: dict[str, str] = field(default_factory=dict)  # With the reason.
    section_seconds: dict[str, float] = field(default_factory=dict)  # Of those that finished.
    cases: list[Case] = field(default_factory=list)

    def problems(self) -> list[str]:
        return [f"{case.section}, {case.name}: {problem}" for case in self.cases for problem in case.problems]


def relative_difference(expected: list[float], found: list[float]) -> float:
    """Over the largest value, since the amplitudes of a large state are all tiny."""
    scale = max(map(abs, expected))
    if len(expected) != len(found) or scale == 0 or not all(map(math.isfinite, expected + found)):
        return math.inf
    return max(abs(a - b) for a, b in zip(expected, found, strict=True)) / scale
