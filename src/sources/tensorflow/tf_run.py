"""Runs the calls that probes are made of."""

from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.python.eager import context, execute
from worker import Json


def run(
    op: str, device: str, types: dict[str, str], attrs: Json, inputs: list[Json], outputs: int
) -> Json:
    """Executes one op eagerly on one device."""
    attrs = attrs | {name: tf.as_dtype(dtype).as_datatype_enum for name, dtype in types.items()}
    flat_attrs = tuple(item for pair in attrs.items() for item in pair)
    try:
        tensors = [tensor(**each) for each in inputs]
    except (TypeError, ValueError, tf.errors.OpError):
        return {"unbuilt": None}
    try:
        with tf.device(f"/device:{device}:0"):
            results = execute.quick_execute(op, outputs, tensors, flat_attrs, context.context())
        return {"ran": [result.shape.num_elements() for result in results]}
    except Exception as error:  # noqa: BLE001 - the caller judges it
        return {"failed": str(error)}


def tensor(dtype: str, shape: list[int], values: list[int]) -> Any:
    items = np.resize(values, shape)
    if dtype == "string":
        return tf.constant(items.astype(str))
    wanted = tf.as_dtype(dtype)
    if not wanted.is_numpy_compatible:
        raise TypeError(f"no {dtype} tensor can be made from numbers")
    return tf.constant(items.astype(wanted.as_numpy_dtype), wanted)
