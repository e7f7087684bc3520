"""TensorFlow's own kernel lookup.

`ask` prints questions about every op with their answers; with `--plain`, only those without mixed lists
or other attributes. `answer` answers such questions from another version, with null if they do not fit.
`look-up` only does the lookups, for the benchmark.
"""

import itertools
import json
import math
import random
import sys

import tensorflow as tf
from tensorflow.core.framework import node_def_pb2, op_def_pb2, types_pb2
from tensorflow.python.client import pywrap_tf_session
from tensorflow.python.framework import kernels
from tensorflow.python.util import _pywrap_kernel_registry

DEVICES = ["CPU", "GPU", "XLA_CPU_JIT", "XLA_GPU_JIT"]
MAX_COMBINATIONS = 1100
SAMPLE = 100

tf.constant(1.0)
NUMBERS = {tf.as_dtype(n).name: n for n in types_pb2.DataType.values() if 0 < n < 100}
NAMES = {number: name for name, number in NUMBERS.items()}
OPS = {
    op.name: op
    for op in op_def_pb2.OpList.FromString(pywrap_tf_session.TF_GetBuffer(pywrap_tf_session.TF_GetAllOpList())).op
}


KINDS = {name: {attr.name: attr.type for attr in op.attr} for name, op in OPS.items()}


def params(op):
    return {
        attr.name: [NAMES[n] for n in attr.allowed_values.list.type] or list(NUMBERS)
        for attr in op.attr
        if "type" in attr.type
    }


def conditions(op):
    """For each other attribute that a kernel constrains, the values named and one more."""
    found = {}
    for kernel in kernels.get_registered_kernels_for_op(op.name).kernel:
        for constraint in kernel.constraint:
            values = constraint.allowed_values.list
            named = {*(s.decode() for s in values.s), *values.i, *values.b}
            if named:
                other = "NCHW" if values.s else 7 if values.i else not values.b[0]
                found[constraint.name] = found.get(constraint.name, set()) | named | {other}
    return {name: sorted(values) for name, values in found.items()}


def found(op, device, attrs):
    # For a node with this name, a miss skips a slow error message.
    node = node_def_pb2.NodeDef(name="_Mkl", op=op, device=f"/device:{device}:0")
    kinds = KINDS[op]
    for name, value in attrs.items():
        if kinds[name] == "list(type)":
            node.attr[name].list.SetInParent()
            node.attr[name].list.type.extend(NUMBERS[item] for item in value)
        elif kinds[name] == "type":
            node.attr[name].type = NUMBERS[value]
        else:
            setattr(node.attr[name], kinds[name][0], value.encode() if isinstance(value, str) else value)
    return bool(_pywrap_kernel_registry.TryFindKernelClass(node.SerializeToString()))


def combinations(op, choices, rng):
    if math.prod(map(len, choices.values())) <= MAX_COMBINATIONS and all(attr.type != "list(type)" for attr in op.attr):
        return itertools.product(*choices.values())
    # Random combinations seldom have a kernel, so some are drawn from the registrations.
    drawn = [[rng.choice(values) for values in choices.values()] for _ in range(SAMPLE)]
    for kernel in sorted(kernels.get_registered_kernels_for_op(op.name).kernel, key=str):
        own = {each.name: [NAMES[n] for n in each.allowed_values.list.type] for each in kernel.constraint}
        drawn.append(
            [rng.choice([v for v in own.get(name, []) if v in values] or values) for name, values in choices.items()]
        )
    return drawn


def ask(plain):
    rng = random.Random(2502)
    for op in sorted(OPS.values(), key=lambda op: op.name):
        other = conditions(op)
        if plain and other:
            continue
        choices = params(op) | other
        lists = [attr.name for attr in op.attr if attr.type == "list(type)"]
        for combination in combinations(op, choices, rng):
            attrs = dict(zip(choices, combination, strict=True))
            for name in lists:
                length = 1 if plain else rng.choice([0, 1, 1, 2])
                attrs[name] = [attrs[name], rng.choice(choices[name])][:length]
            for device in DEVICES:
                yield {"op": op.name, "device": device, "attrs": attrs, "found": found(op.name, device, attrs)}


def answer(questions):
    shapes = {name: (params(op), conditions(op)) for name, op in OPS.items()}
    for question in questions:
        allowed, other = shapes.get(question["op"], (None, None))
        attrs = question["attrs"]
        if allowed is None:
            yield False
        elif other or allowed.keys() != attrs.keys():
            yield None
        else:
            valid = all(
                (value[0] if isinstance(value, list) else value) in allowed[name] for name, value in attrs.items()
            )
            yield valid and found(question["op"], question["device"], attrs)


if __name__ == "__main__":
    questions = (json.loads(line) for line in sys.stdin)
    if sys.argv[1] == "ask":
        lines = ask("--plain" in sys.argv)
    elif sys.argv[1] == "answer":
        lines = answer(list(questions))
    else:
        lines = (found(question["op"], question["device"], question["attrs"]) for question in list(questions))
    sys.stdout.write("".join(json.dumps(line) + "\n" for line in lines))
