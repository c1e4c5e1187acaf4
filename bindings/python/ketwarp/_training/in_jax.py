"""An `Operation` as a primitive of JAX, under `jit`, `vmap` and both modes of differentiation."""

from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from .operation import Arrays, Operation, pull_back, push_forward

_primitive = Primitive("ketwarp")
_primitive.multiple_results = True


def apply(operation: Operation, arguments: Arrays) -> Sequence[Any]:
    results: Sequence[Any] = _primitive.bind(*arguments, operation=operation)
    return results


def _on_host(*arguments: Any, operation: Operation) -> list[Any]:
    return [each.astype(arguments[0].dtype) for each in operation(*arguments)]


def _eagerly(*arguments: Any, operation: Operation) -> list[Any]:
    """Without a callback, which would be compiled anew each time, and would wrap any error."""
    return list(map(jnp.asarray, _on_host(*arguments, operation=operation)))


def _types(*arguments: Any, operation: Operation) -> list[Any]:
    return [jax.core.ShapedArray(shape, arguments[0].dtype) for shape in operation.shapes(arguments)]


def _compiled(*arguments: Any, operation: Operation) -> Any:
    types = [jax.ShapeDtypeStruct(shape, arguments[0].dtype) for shape in operation.shapes(arguments)]
    return jax.pure_callback(lambda *arrays: _on_host(*arrays, operation=operation), types, *arguments)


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
mlir.register_lowering(_primitive, mlir.lower_fun(_compiled, multiple_results=True))
ad.primitive_jvps[_primitive] = _forward_mode
ad.primitive_transposes[_primitive] = _transposed
batching.primitive_batchers[_primitive] = _mapped
