"""Makes the inputs of a probe."""

import functools
import json
import math
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.python.eager import context
from tensorflow.python.framework import ops
from worker import Json, UnbuiltError

CPU = "/device:CPU:0"

# A compiled function cannot return these.
HANDLES = (tf.resource, tf.variant)


def variable(spec: Json, dtype: Any) -> Any:
    """The handle of a fresh variable."""
    value = new_tensor(spec["value"], spec["shape"], dtype)
    try:
        name = context.anonymous_name()
        handle = tf.raw_ops.VarHandleOp(dtype=dtype, shape=value.shape, shared_name=name)
        tf.raw_ops.AssignVariableOp(resource=handle, value=value)
    except tf.errors.OpError as error:
        raise UnbuiltError(f"no {dtype.name} variable can be made") from error
    return handle


def tensor(spec: Json, dtype: Any) -> Any:
    return cached_tensor(json.dumps([spec["value"], spec["shape"]]), dtype)


@functools.cache
def cached_tensor(spec: str, dtype: Any) -> Any:
    """Equal inputs are one argument, so that the compiler does equal work once."""
    value, shape = json.loads(spec)
    return new_tensor(value, shape, dtype)


def new_tensor(value: Any, shape: list[int] | None, dtype: Any) -> Any:
    items = np.array(value) if shape is None else np.resize(value, shape)
    if dtype == tf.string:
        return tf.constant(items.astype(str))
    if dtype in HANDLES:
        return handles(items.shape, dtype)
    if items.dtype.kind == "U":
        # JSON has no other way to write "nan".
        items = items.astype(float)
    converted = items.astype(dtype.as_numpy_dtype)
    plain = converted[dtype.name] if converted.dtype.names else converted
    kept = plain if dtype.is_complex else plain.astype(float)
    if not np.array_equal(kept, items, equal_nan=True):
        raise UnbuiltError(f"the values do not survive the change to {dtype.name}")
    return ops.EagerTensor(before_poison(converted), CPU, dtype.as_datatype_enum)


def handles(shape: tuple[int, ...], dtype: Any) -> Any:
    """A tensor of empty optionals, or of handles to one variable."""
    is_variant = dtype == tf.variant
    one = (
        tf.raw_ops.OptionalNone()
        if is_variant
        else variable({"value": 1, "shape": None}, tf.float32)
    )
    return tf.reshape(tf.raw_ops.Pack(values=[one] * math.prod(shape)), shape)


def before_poison(items: Any) -> Any:
    """A copy with set bits behind it, so that a kernel that reads too far never runs by luck."""
    alignment = 64
    memory = np.full(items.nbytes + 3 * alignment, 0x7F, np.uint8)
    start = -memory.ctypes.data % alignment
    copy = memory[start : start + items.nbytes].view(items.dtype).reshape(items.shape)
    copy[...] = items
    return copy
