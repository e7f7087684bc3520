"""Asks TensorFlow and prints what it says. What the answers mean is decided in Rust."""

import os
import runpy
from typing import Any

from worker import Json, describe, serve  # isort: skip (it must take over the output first)

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
# Several workers share a GPU, and the first would take all of its memory.
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")

import tensorflow as tf  # isort: skip (if both are missing, the message names this one)
import numpy as np
from tensorflow.core.framework import node_def_pb2, op_def_pb2, types_pb2
from tensorflow.python.client import pywrap_tf_session
from tensorflow.python.eager import context, execute
from tensorflow.python.framework import kernels
from tensorflow.python.util import _pywrap_kernel_registry

# Numbers from 100 are references to the same types.
DTYPES = {n: tf.as_dtype(n).name for n in types_pb2.DataType.values() if 0 < n < 100}
built_in: Json = {}


def start(libraries: list[str]) -> None:
    tf.config.set_soft_device_placement(False)
    # XLA registers its kernels only once something has run.
    tf.constant(1.0)
    if libraries:
        built_in.update(ops={op.name for op in op_defs()}, devices=device_counts())
    for library in libraries:
        tf.load_op_library(library)


def op_defs() -> Any:
    buffer = pywrap_tf_session.TF_GetBuffer(pywrap_tf_session.TF_GetAllOpList())
    return op_def_pb2.OpList.FromString(buffer).op


def device_counts() -> dict[str, int]:
    devices = [kernel.device_type for kernel in kernels.get_all_registered_kernels().kernel]
    return {device: devices.count(device) for device in set(devices)}


def registry() -> Json:
    ops = {op.name: op for op in op_defs()}
    grown = device_counts().items() - built_in["devices"].items() if built_in else set()
    return {
        "version": tf.__version__,
        "build_flags": [key for key, value in tf.sysconfig.get_build_info().items() if value is True],
        "dtypes": list(DTYPES.values()),
        "present_devices": [device.device_type for device in tf.config.list_logical_devices()],
        "loaded_devices": [device for device, _ in grown],
        "ops": [describe_op(op) for op in ops.values()],
        "kernels": [
            describe_kernel(kernel, ops.get(kernel.op)) for kernel in kernels.get_all_registered_kernels().kernel
        ],
    }


def describe_op(op: Any) -> Json:
    removed = op.HasField("deprecation") and op.deprecation.version <= tf.version.GRAPH_DEF_VERSION
    return {
        "name": op.name,
        "public": hasattr(tf.raw_ops, op.name) or op.name not in built_in.get("ops", [op.name]),
        "stateful": op.is_stateful,
        "removed_in": op.deprecation.version if removed else None,
        "inputs": [describe_argument(argument) for argument in op.input_arg],
        "outputs": [describe_argument(argument) for argument in op.output_arg],
        "attrs": [
            {
                "name": attr.name,
                "kind": attr.type,
                "allowed": values(attr.allowed_values),
                "default": values(attr.default_value) if attr.HasField("default_value") else None,
                "minimum": attr.minimum,
            }
            for attr in op.attr
        ],
    }


def describe_argument(argument: Any) -> Json:
    return {
        "name": argument.name,
        "dtype": argument.type_attr or argument.type_list_attr or dtype_name(argument.type),
        "count": argument.number_attr or None,
        "reference": argument.is_ref,
    }


def describe_kernel(kernel: Any, op: Any) -> Json:
    return {
        "op": kernel.op,
        "device": kernel.device_type,
        "label": kernel.label,
        "priority": kernel.priority,
        "constraints": [(each.name, values(each.allowed_values)) for each in kernel.constraint],
        "host_memory": list(kernel.host_memory_arg),
        "class": class_name(kernel, op) if op and kernel.device_type != "CPU" else "",
    }


