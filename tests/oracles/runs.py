"""Runs common ops on the CPU with every ordinary dtype, through TensorFlow's public API."""

import json
from typing import Any

import tensorflow as tf

FLOATS = ["float16", "bfloat16", "float32", "float64", "complex64", "complex128"]
INTEGERS = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
ORDINARY = [*FLOATS, "bool", "string", *INTEGERS]

tf.config.set_soft_device_placement(False)


def report(op: str, attrs: dict[str, str], **arguments: Any) -> None:
    """Runs the op, and prints the question with its answer."""
    try:
        with tf.device("CPU"):
            getattr(tf.raw_ops, op)(**arguments)
        runs = True
    except tf.errors.UnimplementedError:
        runs = False
    print(json.dumps({"op": op, "device": "CPU", "attrs": attrs, "runs": runs}))


for dtype in ORDINARY:
    x = tf.zeros([3, 4], dtype)
    report("Identity", {"T": dtype}, input=x)
    report("Shape", {"T": dtype}, input=x)
    report("Reshape", {"T": dtype}, tensor=x, shape=[12])
    report("Transpose", {"T": dtype}, x=x, perm=[1, 0])
    report("ExpandDims", {"T": dtype}, input=x, axis=0)
    report("Tile", {"T": dtype}, input=x, multiples=[1, 3])
    for target in ORDINARY:
        report("Cast", {"SrcT": dtype, "DstT": target}, x=x, DstT=target)
