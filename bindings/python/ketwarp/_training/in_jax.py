"""An `Operation` as a primitive of JAX, under `jit`, `vmap` and both modes of differentiation."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from .. import _core
from . import xla
from .operation import Arrays, Model, Operation, pull_back, push_forward

_primitive = Primitive("ketwarp")
_primitive.multiple_results = True


def apply(operation: Operation, arguments: Arrays) -> Sequence[Any]:
    results: Sequence[Any] = _primitive.bind(*arguments, operation=operation)
    return results


def _on_host(*arguments: Any, operation: Operation) -> list[Any]:
    return [each.astype(arguments[0].dtype) for each in operation(*arguments)]


def _eagerly(*arguments: Any, operation: Operation) -> list[Any]:
    """Through the host. A program would have to be compiled, and would wrap any error."""
    return list(map(jnp.asarray, _on_host(*arguments, operation=operation)))


def _types(*arguments: Any, operation: Operation) -> list[Any]:
    return [jax.core.ShapedArray(shape, arguments[0].dtype) for shape in operation.shapes(arguments)]


def _called_back(*arguments: Any, operation: Operation) -> Any:
    types = [jax.ShapeDtypeStruct(shape, arguments[0].dtype) for shape in operation.shapes(arguments)]
    return jax.pure_callback(lambda *arrays: _on_host(*arrays, operation=operation), types, *arguments)


def _lowered(context: Any, *arguments: Any, operation: Operation, platform: str | None) -> Any:
    is_at_hand = platform == "cpu" or (platform == "cuda" and _core.can_use_gpu())
    if is_at_hand and isinstance(operation.model, Model):
        return xla.lowered(context, arguments, operation.model, operation.backward)
    return mlir.lower_fun(_called_back, multiple_results=True)(context, *arguments, operation=operation)


def _forward_mode(arguments: Any, tangents: Any, operation: Operation) -> Any:
    changes = tuple(None if isinstance(each, ad.Zero) else each for each in tangents)
    arguments = tuple(arguments)
    return apply(operation, arguments), push_forward(apply, operation, arguments, changes, jnp.zeros_like)


def _transposed(cotangents: Any, *arguments: Any, operation: Operation) -> list[Any]:
    wanted = list(map(ad.is_undefined_primal, arguments))
    found = pull_back(apply, operation, arguments, tuple(map(ad.instantiate_zeros, cotangents)), wanted)
    return [each if is_wanted else None for each, is_wanted in zip(found, wanted, strict=True)]


def _mapped(arguments: Any, axes: Any, operation: Operation) -> Any:
    pairs = list(zip(arguments, axes, strict=True))
    size = next(each.shape[axis] for each, axis in pairs if axis is not None)
    in_front = tuple(
        jnp.broadcast_to(each, (size, *each.shape)) if axis is None else jnp.moveaxis(each, axis, 0)
        for each, axis in pairs
    )
    results = apply(operation, in_front)
    return results, [0] * len(results)


_primitive.def_impl(_eagerly)
_primitive.def_abstract_eval(_types)
for _platform in (None, "cpu", "cuda"):
    mlir.register_lowering(_primitive, partial(_lowered, platform=_platform), platform=_platform)
ad.primitive_jvps[_primitive] = _forward_mode
ad.primitive_transposes[_primitive] = _transposed
batching.primitive_batchers[_primitive] = _mapped
