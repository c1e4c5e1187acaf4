"""The failures for which neither Python nor NumPy has an exception."""


class InputError(ValueError):
    """An error at a place in a text. The message is `FILE:LINE:COLUMN: ...`, the source line and a caret."""

    def __init__(self, message: str, line: int = 0, column: int = 0) -> None:
        super().__init__(message)
        self.line = line
        self.column = column


class DeviceError(RuntimeError):
    """The GPU that was asked for cannot be used, or CUDA reported a failure."""
