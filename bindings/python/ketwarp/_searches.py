"""What VQE and QAOA share: the keywords of a search, and how it ended."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias, TypedDict

from ._arguments import Path, Reals
from ._workflow import Result, emitted


class Search(TypedDict, total=False):
    """The keywords of a search, which the manual's page on optimisers describes.

    checkpoint: a file that records the search. With resume=True, the search goes on from it.
    """

    optimizer: Literal["lbfgs", "cobyla", "bobyqa", "nelder-mead", "adam", "spsa", "natural-gradient"]
    tolerance: float
    max_iterations: int
    max_evaluations: int
    learning_rate: float
    regularization: float
    checkpoint: Path
    resume: bool


@dataclass(frozen=True, eq=False)
class SearchPoint:
    """Where a search stands. `start` counts from 0."""

    energy: float
    parameters: Reals
    iterations: int
    evaluations: int
    start: int


Callback: TypeAlias = Callable[[SearchPoint], object]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SearchResult(Result):
    """`history` has a row for each iteration: its start, and its value."""

    converged: bool
    stop_reason: str = field(repr=False)
    iterations: int = field(repr=False)
    evaluations: int
    history: Reals = field(repr=False)
    is_interrupted: bool = field(repr=False)


def native_callback(callback: Callback | None) -> Callable[[float, Reals, int, int, int], bool] | None:
    if callback is None:
        return None
    if not callable(callback):
        raise TypeError(f"callback must be a function of a SearchPoint, not {callback!r}")

    def goes_on(*point: Any) -> bool:
        answer = callback(SearchPoint(*point))
        return answer is None or bool(answer)

    return goes_on


def ended(report: dict[str, Any]) -> dict[str, Any]:
    if report["is_interrupted"]:
        report["warnings"].append("interrupted: this is the best result so far")
    return emitted(report)