def class_name(kernel: Any, op: Any) -> str:
    """Only the lookup knows a kernel's class, so this asks it about a node that the kernel matches."""
    # For a node with this name, a miss skips a slow error message.
    node = node_def_pb2.NodeDef(name="_Mkl", op=op.name, device=f"/device:{kernel.device_type}:0")
    constraints = {each.name: each.allowed_values.list for each in kernel.constraint}
    for attr in op.attr:
        allowed = constraints.get(attr.name, attr.allowed_values.list)
        dtype = allowed.type[0] if allowed.type else types_pb2.DT_FLOAT
        if attr.type == "type":
            node.attr[attr.name].type = dtype
        elif attr.type == "list(type)":
            node.attr[attr.name].list.type.append(dtype)
        else:
            for field in "sib":
                for value in getattr(allowed, field)[:1]:
                    setattr(node.attr[attr.name], field, value)
    return str(_pywrap_kernel_registry.TryFindKernelClass(node.SerializeToString()).decode())


def dtype_name(number: int) -> str:
    return str(DTYPES.get(number % 100, number))


def values(value: Any) -> list[Any]:
    """The types, strings, integers and booleans in an AttrValue."""
    field = value.WhichOneof("value")
    if field == "list":
        items = value.list
        return [*map(dtype_name, items.type), *(s.decode(errors="replace") for s in items.s), *items.i, *items.b]
    if field == "type":
        return [dtype_name(value.type)]
    if field == "s":
        return [value.s.decode(errors="replace")]
    return [getattr(value, field)] if field in ("i", "b") else []


def run(op: str, device: str, types: dict[str, str], attrs: Json, inputs: list[Json], outputs: int) -> Json:
    """Executes one op eagerly on one device."""
    attrs = attrs | {name: tf.as_dtype(dtype).as_datatype_enum for name, dtype in types.items()}
    flat = tuple(item for pair in attrs.items() for item in pair)
    try:
        tensors = [tensor(**each) for each in inputs]
    except (TypeError, ValueError, tf.errors.OpError):
        return {"unbuilt": None}
    try:
        with tf.device(f"/device:{device}:0"):
            results = execute.quick_execute(op, outputs, tensors, flat, context.context())
        return {"ran": [result.shape.num_elements() for result in results]}
    except Exception as error:  # noqa: BLE001 - whether it is about the dtype is the caller's question
        return {"failed": str(error)}


def tensor(dtype: str, shape: list[int], values: list[int]) -> Any:
    items = np.resize(values, shape)
    if dtype == "string":
        return tf.constant(items.astype(str))
    wanted = tf.as_dtype(dtype)
    if not wanted.is_numpy_compatible:
        raise TypeError(f"no {dtype} tensor can be made from numbers")
    return tf.constant(items.astype(wanted.as_numpy_dtype), wanted)


def trace(path: str, dtypes: list[str]) -> list[Json]:
    """Traces each example in the author's file with each dtype."""
    namespace = runpy.run_path(path)
    if not isinstance(namespace.get("FUNCTIONS"), dict):
        raise TypeError("the file must define FUNCTIONS, a dict from names to example calls")
    wanted = [tf.as_dtype(dtype) for dtype in namespace.get("DTYPES", dtypes)]
    return [
        {"name": name, "traces": [(dtype.name, trace_once(example, dtype)) for dtype in wanted]}
        for name, example in namespace["FUNCTIONS"].items()
    ]


def trace_once(example: Any, traced: Any) -> Json:
    plumbing = set()

    def make_input(shape: list[int], dtype: Any = traced) -> Any:
        placeholder = tf.compat.v1.placeholder(dtype, shape)
        plumbing.add(placeholder.op.name)
        return placeholder

    try:
        graph = tf.function(lambda: example(make_input), autograph=False).get_concrete_function().graph
    except Exception as error:  # noqa: BLE001 - an example may raise anything
        return {"failed": describe(error)}
    # tf.function wraps each result in an Identity of its own.
    plumbing.update(output.op.name for output in graph.outputs)
    definition = graph.as_graph_def()
    nodes = [("", node) for node in definition.node if node.name not in plumbing]
    nodes += [("called/", node) for function in definition.library.function for node in function.node_def]
    return {
        "nodes": [
            {
                "name": place + node.name,
                "op": node.op,
                "attrs": {key: values(value) for key, value in node.attr.items()},
            }
            for place, node in nodes
        ]
    }


serve(start, registry, run, trace)
