"""A `Function` as an operation of PyTorch."""

from typing import TYPE_CHECKING, Any

import torch  # type: ignore[import-not-found, unused-ignore]

if TYPE_CHECKING:
    from ._derivatives import Function


def is_traced(tensor: Any) -> bool:
    """Neither forward mode nor `torch.func` sets `requires_grad`."""
    return bool(
        tensor.requires_grad
        or torch._C._functorch.is_functorch_wrapped_tensor(tensor)
        or torch.autograd.forward_ad.unpack_dual(tensor).tangent is not None
    )


def apply(function: "Function", angles: Any) -> Any:
    return _Call.apply(angles, function)


def _jacobian(angles: Any, function: "Function") -> Any:
    return apply(function.derivative(), angles).reshape(*angles.shape[:-1], function.size, -1)


class _Call(torch.autograd.Function):  # type: ignore[misc, unused-ignore]
    @staticmethod
    def forward(angles: Any, function: "Function") -> Any:
        return torch.tensor(function(angles.numpy(force=True)), device=angles.device)

    @staticmethod
    def setup_context(context: Any, inputs: Any, _: Any) -> None:
        angles, context.function = inputs
        context.jacobian = None
        context.save_for_backward(angles)
        context.save_for_forward(angles)

    @staticmethod
    def backward(context: Any, weights: Any) -> Any:
        (angles,), function = context.saved_tensors, context.function
        if torch.is_grad_enabled():  # This derivative may itself be differentiated.
            jacobian = _jacobian(angles, function)
        elif function.products is not None:
            found = function.product(angles.numpy(force=True), weights.numpy(force=True))
            return torch.tensor(found, device=angles.device), None
        else:
            if context.jacobian is None:
                context.jacobian = _jacobian(angles, function)
            jacobian = context.jacobian
        return (weights.unsqueeze(-2) @ jacobian).squeeze(-2), None

    @staticmethod
    def jvp(context: Any, tangents: Any, _: Any) -> Any:
        return (_jacobian(context.saved_tensors[0], context.function) @ tangents.unsqueeze(-1)).squeeze(-1)

    @staticmethod
    def vmap(_: Any, axes: Any, angles: Any, function: "Function") -> Any:
        return apply(function, angles.movedim(axes[0], 0)), 0
