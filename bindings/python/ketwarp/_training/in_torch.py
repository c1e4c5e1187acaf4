"""An `Operation` in PyTorch, in both modes of differentiation and under `torch.func`."""

from collections.abc import Sequence
from typing import Any

import torch

from .. import _core
from .operation import Arrays, Model, Operation, pull_back, push_forward


def apply(operation: Operation, arguments: Arrays) -> Sequence[Any]:
    results: Sequence[Any] = _Node.apply(operation, *arguments)
    return results


def is_traced(tensor: Any) -> bool:
    """Neither forward mode nor `torch.func` sets `requires_grad`."""
    return bool(
        tensor.requires_grad
        or torch._C._functorch.is_functorch_wrapped_tensor(tensor)
        or torch.autograd.forward_ad.unpack_dual(tensor).tangent is not None
    )


def _is_readable(tensor: Any) -> bool:
    """Forward mode's zeros have no memory."""
    is_at_hand = tensor.is_cpu or (tensor.is_cuda and _core.can_use_gpu())
    return is_at_hand and tensor.dtype in (torch.float32, torch.float64) and not tensor._is_zerotensor()


class _Node(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(operation: Operation, *arguments: Any) -> Arrays:
        first = arguments[0]
        if not isinstance(operation.model, Model) or not all(map(_is_readable, arguments)):
            found = operation(*(each.numpy(force=True) for each in arguments))
            return tuple(torch.from_numpy(each).to(first) for each in found)
        results = tuple(map(first.new_empty, operation.shapes(arguments)))
        stream = torch.cuda.current_stream(first.device).cuda_stream if first.is_cuda else 0
        packed = [each.detach().resolve_neg().contiguous() for each in arguments]
        operation.model.native.run(operation.backward, packed, results, stream)
        return results

    @staticmethod
    def setup_context(context: Any, inputs: Any, _: Any) -> None:
        context.operation, *arguments = inputs
        context.save_for_backward(*arguments)
        context.save_for_forward(*arguments)

    @staticmethod
    def backward(context: Any, *cotangents: Any) -> Arrays:
        wanted = context.needs_input_grad[1:]
        return None, *pull_back(apply, context.operation, context.saved_tensors, cotangents, wanted)

    @staticmethod
    def jvp(context: Any, _: None, *tangents: Any) -> Arrays:
        return tuple(
            push_forward(apply, context.operation, context.saved_tensors, tangents, torch.zeros_like)
        )

    @staticmethod
    def vmap(batch: Any, axes: Any, operation: Operation, *arguments: Any) -> Any:
        mapped = tuple(
            each.expand(batch.batch_size, *each.shape) if axis is None else each.movedim(axis, 0)
            for each, axis in zip(arguments, axes[1:], strict=True)
        )
        results = apply(operation, mapped)
        return results, (0,) * len(results)
