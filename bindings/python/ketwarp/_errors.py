"""Warnings, and the failures for which neither Python nor NumPy has an exception."""

import inspect
import warnings

_LIBRARIES = ("ketwarp", "pennylane", "qiskit")


class InputError(ValueError):
    """An error at a place in a text. The message is `FILE:LINE:COLUMN: ...`, the source line and a caret."""

    def __init__(self, message: str, line: int = 0, column: int = 0) -> None:
        super().__init__(message)
        self.line = line
        self.column = column


class DeviceError(RuntimeError):
    """The GPU that was asked for cannot be used, or CUDA reported a failure."""


def warn(message: str) -> None:
    """Attributes the message to the nearest caller that is outside ketwarp and the frameworks it serves."""
    level, frame = 1, inspect.currentframe()
    while frame is not None and frame.f_globals.get("__name__", "").partition(".")[0] in _LIBRARIES:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, stacklevel=level)
