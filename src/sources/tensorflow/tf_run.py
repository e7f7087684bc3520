"""Runs the calls that probes are made of."""

import os
import re
from typing import Any

import tensorflow as tf
from tensorflow.python.framework import op_def_registry
from tf_call import Types, resolve
from tf_function import Function
from tf_tensors import CPU, HANDLES
from worker import Json, UnbuiltError, failure

# XLA ends the process on a flag that it does not know, but ignores an unknown extra option.
QUICK_FLAGS = (
    "--xla_backend_optimization_level=0 --xla_backend_extra_options="
    "xla_cpu_disable_new_fusion_emitters=true,xla_cpu_optimize_for_size=true "
)
VERSIONS_THAT_SPLIT_CODE = ("2.18.", "2.19.", "2.20.", "2.21.", "2.22.")

is_quick = False


def compile_quickly() -> None:
    """Makes XLA use its older code generator and optimize nothing. Call it before anything runs."""
    global is_quick
    is_quick = True
    flags = QUICK_FLAGS
    if tf.__version__.startswith(VERSIONS_THAT_SPLIT_CODE):
        flags += "--xla_cpu_parallel_codegen_split_count=1 "
    os.environ["XLA_FLAGS"] = flags + os.environ.get("XLA_FLAGS", "")


def run(call: Json, device: str, combinations: list[Types]) -> list[Any] | None:
    """A result for each combination, or None if several fail together."""
    function = Function(device)
    # A variable must be on the device of its op.
    with tf.device(function.device):
        results = [add_call(function, call, types) for types in combinations]
    if "ran" not in results:
        return results
    try:
        outputs = function.execute()
    except tf.errors.ResourceExhaustedError:
        # Other workers share the device.
        raise
    except (tf.errors.OpError, UnicodeDecodeError) as error:
        if len(results) > 1:
            return None
        if has_handle(combinations[0]):
            return [{"unbuilt": "the op may need another kind of resource or variant"}]
        return ["unsure" if is_quick and function.is_compiled else failure(without_tags(error))]
    if any(output.shape.num_elements() == 0 for output in outputs):
        # A stub, or a call so trivial that the kernel had nothing to do.
        return [{"unbuilt": "its first output is empty"}] if len(results) == 1 else None
    return results


def without_tags(error: Exception) -> str:
    """The error's text, less the names of the function and the node that were made up for it."""
    return re.sub(r"\{\{.*?\}\}|\[Op:probe.*", "", str(error))


def add_call(function: Function, call: Json, types: Types) -> Any:
    """Adds the call if it can be made, and returns its result should the function run."""
    if function.is_compiled and "string" in types.values():
        return {"unbuilt": "a string cannot go into a compiled function, nor out of it"}
    if has_handle(types) and (function.is_compiled or function.device != CPU):
        return {"unbuilt": "resources and variants are made only on the CPU"}
    if function.is_compiled and is_quick and mixes_complex(call, types):
        # The older generator often fails on these, and takes long to say so.
        return "unsure"
    try:
        function.add(resolve(call, types, function.target))
    except UnbuiltError as error:
        return {"unbuilt": str(error)}
    return "ran"


def has_handle(types: Types) -> bool:
    return any(tf.as_dtype(dtype) in HANDLES for dtype in types.values())


def mixes_complex(call: Json, types: Types) -> bool:
    """Whether some of the params that allow complex numbers have them, and some do not."""
    kinds = set()
    for attr in op_def_registry.get(call["op"]).attr:
        if attr.name in types and tf.complex64 in attr.allowed_values.list.type:
            kinds.add(types[attr.name].startswith("complex"))
    return len(kinds) > 1
