"""Qiskit's primitives and a back end on ketwarp. They take the place of Aer's."""

from ._estimator import EstimatorV2
from ._sampler import SamplerV2
from ._simulator import Simulator

__all__ = ["EstimatorV2", "SamplerV2", "Simulator"]
