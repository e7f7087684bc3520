"""Asks ONNX Runtime and prints what it says. What the answers mean is decided in Rust."""

import functools
from typing import Any

from worker import Json, require, serve

require("onnxruntime", "onnx")

import onnx
import onnxruntime
from onnxruntime.capi import onnxruntime_pybind11_state as state
from ort_cases import attr_value, cases
from ort_run import options, run


def start() -> None:
    """Makes the runtime quiet, and keeps it to one thread."""
    options.intra_op_num_threads = 1
    # The higher levels fuse several nodes, or change layouts by the processor.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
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
    default = onnx.AttributeProto.FromString(attr._default_value)
    is_scalar = default.type in (onnx.AttributeProto.INT, onnx.AttributeProto.STRING)
    return {
        "kind": attr.type.name,
        "required": attr.required,
        "default": attr_value(default) if is_scalar else None,
        "doc": attr.description,
    }


def describe_argument(argument: Any) -> Json:
    return {
        "name": argument.name,
        "type": argument.typeStr,
        "optional": argument.option.name == "Optional",
        "variadic": argument.option.name == "Variadic",
    }


serve(start, registry, cases, run)
