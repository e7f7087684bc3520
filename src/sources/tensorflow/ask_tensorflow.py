"""Asks TensorFlow and prints what it says. What the answers mean is decided in Rust."""

import os
import runpy
from collections import Counter
from typing import Any

from worker import Json, describe, require, serve

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
# Several workers share a GPU, and the first would take all of its memory.
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")

require("tensorflow", "numpy")

import numpy as np
import tensorflow as tf
from tensorflow.core.framework import node_def_pb2, op_def_pb2, types_pb2
from tensorflow.python.client import pywrap_tf_session
from tensorflow.python.eager import context, execute
from tensorflow.python.framework import kernels
from tensorflow.python.framework.func_graph import FuncGraph
from tensorflow.python.ops.resource_variable_ops import ResourceVariable
from tensorflow.python.util import _pywrap_kernel_registry

# Numbers from 100 are references to the same types.
FIRST_REFERENCE = 100
DTYPES = {n: tf.as_dtype(n).name for n in types_pb2.DataType.values() if 0 < n < FIRST_REFERENCE}

# What the custom-op libraries added: their ops, and the op and device of each of their kernels.
custom_ops: set[str] = set()
custom_kernels: set[tuple[str, str]] = set()


def start(libraries: list[str]) -> None:
    """Sets TensorFlow up, and loads the custom-op libraries."""
    tf.config.set_soft_device_placement(False)
    if libraries:
        load(libraries)
    # XLA registers its kernels once, when something first runs. A later library's would be missed.
    tf.constant(1.0)


def load(libraries: list[str]) -> None:
    built_in_ops = {op.name for op in op_defs()}
    built_in_kernels = kernel_counts()
    for library in libraries:
        tf.load_op_library(library)
    custom_ops.update({op.name for op in op_defs()} - built_in_ops)
    custom_kernels.update(kernel_counts() - built_in_kernels)


def kernel_counts() -> Counter[tuple[str, str]]:
    return Counter((kernel.op, kernel.device_type) for kernel in kernel_defs())


def op_defs() -> Any:
    buffer = pywrap_tf_session.TF_GetBuffer(pywrap_tf_session.TF_GetAllOpList())
    return op_def_pb2.OpList.FromString(buffer).op


def kernel_defs() -> Any:
    return kernels.get_all_registered_kernels().kernel


def registry() -> Json:
    """Every op, kernel and dtype, and what the build and the machine have."""
    ops = {op.name: op for op in op_defs()}
    build_info = tf.sysconfig.get_build_info()
    return {
        "version": tf.__version__,
        "build_flags": [key for key, value in build_info.items() if value is True],
        "dtypes": list(DTYPES.values()),
        "present_devices": [device.device_type for device in tf.config.list_logical_devices()],
        "loaded_devices": [device for _, device in custom_kernels],
        "loaded_ops": [*custom_ops, *(op for op, _ in custom_kernels)],
        "ops": [describe_op(op) for op in ops.values()],
        "kernels": [describe_kernel(kernel, ops.get(kernel.op)) for kernel in kernel_defs()],
    }


def describe_op(op: Any) -> Json:
    removed = op.HasField("deprecation") and op.deprecation.version <= tf.version.GRAPH_DEF_VERSION
    return {
        "name": op.name,
        "public": op.name in custom_ops or hasattr(tf.raw_ops, op.name),
        "stateful": op.is_stateful,
        "removed_in": op.deprecation.version if removed else None,
        "inputs": [describe_argument(argument) for argument in op.input_arg],
        "outputs": [describe_argument(argument) for argument in op.output_arg],
        "attrs": [describe_attr(attr) for attr in op.attr],
    }


