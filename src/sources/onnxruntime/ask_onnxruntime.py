"""Asks ONNX Runtime and prints what it says. What the answers mean is decided in Rust."""

import functools
from typing import Any

from worker import Json, serve  # isort: skip (it must take over the output first)

import onnxruntime  # isort: skip (if both are missing, the message names this one)
import onnx
from onnx import helper
from onnxruntime.capi import onnxruntime_pybind11_state as state

options = onnxruntime.SessionOptions()


def start() -> None:
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    onnxruntime.set_default_logger_severity(4)


def registry() -> Json:
    definitions: list[Any] = list(onnx.defs.get_all_schemas_with_history())
    has_body = {
        (d.domain, d.name, d.since_version): d.has_function or d.has_context_dependent_function for d in definitions
    }
    return {
        "version": onnxruntime.__version__,
        "providers": onnxruntime.get_available_providers(),
        "kernels": [
            {
                "domain": kernel.domain,
                "op": kernel.op_name,
                "provider": kernel.provider,
                "versions": kernel.version_range,
                "types": kernel.type_constraints,
            }
            for kernel in state.get_all_opkernel_def()
        ],
        "schemas": [
            {
                "domain": schema.domain,
                "name": schema.name,
                "since": schema.since_version,
                "deprecated": schema.deprecated,
                "has_body": has_body.get((schema.domain, schema.name, schema.since_version)),
                "params": [(each.type_param_str, each.allowed_type_strs) for each in schema.type_constraints],
                "inputs": [describe_argument(argument) for argument in schema.inputs],
                "outputs": [describe_argument(argument) for argument in schema.outputs],
                "attrs": {
                    name: {"kind": attr.type.name, "required": attr.required}
                    for name, attr in schema.attributes.items()
                },
            }
            for schema in state.get_all_operator_schema()
        ],
    }


def describe_argument(argument: Any) -> Json:
    return {"name": argument.name, "type": argument.typeStr, "optional": argument.option.name == "Optional"}


def load(
    domain: str, op: str, opsets: dict[str, int], inputs: list[str], outputs: list[str], attrs: Json
) -> str | None:
    """Loads a model of one node on the CPU, and returns the error, if any. An empty type skips an argument."""
    try:
        node = helper.make_node(op, names("x", inputs), names("y", outputs), domain=domain)
        node.attribute.extend(helper.make_attribute(name, attribute(value)) for name, value in attrs.items())
        graph = helper.make_graph([node], "probe", value_infos("x", inputs), value_infos("y", outputs))
        # The oldest IR version with every kind of type, since `onnx` may be newer than the runtime.
        model = helper.make_model(
            graph, opset_imports=[helper.make_opsetid(*each) for each in opsets.items()], ir_version=8
        )
        onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"], enable_fallback=0)
    except Exception as error:  # noqa: BLE001 - the runtime's errors have no common base
        return str(error)
    return None


def names(prefix: str, types: list[str]) -> list[str]:
    return [f"{prefix}{index}" if spelling else "" for index, spelling in enumerate(types)]


def value_infos(prefix: str, types: list[str]) -> list[Any]:
    return [
        helper.make_value_info(name, parse_type(spelling))
        for name, spelling in zip(names(prefix, types), types, strict=True)
        if name
    ]


def attribute(value: Any) -> Any:
    match value:
        case {"element_type": name}:
            return element_type(name)
        case {"tensor_of": name}:
            values: list[Any] = [b"1" if name == "string" else 1]
            return helper.make_tensor("value", element_type(name), [1], values)
    return value


def element_type(name: str) -> int:
    return int(onnx.TensorProto.DataType.Value(name.upper()))


@functools.cache
def parse_type(spelling: str) -> Any:
    """The TypeProto for `tensor(float)`, `seq(...)` and so on, with no shape, so that only the type can be wrong."""
    kind, _, inner = spelling.removesuffix(")").partition("(")
    match kind:
        case "seq":
            return helper.make_sequence_type_proto(parse_type(inner))
        case "optional":
            return helper.make_optional_type_proto(parse_type(inner))
        case "sparse_tensor":
            return helper.make_sparse_tensor_type_proto(element_type(inner), None)
        case "map":
            key, _, value = inner.partition(",")
            return helper.make_map_type_proto(element_type(key), parse_type(value.strip()))
    return helper.make_tensor_type_proto(element_type(inner or kind), None)


serve(start, registry, load)
