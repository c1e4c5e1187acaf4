"""A `Function` as an operation of JAX, under `jit`, `vmap` and both modes of differentiation."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import jax  # type: ignore[import-not-found, unused-ignore]
import numpy as np

from .._arguments import Reals

if TYPE_CHECKING:
    from ._derivatives import Function


def apply(function: "Function", angles: Any) -> Any:
    def values(angles: Any) -> Any:
        return _called(function, function.size, angles)

    def forward(primals: Any, tangents: Any) -> Any:
        (angles,) = primals
        jacobian = apply(function.derivative(), angles).reshape(*angles.shape[:-1], function.size, -1)
        return apply(function, angles), (jacobian * tangents[0][..., None, :]).sum(axis=-1)

    def backward(angles: Any, weights: Any) -> Any:
        return (_called(function.product, angles.shape[-1], angles, weights),)

    if function.products is None:
        by_jacobian = jax.custom_jvp(values)
        by_jacobian.defjvp(forward)
        return by_jacobian(angles)
    # JAX cannot transpose a callback, so this has no forward mode and no second derivative. Both raise.
    by_product = jax.custom_vjp(values)
    by_product.defvjp(lambda angles: (values(angles), angles), backward)
    return by_product(angles)


def _called(function: Callable[..., Reals], size: int, angles: Any, *others: Any) -> Any:
    dtype = angles.dtype
    return jax.pure_callback(
        lambda *arrays: function(*map(np.asarray, arrays)).astype(dtype),
        jax.ShapeDtypeStruct((*angles.shape[:-1], size), dtype),
        angles,
        *others,
        vmap_method="broadcast_all",
    )
