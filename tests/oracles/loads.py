"""Loads single-node ONNX models with real shapes, built from the onnx package's own definitions."""

import json

import onnx
import onnxruntime
from onnx import helper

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


def loads(schema, opset, types, shape):
    def infos(arguments, prefix, shape):
        kept = [argument for argument in arguments if argument.option.name != "Optional"]
        elements = [types.get(argument.type_str, argument.type_str)[7:-1] for argument in kept]
        return [
            helper.make_tensor_value_info(f"{prefix}{index}", onnx.TensorProto.DataType.Value(element.upper()), shape)
            for index, element in enumerate(elements)
        ]

    inputs, outputs = infos(schema.inputs, "x", shape), infos(schema.outputs, "y", None)
    node = helper.make_node(schema.name, [each.name for each in inputs], [each.name for each in outputs])
    graph = helper.make_graph([node], "test", inputs, outputs)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=9)
    try:
        onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"], enable_fallback=0)
    except Exception:  # noqa: BLE001 - the runtime's errors have no common base
        return False
    return True


def cases(schema):
    """Each element type in every param that allows it, and the first allowed type in the others."""
    allowed = {each.type_param_str: each.allowed_type_strs for each in schema.type_constraints}
    usual = {
        name: next((t for t in ("tensor(int64)", "tensor(float)") if t in types), types[0])
        for name, types in allowed.items()
    }
    for tensor in (f"tensor({element})" for element in ELEMENTS):
        types = {name: tensor if tensor in allowed[name] else usual[name] for name in allowed}
        if tensor in types.values() and all(each.startswith("tensor") for each in types.values()):
            yield types


def is_simple(schema):
    """Whether its required inputs alone settle every type, and it needs no attribute."""
    required = {argument.type_str for argument in schema.inputs if argument.option.name != "Optional"}
    settled = all(
        each.type_param_str in required or len(each.allowed_type_strs) == 1 for each in schema.type_constraints
    )
    return settled and not schema.deprecated and not any(attr.required for attr in schema.attributes.values())


for name in sorted({schema.name for schema in onnx.defs.get_all_schemas() if not schema.domain}):
    for opset in filter(lambda opset: onnx.defs.has(name, opset), OPSETS):
        schema = onnx.defs.get_schema(name, opset)
        results = [
            (types, any(loads(schema, opset, types, shape) for shape in SHAPES))
            for types in cases(schema)
            if is_simple(schema)
        ]
        # If no dtype loads, the model may be at fault.
        for types, result in results if any(result for _, result in results) else []:
            print(json.dumps({"op": name, "device": "CPU", "opset": opset, "attrs": types, "loads": result}))
