"""Qiskit's primitives on ketwarp. They take the place of those in `qiskit_aer.primitives`."""

from ._estimator import EstimatorV2
from ._sampler import SamplerV2

__all__ = ["EstimatorV2", "SamplerV2"]
