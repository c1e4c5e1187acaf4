"""What the commands' functions share: a progress bar, messages, and results that print briefly."""

import re
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from ._devices import Options
from ._errors import warn

_QUIET_SECONDS = 0.5
_MOST_SHOWN = 6


class ProgressBar:
    """Shows once the work has taken a while. By default, only a terminal or a notebook gets one."""

    def __init__(self, title: str, is_wanted: bool | None) -> None:
        is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self._is_wanted = is_watched if is_wanted is None else is_wanted
        self._title = title
        self._due = time.monotonic() + _QUIET_SECONDS
        self._bar: Any = None

    def __call__(self, done: float, value: float | None) -> None:
        if not self._is_wanted or time.monotonic() < self._due:
            return
        if self._bar is None:
            from tqdm import tqdm

            self._bar = tqdm(
                desc=self._title, total=1, leave=False, bar_format="{l_bar}{bar}| {elapsed}{postfix}"
            )
        self._bar.n = min(max(done, 0), 1)
        self._bar.set_postfix_str("" if value is None else f"{value:.10g}")

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


@contextmanager
def working(title: str, progress: bool | None) -> Iterator[ProgressBar]:
    bar = ProgressBar(title, progress)
    try:
        yield bar
    except ValueError as error:
        if type(error) is ValueError:
            error.args = (_with_keywords(str(error)),)
        raise
    finally:
        bar.close()


def _with_keywords(message: str) -> str:
    """The library names a setting as the command line does."""
    return re.sub(r"(?<= )--([a-z]+(?:-[a-z]+)*)\b", lambda found: found[1].replace("-", "_"), message)


def take_options(keywords: Mapping[str, Any]) -> tuple[Options, dict[str, Any]]:
    """Those of every simulation, and the others."""
    options: Any = {name: value for name, value in keywords.items() if name in Options.__optional_keys__}
    return options, {name: value for name, value in keywords.items() if name not in options}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result:
    """`backend` and `space` are those that ran. Its `warnings` have been emitted."""

    backend: str = field(repr=False)
    space: str = field(repr=False)
    warnings: list[str] = field(repr=False)

    def __repr__(self) -> str:
        values = {each.name: getattr(self, each.name) for each in fields(self) if each.repr}
        shown = [
            f"{name}={_brief(value)}"
            for name, value in values.items()
            if value is not None and _brief(value) not in ("[]", "{}")
        ]
        return f"{type(self).__name__}({', '.join(shown)})"


def _brief(value: object) -> str:
    if isinstance(value, np.ndarray):
        return (
            f"<{' x '.join(map(str, value.shape))} numbers>"
            if value.size > _MOST_SHOWN
            else _brief(value.tolist())
        )
    if isinstance(value, list | dict) and len(value) > _MOST_SHOWN:
        return f"<{len(value)} items>"
    if isinstance(value, list):
        return f"[{', '.join(map(_brief, value))}]"
    return f"{value:.12g}" if isinstance(value, float) else repr(value)


def emitted(report: dict[str, Any]) -> dict[str, Any]:
    report["warnings"] = [_with_keywords(message) for message in report["warnings"]]
    for message in report["warnings"]:
        warn(message)
    return report
