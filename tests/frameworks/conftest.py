"""These tests need ketwarp installed."""

import sys
from pathlib import Path

from tests.python.conftest import backend, gpu  # noqa: F401

# For its seeded circuits.
sys.path.append(str(Path(__file__).parents[1] / "interop"))
