"""Single shots from the engine's counts."""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

# [shot][classical bit]
Bits: TypeAlias = NDArray[np.uint8]


def shuffled(counts: Mapping[str, int], rng: np.random.Generator) -> Bits:
    """Shots are independent, so every order of them is as likely."""
    digits = np.frombuffer("".join(counts).encode(), np.uint8).reshape(len(counts), -1)
    order = rng.permutation(np.repeat(np.arange(len(counts)), list(counts.values())))
    return digits[order, ::-1] & np.uint8(1)
