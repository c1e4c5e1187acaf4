"""Circuits as differentiable functions and layers of PyTorch."""

import math
from typing import Any, Unpack

import numpy as np
import torch

from ._circuits import AnyCircuit
from ._training import in_torch
from ._training.function import Function, Signature

__all__ = ["Layer", "function"]


class function(Function):
    __doc__ = Function.__doc__
    _apply = in_torch.apply
    _arrays = torch

    def _converted(self, data: Any, weights: Any) -> tuple[Any, Any]:
        tensors = [each for each in (data, weights) if isinstance(each, torch.Tensor)]
        if len({each.device for each in tensors}) > 1:
            raise RuntimeError(
                f"expected all tensors on one device, but found {data.device} and {weights.device}"
            )
        if len(tensors) == 2 and data.dtype == weights.dtype in (torch.float32, torch.float64):
            return data, weights
        is_double = any(each.dtype in (torch.float64, torch.complex128) for each in tensors) or not tensors
        real = torch.float64 if is_double else torch.float32
        device = tensors[0].device if tensors else None

        def converted(array: Any) -> Any:
            tensor = (
                torch.as_tensor(np.asarray([] if array is None else array))
                if not isinstance(array, torch.Tensor)
                else array
            )
            return tensor.to(device, real.to_complex() if tensor.is_complex() else real)

        return converted(data), converted(weights)


class Layer(torch.nn.Module):  # type: ignore[misc]
    """A `function`, with the same keywords, that owns its `weights`. They start uniform from 0 to 2 pi."""

    def __init__(self, circuit: AnyCircuit, *, dtype: Any = None, **signature: Unpack[Signature]) -> None:
        super().__init__()
        self.function = function(circuit, **signature)
        self.weights = torch.nn.Parameter(torch.empty(len(self.function.weights), dtype=dtype))
        self.reset_parameters()

    def reset_parameters(self) -> None:
        """Draws the weights anew, from PyTorch's generator."""
        torch.nn.init.uniform_(self.weights, 0, 2 * math.pi)

    def forward(self, data: Any = None) -> Any:
        """From [..., column] to [..., output]."""
        return self.function(data, self.weights)

    def extra_repr(self) -> str:
        return repr(self.function)
