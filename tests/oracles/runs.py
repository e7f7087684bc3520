"""Runs common ops with every ordinary dtype, eagerly and compiled, through TensorFlow's public API.

With `--errors`, the line of a cell that does not run also has TensorFlow's message.
"""

import inspect
import itertools
import json
import os
import resource
import signal
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
# The answers are to be those of XLA's defaults.
os.environ.pop("TF_XLA_FLAGS", None)
os.environ.pop("XLA_FLAGS", None)

import numpy as np
import tensorflow as tf
from tensorflow.python.framework import op_def_registry
from tensorflow_calls import CALLS, Call

FLOATS = ["float32", "float16", "bfloat16", "float64", "complex64", "complex128"]
INTEGERS = ["int32", "int64", "int8", "int16", "uint8", "uint16", "uint32", "uint64"]
ORDINARY = [*FLOATS, *INTEGERS, "bool", "string"]
CPU, XLA = "CPU", "XLA_CPU_JIT"
# Past this many combinations of dtypes, only one type attribute is varied at a time.
MOST_COMBINATIONS = {CPU: 256, XLA: 8}
# Compiling takes most of the time, so one XLA cell in this many is left out.
XLA_THINNING = 5
SECONDS_FOR_A_CELL = 60


@dataclass
class Cell:
    call: Call
    device: str
    types: dict[str, str]
    inputs: list[Any]


def combinations(call: Call, device: str) -> list[dict[str, str]]:
    """The dtypes to try for the call's type attributes."""
    choices = {}
    for attr in op_def_registry.get(call.op).attr:
        if attr.type == "type":
            allowed = [tf.as_dtype(each).name for each in attr.allowed_values.list.type]
            choices[attr.name] = [each for each in ORDINARY if each in (allowed or ORDINARY)]
    rows = [dict(zip(choices, row, strict=True)) for row in itertools.product(*choices.values())]
    if len(rows) > MOST_COMBINATIONS[device]:
        rows = [row for row in rows if len(row.items() - rows[0].items()) <= 1]
    return [row for row in rows if device == CPU or "string" not in row.values()]


def retype(value: Any, dtype: str) -> Any:
    """The value as an array of the dtype. Raises ValueError if an exact value would change."""
    array = np.asarray(value)
    if dtype == "string":
        return array.astype(bytes).astype(object)
    if dtype == "bool" and isinstance(value, np.ndarray):
        return array % 2 == 0
    typed = array.astype(tf.as_dtype(dtype).as_numpy_dtype)
    if not np.array_equal(typed.astype(complex), array):
        raise ValueError(f"{dtype} cannot hold {value}")
    return typed


def typed_inputs(call: Call, types: dict[str, str]) -> list[Any]:
    inputs = []
    for arg, value in zip(op_def_registry.get(call.op).input_arg, call.inputs, strict=True):
        if arg.type == tf.resource:
            dtype = types.get("dtype") or types["T"]
        else:
            dtype = types[arg.type_attr] if arg.type_attr else tf.as_dtype(arg.type).name
        is_list = bool(arg.number_attr)
        inputs.append([retype(each, dtype) for each in value] if is_list else retype(value, dtype))
    return inputs


def all_cells() -> Iterator[Cell]:
    for device, call in itertools.product([CPU, XLA], CALLS):
        for types in combinations(call, device):
            try:
                inputs = typed_inputs(call, types)
            except ValueError:
                continue
            yield Cell(call, device, types, inputs)


def prepare(cell: Cell) -> Callable[[], Any]:
    """Makes the cell's tensors and variables, and returns what runs the op on them."""
    args = op_def_registry.get(cell.call.op).input_arg
    op = getattr(tf.raw_ops, cell.call.op)
    # The Python names of the inputs are not always the definition's, but their order is.
    names = list(inspect.signature(op).parameters)
    attrs = cell.call.attrs | {
        name: tf.as_dtype(dtype) for name, dtype in cell.types.items() if name in names
    }
    tensors = [
        tf.Variable(value) if arg.type == tf.resource else tf.nest.map_structure(tf.constant, value)
        for arg, value in zip(args, cell.inputs, strict=True)
    ]

    def apply(*inputs: Any) -> Any:
        handles = [each.handle if isinstance(each, tf.Variable) else each for each in inputs]
        result = op(**dict(zip(names, handles, strict=False)), **attrs)
        return None if isinstance(result, tf.Operation) else result

    run = tf.function(apply, jit_compile=True, autograph=False) if cell.device == XLA else apply
    return lambda: [each.numpy() for each in tf.nest.flatten(run(*tensors)) if each is not None]


def attempt(cell: Cell) -> str | None:
    """The error, which is empty if the op runs. None if the inputs cannot be built."""
    with tf.device("CPU"):
        try:
            run = prepare(cell)
        except tf.errors.OpError:
            return None
        try:
            run()
        except (tf.errors.OpError, TypeError, ValueError) as error:
            return f"{type(error).__name__}: {error}"
    return ""


def attempt_all(cells: list[Cell]) -> list[str | None]:
    """Attempts the cells in a child process, and in a new one after each that kills it.

    This process must never run an op: TensorFlow's threads would not survive the fork.
    """
    errors: list[str | None] = []
    while len(errors) < len(cells):
        reader, writer = os.pipe()
        if (child := os.fork()) == 0:
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            tf.config.set_soft_device_placement(False)
            with open(writer, "w") as pipe:
                for cell in cells[len(errors) :]:
                    signal.alarm(SECONDS_FOR_A_CELL)
                    print(json.dumps(attempt(cell)), file=pipe, flush=True)
            os._exit(0)
        os.close(writer)
        with open(reader) as pipe:
            errors.extend(map(json.loads, pipe))
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if code > 0:
            sys.exit(f"this script failed at {cells[len(errors)]}")
        if code < 0:
            errors.append(f"killed by {signal.Signals(-code).name}")
    return errors


def modes(call: Call) -> dict[str, str]:
    """The value of each enumerated string attribute."""
    return {
        attr.name: call.attrs.get(attr.name, attr.default_value.s.decode())
        for attr in op_def_registry.get(call.op).attr
        if attr.type == "string" and attr.allowed_values.list.s
    }


def main() -> None:
    tf.get_logger().setLevel("ERROR")
    cells = [cell for at, cell in enumerate(all_cells()) if cell.device == CPU or at % XLA_THINNING]
    results = list(zip(cells, attempt_all(cells), strict=True))
    # A call that never runs may be wrong. An op's calls differ only in layout, so any one that
    # runs vouches for the others.
    working = {(cell.call.op, cell.device) for cell, error in results if error == ""}
    for cell, error in results:
        if error is not None and (cell.call.op, cell.device) in working:
            attrs = cell.types | modes(cell.call)
            line = {"op": cell.call.op, "device": cell.device, "attrs": attrs, "runs": not error}
            if error and "--errors" in sys.argv:
                line["error"] = error
            print(json.dumps(line))


if __name__ == "__main__":
    main()
