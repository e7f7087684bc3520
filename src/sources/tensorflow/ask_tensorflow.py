"""Asks TensorFlow and prints what it says. What the answers mean is decided in Rust."""

import os
from collections import Counter
from typing import Any

from worker import Json, require, serve

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
# Several workers share a GPU, and the first would take all of its memory.
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
# The artifact records the processor's own features, which these would hide from oneDNN.
os.environ.pop("ONEDNN_MAX_CPU_ISA", None)
os.environ.pop("DNNL_MAX_CPU_ISA", None)

require("tensorflow", "numpy")

import tensorflow as tf
from tensorflow.core.framework import node_def_pb2, op_def_pb2, types_pb2
from tensorflow.python import pywrap_tfe
from tensorflow.python.client import pywrap_tf_session
from tensorflow.python.framework import kernels
from tensorflow.python.util import _pywrap_kernel_registry
from tf_names import names_of_ops
from tf_run import compile_quickly, run
from tf_trace import trace
from tf_values import DTYPES, dtype_name, values

# What the custom-op libraries added: their ops, and the op and device of each of their kernels.
custom_ops: set[str] = set()
custom_kernels: set[tuple[str, str]] = set()


def start(libraries: list[str], quick: bool) -> None:
    """Sets TensorFlow up, and loads the custom-op libraries."""
    if quick:
        compile_quickly()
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
    registered = kernel_defs()
    return {
        "version": tf.__version__,
        "build_flags": [key for key, value in build_info.items() if value is True],
        "dtypes": list(DTYPES.values()),
        "present_devices": [device.device_type for device in tf.config.list_logical_devices()],
        "loaded_devices": [device for _, device in custom_kernels],
        "loaded_ops": [*custom_ops, *(op for op, _ in custom_kernels)],
        "ops": [describe_op(op) for op in ops.values()],
        "kernels": [describe_kernel(kernel, ops.get(kernel.op)) for kernel in registered],
        "aliases": names_of_ops(),
        "constants": compile_time_constants(registered),
    }


def compile_time_constants(registered: Any) -> dict[str, list[str]]:
    """The inputs that XLA must know when it compiles, by op.

    Only the kernels of the XLA_CPU device show them, as their arguments in host memory. The device
    is off by default, and registers them when a session creates it.
    """
    pywrap_tfe.TF_EnableXlaDevices()
    tf.compat.v1.Session(graph=tf.Graph()).close()
    on_xla = (kernel for kernel in kernel_defs() if kernel.device_type == "XLA_CPU")
    plumbing = {kernel.op for kernel in registered if kernel.device_type == "XLA_CPU"}
    return {each.op: list(each.host_memory_arg) for each in on_xla if each.op not in plumbing}


def describe_op(op: Any) -> Json:
    removed = op.HasField("deprecation") and op.deprecation.version <= tf.version.GRAPH_DEF_VERSION
    return {
        "name": op.name,
        "public": op.name in custom_ops or hasattr(tf.raw_ops, op.name),
        "custom": op.name in custom_ops,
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
        "class": class_name(kernel, op) if op else "",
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


serve(start, registry, run, trace)
