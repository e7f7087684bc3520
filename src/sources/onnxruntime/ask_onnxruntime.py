"""Asks ONNX Runtime and prints what it says. What the answers mean is decided in Rust."""

import functools
from typing import Any

from worker import Json, require, serve

require("onnxruntime", "onnx")

import onnx
import onnxruntime
from onnx import helper
from onnxruntime.capi import onnxruntime_pybind11_state as state

# The oldest with every kind of type, since `onnx` may be newer than the runtime.
IR_VERSION = 8

options = onnxruntime.SessionOptions()


def start() -> None:
    """Makes the runtime quiet, and keeps it to one thread."""
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    onnxruntime.set_default_logger_severity(4)


def registry() -> Json:
    """Every provider, kernel and schema."""
    return {
        "version": onnxruntime.__version__,
        "providers": onnxruntime.get_available_providers(),
        "kernels": [describe_kernel(kernel) for kernel in state.get_all_opkernel_def()],
        "schemas": [describe_schema(schema) for schema in state.get_all_operator_schema()],
    }


@functools.cache
def bodies() -> dict[tuple[str, str, int], bool]:
    """Whether each schema that `onnx` knows has a function body. The runtime does not say."""
    schemas: list[Any] = list(onnx.defs.get_all_schemas_with_history())
    return {
        schema_key(schema): schema.has_function or schema.has_context_dependent_function
        for schema in schemas
    }


def schema_key(schema: Any) -> tuple[str, str, int]:
    return schema.domain, schema.name, schema.since_version


def describe_kernel(kernel: Any) -> Json:
    return {
        "domain": kernel.domain,
        "op": kernel.op_name,
        "provider": kernel.provider,
        "versions": kernel.version_range,
        "types": kernel.type_constraints,
    }


def describe_schema(schema: Any) -> Json:
    params = schema.type_constraints
    return {
        "domain": schema.domain,
        "name": schema.name,
        "since": schema.since_version,
        "deprecated": schema.deprecated,
        "has_body": bodies().get(schema_key(schema)),
        "params": [(param.type_param_str, param.allowed_type_strs) for param in params],
        "inputs": [describe_argument(argument) for argument in schema.inputs],
        "outputs": [describe_argument(argument) for argument in schema.outputs],
        "attrs": {name: describe_attr(attr) for name, attr in schema.attributes.items()},
    }


def describe_attr(attr: Any) -> Json:
    return {"kind": attr.type.name, "required": attr.required}


def describe_argument(argument: Any) -> Json:
    return {
        "name": argument.name,
        "type": argument.typeStr,
        "optional": argument.option.name == "Optional",
    }


def load(
    domain: str, op: str, opsets: dict[str, int], inputs: list[str], outputs: list[str], attrs: Json
) -> str | None:
    """Loads a model of one node on the CPU, and returns the error, if any."""
    try:
        node = helper.make_node(op, names("x", inputs), names("y", outputs), domain=domain)
        for name, value in attrs.items():
            node.attribute.append(helper.make_attribute(name, attribute(value)))
        graph = helper.make_graph(
            [node], "probe", value_infos("x", inputs), value_infos("y", outputs)
        )
        imports = [helper.make_opsetid(name, opset) for name, opset in opsets.items()]
        model = helper.make_model(graph, opset_imports=imports, ir_version=IR_VERSION)
        onnxruntime.InferenceSession(
            model.SerializeToString(), options, ["CPUExecutionProvider"], enable_fallback=0
        )
    except Exception as error:  # noqa: BLE001 - the runtime's errors have no common base
        return str(error)
    return None


def names(prefix: str, types: list[str]) -> list[str]:
    """A name for each argument. An empty type gets an empty name, which skips the argument."""
    return [f"{prefix}{index}" if spelling else "" for index, spelling in enumerate(types)]


def value_infos(prefix: str, types: list[str]) -> list[Any]:
    return [
        helper.make_value_info(name, parse_type(spelling))
        for name, spelling in zip(names(prefix, types), types, strict=True)
        if name
    ]


def attribute(value: Any) -> Any:
    """An attribute's value, including the two kinds that JSON cannot hold."""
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
    """The TypeProto for a type such as `tensor(float)`. It has no shape that could be wrong."""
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
