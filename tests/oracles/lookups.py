"""TensorFlow's own kernel lookup.

ask          Prints questions about every op, with their answers.
ask --plain  Only those without mixed lists or other attributes.
answer       Answers such questions from another version, with null if they do not fit.
look-up      Only does the lookups, for the benchmark.
"""

import itertools
import json
import math
import random
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import tensorflow as tf
from tensorflow.core.framework import node_def_pb2, op_def_pb2, types_pb2
from tensorflow.python.client import pywrap_tf_session
from tensorflow.python.framework import kernels
from tensorflow.python.util import _pywrap_kernel_registry

Json = dict[str, Any]
# The values to try for each attribute.
Choices = dict[str, list[Any]]

DEVICES = ["CPU", "GPU", "XLA_CPU_JIT", "XLA_GPU_JIT"]
MAX_COMBINATIONS = 1100
SAMPLE = 100

# XLA registers its kernels only once something has run.
tf.constant(1.0)
NUMBERS = {tf.as_dtype(n).name: n for n in types_pb2.DataType.values() if 0 < n < 100}
NAMES = {number: name for name, number in NUMBERS.items()}
OP_LIST = pywrap_tf_session.TF_GetBuffer(pywrap_tf_session.TF_GetAllOpList())
OPS = {op.name: op for op in op_def_pb2.OpList.FromString(OP_LIST).op}
KINDS = {name: {attr.name: attr.type for attr in op.attr} for name, op in OPS.items()}


def allowed_dtypes(attr_or_constraint: Any) -> list[str]:
    return [NAMES[number] for number in attr_or_constraint.allowed_values.list.type]


def params(op: Any) -> Choices:
    """The dtypes that each type param may take."""
    return {
        attr.name: allowed_dtypes(attr) or list(NUMBERS) for attr in op.attr if "type" in attr.type
    }


def list_params(op: Any) -> list[str]:
    return [attr.name for attr in op.attr if attr.type == "list(type)"]


def conditions(op: Any) -> Choices:
    """For each other attribute that a kernel constrains, the values named and one more."""
    choices: dict[str, set[Any]] = {}
    for kernel in kernels.get_registered_kernels_for_op(op.name).kernel:
        for constraint in kernel.constraint:
            named = constraint.allowed_values.list
            if named.s:
                values = {*(item.decode() for item in named.s), "NCHW"}
            elif named.i:
                values = {*named.i, 7}
            elif named.b:
                values = {False, True}
            else:
                continue
            choices.setdefault(constraint.name, set()).update(values)
    return {name: sorted(values) for name, values in choices.items()}


def found(op: str, device: str, attrs: Json) -> bool:
    """Whether TensorFlow finds a kernel for such a node."""
    # For a node with this name, a miss skips a slow error message.
    node = node_def_pb2.NodeDef(name="_Mkl", op=op, device=f"/device:{device}:0")
    kinds = KINDS[op]
    for name, value in attrs.items():
        if kinds[name] == "list(type)":
            node.attr[name].list.SetInParent()
            node.attr[name].list.type.extend(NUMBERS[item] for item in value)
        elif kinds[name] == "type":
            node.attr[name].type = NUMBERS[value]
        elif kinds[name] == "string":
            node.attr[name].s = value.encode()
        elif kinds[name] == "int":
            node.attr[name].i = value
        else:
            node.attr[name].b = value
    return bool(_pywrap_kernel_registry.TryFindKernelClass(node.SerializeToString()))


def combinations(op: Any, choices: Choices, rng: random.Random) -> Iterable[Sequence[Any]]:
    """Every combination of the choices, or a sample if there are too many."""
    count = math.prod(len(values) for values in choices.values())
    if count <= MAX_COMBINATIONS and not list_params(op):
        return itertools.product(*choices.values())
    drawn = [[rng.choice(values) for values in choices.values()] for _ in range(SAMPLE)]
    # Random combinations seldom have a kernel, so some are drawn from the registrations.
    for kernel in sorted(kernels.get_registered_kernels_for_op(op.name).kernel, key=str):
        drawn.append(draw_for_kernel(kernel, choices, rng))
    return drawn


def draw_for_kernel(kernel: Any, choices: Choices, rng: random.Random) -> list[Any]:
    constraints = {each.name: allowed_dtypes(each) for each in kernel.constraint}
    combination = []
    for name, values in choices.items():
        served = [dtype for dtype in constraints.get(name, []) if dtype in values]
        combination.append(rng.choice(served or values))
    return combination


def ask(*, plain: bool) -> Iterator[Json]:
    rng = random.Random(2502)
    for _, op in sorted(OPS.items()):
        other = conditions(op)
        if plain and other:
            continue
        choices = params(op) | other
        lists = list_params(op)
        for combination in combinations(op, choices, rng):
            attrs = dict(zip(choices, combination, strict=True))
            for name in lists:
                length = 1 if plain else rng.choice([0, 1, 1, 2])
                attrs[name] = [attrs[name], rng.choice(choices[name])][:length]
            for device in DEVICES:
                has_kernel = found(op.name, device, attrs)
                yield {"op": op.name, "device": device, "attrs": attrs, "found": has_kernel}


def answer(questions: list[Json]) -> Iterator[bool | None]:
    params_of = {name: params(op) for name, op in OPS.items()}
    with_conditions = {name for name, op in OPS.items() if conditions(op)}
    for question in questions:
        op, attrs = question["op"], question["attrs"]
        if op not in OPS:
            yield False
        elif op in with_conditions or params_of[op].keys() != attrs.keys():
            yield None
        else:
            yield is_valid(attrs, params_of[op]) and found(op, question["device"], attrs)


def is_valid(attrs: Json, allowed: Choices) -> bool:
    """Whether the op's definition allows the dtypes of a plain question."""
    for name, value in attrs.items():
        dtype = value[0] if isinstance(value, list) else value
        if dtype not in allowed[name]:
            return False
    return True


def results(command: str) -> Iterator[Any]:
    if command == "ask":
        return ask(plain="--plain" in sys.argv)
    questions = [json.loads(line) for line in sys.stdin]
    if command == "answer":
        return answer(questions)
    return (found(each["op"], each["device"], each["attrs"]) for each in questions)


if __name__ == "__main__":
    sys.stdout.write("".join(json.dumps(result) + "\n" for result in results(sys.argv[1])))
