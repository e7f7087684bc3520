"""Loads single-node ONNX models with real shapes, built from the onnx package's definitions."""

import json
from collections.abc import Iterator
from typing import Any

import onnx
import onnxruntime
from onnx import helper

# A type, such as `tensor(float)`, for each param.
Types = dict[str, str]

ELEMENTS = [
    "float16",
    "bfloat16",
    "float",
    "double",
    "int8",
    "int16",
    "int32",
    "int64",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "bool",
    "string",
]
OPSETS = [7, 11, 13, 15, 17, 19, 21, 22, 24]
SHAPES = [[1, 2, 3, 3], [2, 2], [2]]

options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
onnxruntime.set_default_logger_severity(4)


def required(arguments: Any) -> list[Any]:
    return [argument for argument in arguments if argument.option.name != "Optional"]


def value_infos(arguments: Any, types: Types, prefix: str, shape: list[int] | None) -> list[Any]:
    infos = []
    for index, argument in enumerate(required(arguments)):
        spelling = types.get(argument.type_str, argument.type_str)
        element = spelling.removeprefix("tensor(").removesuffix(")")
        number = onnx.TensorProto.DataType.Value(element.upper())
        infos.append(helper.make_tensor_value_info(f"{prefix}{index}", number, shape))
    return infos


def loads(schema: Any, opset: int, types: Types, shape: list[int]) -> bool:
    inputs = value_infos(schema.inputs, types, "x", shape)
    outputs = value_infos(schema.outputs, types, "y", None)
    node = helper.make_node(
        schema.name, [each.name for each in inputs], [each.name for each in outputs]
    )
    graph = helper.make_graph([node], "test", inputs, outputs)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=9)
    try:
        onnxruntime.InferenceSession(
            model.SerializeToString(), options, ["CPUExecutionProvider"], enable_fallback=0
        )
    except Exception:  # noqa: BLE001 - the runtime's errors have no common base
        return False
    return True


def usual_type(allowed: list[str]) -> str:
    for spelling in ("tensor(int64)", "tensor(float)"):
        if spelling in allowed:
            return spelling
    return allowed[0]


def cases(schema: Any) -> Iterator[Types]:
    """Each element type in every param that allows it, and a usual type in the others."""
    for element in ELEMENTS:
        tensor = f"tensor({element})"
        types = {}
        for param in schema.type_constraints:
            allowed = param.allowed_type_strs
            types[param.type_param_str] = tensor if tensor in allowed else usual_type(allowed)
        if tensor in types.values() and all(each.startswith("tensor") for each in types.values()):
            yield types


def is_simple(schema: Any) -> bool:
    """Whether its required inputs alone settle every type, and it needs no attribute."""
    if schema.deprecated or any(attr.required for attr in schema.attributes.values()):
        return False
    settled = {argument.type_str for argument in required(schema.inputs)}
    return all(
        param.type_param_str in settled or len(param.allowed_type_strs) == 1
        for param in schema.type_constraints
    )


def report(schema: Any, opset: int) -> None:
    """Prints each question about the op with its answer."""
    lines = []
    for types in cases(schema):
        loaded = any(loads(schema, opset, types, shape) for shape in SHAPES)
        lines.append(
            {"op": schema.name, "device": "CPU", "opset": opset, "attrs": types, "loads": loaded}
        )
    # If no dtype loads, the model may be at fault.
    if any(line["loads"] for line in lines):
        for line in lines:
            print(json.dumps(line))


for name in sorted({schema.name for schema in onnx.defs.get_all_schemas() if not schema.domain}):
    for opset in OPSETS:
        if onnx.defs.has(name, opset) and is_simple(schema := onnx.defs.get_schema(name, opset)):
            report(schema, opset)
