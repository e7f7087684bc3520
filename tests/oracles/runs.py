"""Runs common ops on the CPU with every ordinary dtype, through TensorFlow's public API."""

import json

import tensorflow as tf

ORDINARY = ["float16", "bfloat16", "float32", "float64", "complex64", "complex128", "bool", "string"]
ORDINARY += [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]

tf.config.set_soft_device_placement(False)


def report(op, attrs, **arguments):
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
