"""These tests need ketwarp installed."""

import os
import sys
from pathlib import Path

import pytest

import ketwarp

# For its seeded circuits.
sys.path.append(str(Path(__file__).parents[1] / "interop"))


@pytest.fixture(params=["cpu", "gpu"])
def backend(request):
    if request.param == "gpu" and len(ketwarp.list_devices()) == 1:
        assert "KETWARP_REQUIRE_GPU" not in os.environ, "there is no usable GPU"
        pytest.skip("there is no usable GPU")
    return request.param
