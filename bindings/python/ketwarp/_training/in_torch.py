"""An `Operation` in PyTorch, in both modes of differentiation and under `torch.func`."""

from collections.abc import Sequence
from typing import Any

import torch
from torch.utils.dlpack import to_dlpack

from .. import _core
from .operation import Arrays, Model, Operation, pull_back, push_forward


def apply(operation: Operation, arguments: Arrays) -> Sequence[Any]:
    """Takes the lightest way that serves, since a node can cost more than a small model does."""
    results: Sequence[Any]
    if torch._C._are_functorch_transforms_active():
        results = _MappedNode.apply(operation, *arguments)
    elif torch.is_grad_enabled() or torch.autograd.forward_ad._current_level >= 0:
        results = _Node.apply(operation, *arguments)
    else:
        results = _run(operation, *arguments)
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


def _run(operation: Operation, *arguments: Any) -> Arrays:
    first = arguments[0]
    if not isinstance(operation.model, Model) or not all(map(_is_readable, arguments)):
        found = operation(*(each.numpy(force=True) for each in arguments))
        return tuple(torch.from_numpy(each).to(first) for each in found)
    results = tuple(map(first.new_empty, operation.shapes(arguments)))
    stream = torch._C._cuda_getCurrentRawStream(first.get_device()) if first.is_cuda else 0
    packed = [to_dlpack(each.resolve_neg().contiguous()) for each in arguments]
    operation.model.native.run(operation.backward, packed, list(map(to_dlpack, results)), stream)
    return results


def _remember(context: Any, operation: Operation, *arguments: Any) -> None:
    context.operation = operation
    context.save_for_backward(*arguments)
    context.save_for_forward(*arguments)


class _Node(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(context: Any, *inputs: Any) -> Arrays:
        _remember(context, *inputs)
        return _run(*inputs)

    @staticmethod
    def backward(context: Any, *cotangents: Any) -> Arrays:
        wanted = context.needs_input_grad[1:]
        return None, *pull_back(apply, context.operation, context.saved_tensors, cotangents, wanted)

    @staticmethod
    def jvp(context: Any, _: None, *tangents: Any) -> Arrays:
        return tuple(
            push_forward(apply, context.operation, context.saved_tensors, tangents, torch.zeros_like)
        )


class _MappedNode(_Node):
    """The form that `torch.func` needs, for which PyTorch inspects a signature at each call."""

    forward = staticmethod(_run)  # type: ignore[assignment]

    @staticmethod
    def setup_context(context: Any, inputs: Any, _: Any) -> None:
        _remember(context, *inputs)

    @staticmethod
    def vmap(batch: Any, axes: Any, operation: Operation, *arguments: Any) -> Any:
        mapped = tuple(
            each.expand(batch.batch_size, *each.shape) if axis is None else each.movedim(axis, 0)
            for each, axis in zip(arguments, axes[1:], strict=True)
        )
        results = apply(operation, mapped)
        return results, (0,) * len(results)
