"""Runs common ONNX ops on ONNX Runtime's CPU provider with every ordinary dtype, at several opsets.

With `--errors`, the line of a cell that does not run also has ONNX Runtime's message.
"""

import itertools
import json
import os
import resource
import signal
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnxruntime
from onnx import ModelProto, TensorProto, defs, helper
from onnx_calls import CALLS, Call

OPSETS = [13, 17, 21, 23]
INTEGERS = ["int64", "int32", "int8", "int16", "uint8", "uint16", "uint32", "uint64"]
ORDINARY = ["float32", "float16", "float64", *INTEGERS, "bool", "string"]
ONNX_NAMES = {"float32": "float", "float64": "double"}
DTYPES = {f"tensor({ONNX_NAMES.get(dtype, dtype)})": dtype for dtype in ORDINARY}
# Past this many combinations of dtypes, only one type param is varied at a time.
MOST_COMBINATIONS = 256
# Attributes that hold a number or free text, though it may look like a flag or a mode.
NOT_MODES = {"axis", "num_scan_inputs", "equation"}


@dataclass
class Cell:
    call: Call
    opset: int
    types: dict[str, str]
    model: ModelProto
    feed: dict[str, Any]


def number(dtype: str) -> int:
    return int(TensorProto.DataType.Value(ONNX_NAMES.get(dtype, dtype).upper()))


def retype(value: Any, dtype: str) -> Any:
    """The value as an array of the dtype. Raises ValueError if an exact value would change."""
    array = np.asarray(value)
    if dtype == "string":
        return array.astype(str).astype(object)
    if dtype == "bool" and isinstance(value, np.ndarray):
        return np.asarray(array % 2 == 0)
    typed = array.astype(dtype)
    if not np.array_equal(typed, array):
        raise ValueError(f"{dtype} cannot hold {value}")
    return typed


def given_inputs(call: Call, schema: defs.OpSchema) -> list[tuple[str, Any]]:
    """The type and the value of each input, up to the last that the call gives."""
    values = [*call.inputs, *(call.named.get(f.name) for f in schema.inputs[len(call.inputs) :])]
    while values[-1] is None:
        values.pop()
    # Inputs past the last formal one belong to it, as it is variadic.
    last = len(schema.inputs) - 1
    return [(schema.inputs[min(at, last)].type_str, value) for at, value in enumerate(values)]


def combinations(call: Call, schema: defs.OpSchema) -> list[dict[str, str]]:
    """The dtypes to try. A param that nothing in the call has stays at one dtype."""
    used = {param for param, value in given_inputs(call, schema) if value is not None}
    used |= {output.type_str for output in schema.outputs[: call.outputs]}
    choices = {}
    for param in schema.type_constraints:
        allowed = [dtype for name, dtype in DTYPES.items() if name in param.allowed_type_strs]
        choices[param.type_param_str] = allowed if param.type_param_str in used else allowed[:1]
    rows = [dict(zip(choices, row, strict=True)) for row in itertools.product(*choices.values())]
    if len(rows) > MOST_COMBINATIONS:
        rows = [row for row in rows if len(row.items() - rows[0].items()) <= 1]
    return rows


def build(call: Call, opset: int, types: dict[str, str]) -> tuple[ModelProto, dict[str, Any]]:
    """A model of one node, and what to feed it. Nothing is constant, so nothing is folded."""
    schema = defs.get_schema(call.op, opset)
    names, inputs, feed = [], [], {}
    for index, (param, value) in enumerate(given_inputs(call, schema)):
        names.append(name := "" if value is None else f"in{index}")
        if name:
            dtype = types.get(param) or DTYPES[param]
            feed[name] = retype(value, dtype)
            inputs.append(helper.make_tensor_value_info(name, number(dtype), feed[name].shape))
    numbers = {param: number(dtype) for param, dtype in types.items()}
    attrs = {
        name: value(numbers) if callable(value) else value
        for name, value in call.named.items()
        if name in schema.attributes
    }
    outputs = [helper.make_empty_tensor_value_info(f"out{at}") for at in range(call.outputs)]
    node = helper.make_node(call.op, names, [output.name for output in outputs], **attrs)
    graph = helper.make_graph([node], call.op, inputs, outputs)
    imports = [helper.make_opsetid("", opset)]
    return helper.make_model_gen_version(graph, opset_imports=imports), feed


def attempt(model: ModelProto, feed: dict[str, Any]) -> str:
    """The error, which is empty if the model runs."""
    try:
        session = onnxruntime.InferenceSession(
            model.SerializeToString(), providers=["CPUExecutionProvider"], enable_fallback=0
        )
        session.run(None, feed)
    except Exception as error:  # noqa: BLE001 (its errors have no common base)
        return str(error)
    return ""


def attempt_all(cells: list[Cell]) -> list[str]:
    """Attempts the cells in a child process, and in a new one after each that kills it."""
    errors: list[str] = []
    while len(errors) < len(cells):
        reader, writer = os.pipe()
        if (child := os.fork()) == 0:
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            onnxruntime.set_default_logger_severity(4)
            with open(writer, "w") as pipe:
                for cell in cells[len(errors) :]:
                    print(json.dumps(attempt(cell.model, cell.feed)), file=pipe, flush=True)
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


def exists(call: Call, opset: int) -> bool:
    """Whether the opset has the op, with everything that the call names."""
    if opset > defs.onnx_opset_version() or not defs.has(call.op, opset):
        return False
    schema = defs.get_schema(call.op, opset)
    return call.named.keys() <= {*schema.attributes, *(each.name for each in schema.inputs)}


def all_cells() -> Iterator[Cell]:
    for opset, call in itertools.product(OPSETS, CALLS):
        if exists(call, opset):
            for types in combinations(call, defs.get_schema(call.op, opset)):
                try:
                    model, feed = build(call, opset, types)
                except ValueError:
                    continue
                yield Cell(call, opset, types, model, feed)


def modes(call: Call) -> dict[str, str | int]:
    """The string modes and the flags that the call sets."""
    return {
        name: value
        for name, value in call.named.items()
        if name not in NOT_MODES and (isinstance(value, str) or value in (0, 1))
    }


def main() -> None:
    cells = list(all_cells())
    results = list(zip(cells, attempt_all(cells), strict=True))
    # A call that never runs may be wrong, or its opset too new for the wheel.
    working = {(id(cell.call), cell.opset) for cell, error in results if not error}
    for cell, error in results:
        if (id(cell.call), cell.opset) in working:
            question = {"op": cell.call.op, "device": "CPU", "opset": cell.opset}
            line = question | {"attrs": cell.types | modes(cell.call), "runs": not error}
            if error and "--errors" in sys.argv:
                line["error"] = error
            print(json.dumps(line))


if __name__ == "__main__":
    main()