def describe_attr(attr: Any) -> Json:
    return {
        "name": attr.name,
        "kind": attr.type,
        "allowed": values(attr.allowed_values),
        "default": values(attr.default_value) if attr.HasField("default_value") else None,
        "minimum": attr.minimum,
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
    """Only the lookup knows a kernel's class, so this asks it about a matching node."""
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
        elif allowed.s:
            node.attr[attr.name].s = allowed.s[0]
        elif allowed.i:
            node.attr[attr.name].i = allowed.i[0]
        elif allowed.b:
            node.attr[attr.name].b = allowed.b[0]
    return str(_pywrap_kernel_registry.TryFindKernelClass(node.SerializeToString()).decode())


def dtype_name(number: int) -> str:
    return str(DTYPES.get(number % FIRST_REFERENCE, number))


def values(value: Any) -> list[Any]:
    """The types, strings, integers and booleans in an AttrValue."""
    match value.WhichOneof("value"):
        case "list":
            dtypes = [dtype_name(number) for number in value.list.type]
            strings = [item.decode(errors="replace") for item in value.list.s]
            return [*dtypes, *strings, *value.list.i, *value.list.b]
        case "type":
            return [dtype_name(value.type)]
        case "s":
            return [value.s.decode(errors="replace")]
        case "i":
            return [value.i]
        case "b":
            return [value.b]
    return []


def run(
    op: str, device: str, types: dict[str, str], attrs: Json, inputs: list[Json], outputs: int
) -> Json:
    """Executes one op eagerly on one device."""
    attrs = attrs | {name: tf.as_dtype(dtype).as_datatype_enum for name, dtype in types.items()}
    flat_attrs = tuple(item for pair in attrs.items() for item in pair)
    try:
        tensors = [tensor(**each) for each in inputs]
    except (TypeError, ValueError, tf.errors.OpError):
        return {"unbuilt": None}
    try:
        with tf.device(f"/device:{device}:0"):
            results = execute.quick_execute(op, outputs, tensors, flat_attrs, context.context())
        return {"ran": [result.shape.num_elements() for result in results]}
    except Exception as error:  # noqa: BLE001 - the caller judges it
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
    examples = namespace["FUNCTIONS"]
    return [trace_example(name, example, wanted) for name, example in examples.items()]


def trace_example(name: str, example: Any, dtypes: list[Any]) -> Json:
    graphs, failures = [], []
    for dtype in dtypes:
        try:
            nodes = trace_nodes(example, dtype)
        except Exception as error:  # noqa: BLE001 - an example may raise anything
            failures.append({"dtype": dtype.name, "error": describe(error)})
        else:
            graphs.append({"dtype": dtype.name, "nodes": nodes})
    return {"name": name, "graphs": graphs, "failures": failures}


def trace_nodes(example: Any, dtype: Any) -> list[Json]:
    """The nodes that the example adds to a graph, and those of the functions that they call."""
    graph = trace_graph(example, dtype)
    definition = graph.as_graph_def()
    # tf.function wraps each result in an Identity of its own.
    results = {output.op.name for output in graph.outputs}
    nodes = [describe_node(node, "") for node in definition.node if node.name not in results]
    for function in definition.library.function:
        nodes += [describe_node(node, "called/") for node in function.node_def]
    # A Placeholder never runs. It stands for an input, or for a captured variable, table or tensor.
    return [node for node in nodes if node["op"] != "Placeholder"]


def trace_graph(example: Any, traced: Any) -> Any:
    """The graph of a call that finds its variables made already."""
    variables: list[Any] = []

    def make_input(shape: list[int], dtype: Any = traced) -> Any:
        return tf.compat.v1.placeholder(dtype, shape)

    def call() -> Any:
        with tf.variable_creator_scope(variable_creator(variables)):
            return example(make_input)

    graph = tf.function(call, autograph=False).get_concrete_function().graph
    if variables:
        # As in tf.function: what a layer does only on its first call is no part of it.
        graph = tf.function(call, autograph=False).get_concrete_function().graph
    return graph


def variable_creator(made: list[Any]) -> Any:
    """Makes stand-ins for the current graph's variables, and keeps them alive in `made`."""
    graph = tf.compat.v1.get_default_graph()

    def create(next_creator: Any, **arguments: Any) -> Any:
        # A nested tf.function must see its own variables, to know that it has to trace again.
        if tf.compat.v1.get_default_graph() is not graph:
            return next_creator(**arguments)
        made.append(stand_in_variable(**arguments))
        return made[-1]

    return create


def stand_in_variable(initial_value: Any, dtype: Any, shape: Any, trainable: Any, **_: Any) -> Any:
    """A variable of zeros outside the graph. tf.function refuses one that each call makes anew."""
    if callable(initial_value):
        # In a graph of its own, an initializer neither runs nor counts as part of the function.
        with FuncGraph("initializer").as_default():
            value = tf.convert_to_tensor(initial_value(), dtype)
    else:
        value = tf.convert_to_tensor(initial_value, dtype)
    sizes = [size or 0 for size in value.shape] if value.shape else []
    with tf.init_scope():
        zeros = tf.zeros(sizes, value.dtype)
        return ResourceVariable(zeros, trainable, shape=value.shape if shape is None else shape)


def describe_node(node: Any, prefix: str) -> Json:
    attrs = {name: values(value) for name, value in node.attr.items()}
    return {"name": prefix + node.name, "op": node.op, "attrs": attrs}


serve(start, registry, run, trace)
