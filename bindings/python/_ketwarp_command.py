"""Starts the `ketwarp` program, which lies in the package, without the wait for importing that."""

import os
import signal
import sys


def main() -> None:
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(__file__.removesuffix("_ketwarp_command.py") + "ketwarp/_program", ["ketwarp", *sys.argv[1:]])
