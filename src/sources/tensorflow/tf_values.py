"""Dtypes and attribute values, as plain data."""

from typing import Any

import tensorflow as tf
from tensorflow.core.framework import types_pb2

# Numbers from 100 are references to the same types.
FIRST_REFERENCE = 100
DTYPES = {n: tf.as_dtype(n).name for n in types_pb2.DataType.values() if 0 < n < FIRST_REFERENCE}


def dtype_name(number: int) -> str:
    return str(DTYPES.get(number % FIRST_REFERENCE, number))


def values(value: Any) -> list[Any]:
    """The types, strings, integers and booleans in an AttrValue."""
    match value.WhichOneof("value"):
        case "list":
            dtypes = [dtype_name(number) for number in value.list.type]
            strings = [item.decode(errors="replace") for item in value.list.s]
            return [*dtypes, *strings, *value.list.i, *value.list.b]
        case "type":
            return [dtype_name(value.type)]
        case "s":
            return [value.s.decode(errors="replace")]
        case "i":
            return [value.i]
        case "b":
            return [value.b]
    return []
