"""Runs the calls that probes are made of.

A call becomes a function whose inputs are all arguments, since constants would be folded away.
It is built as a protobuf, which is ten times as quick as tracing.
"""

import functools
import itertools
import json
import math
import os
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.core.framework import attr_value_pb2, function_pb2
from tensorflow.python.eager import context, execute
from tensorflow.python.framework import kernels, op_def_library, op_def_registry, ops
from worker import Json, UnbuiltError, failure

# A dtype for each type param.
Types = dict[str, str]

CPU = "/device:CPU:0"

# A compiled function cannot return these.
HANDLES = (tf.resource, tf.variant)

# The params that type an op's data, where it has several.
MAIN_PARAMS = ("dtype", "element_dtype", "elem_type", "Tin", "T")

# XLA ends the process on a flag that it does not know, but ignores an unknown extra option.
QUICK_FLAGS = (
    "--xla_backend_optimization_level=0 --xla_backend_extra_options="
    "xla_cpu_disable_new_fusion_emitters=true,xla_cpu_optimize_for_size=true "
)
VERSIONS_THAT_SPLIT_CODE = ("2.18.", "2.19.", "2.20.", "2.21.", "2.22.")

is_quick = False
serial_numbers = itertools.count()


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
        return ["unsure" if is_quick and function.is_compiled else failure(error)]
    if any(output.shape.num_elements() == 0 for output in outputs):
        # A stub, or a call so trivial that the kernel had nothing to do.
        return [{"unbuilt": "its first output is empty"}] if len(results) == 1 else None
    return results


def add_call(function: "Function", call: Json, types: Types) -> Any:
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


class Node:
    """An op with all its attributes, and for each input its tensors or the node that makes it."""

    def __init__(self, op_def: Any, attrs: Json) -> None:
        self.op_def = op_def
        self.attrs = attrs
        self.inputs: list[tuple[Any, Any]] = []

    def dtypes(self, argument: Any) -> list[Any]:
        """The dtype of each tensor of an input or output."""
        if argument.type_list_attr:
            return [tf.as_dtype(each) for each in self.attrs[argument.type_list_attr].list.type]
        number = self.attrs[argument.type_attr].type if argument.type_attr else argument.type
        count = self.attrs[argument.number_attr].i if argument.number_attr else 1
        return [tf.as_dtype(number)] * int(count)


def resolve(call: Json, types: Types, device: str) -> Node:
    """The call with these dtypes."""
    op_def = op_def_registry.get(call["op"])
    main_dtype = next((types[name] for name in MAIN_PARAMS if name in types), None)
    main_dtype = main_dtype or next(iter(types.values()), "float32")
    attrs = {attr.name: attr_value(attr, call["attrs"], types, main_dtype) for attr in op_def.attr}
    node = Node(op_def, attrs)
    for argument in op_def.input_arg:
        spec = call["inputs"][argument.name]
        for dtype in node.dtypes(argument):
            if argument.type == tf.variant and not spec["producer"]:
                raise UnbuiltError(f"the input {argument.name} needs an op to come `from`")
            if spec["producer"]:
                source = producer(json.dumps(spec["producer"]), json.dumps(types), device)
            elif argument.type == tf.resource:
                held = tf.as_dtype(spec["variable"] or main_dtype)
                source = variable(spec, held)
            else:
                source = tensor(spec, dtype)
            if argument.is_ref and not can_assign(dtype, device):
                raise UnbuiltError(f"no {dtype.name} variable can be made")
            node.inputs.append((argument, source))
    return node


def attr_value(attr: Any, given: Json, types: Types, main_dtype: str) -> Any:
    value = given.get(attr.name, types.get(attr.name))
    if attr.name in types and attr.name in given and value != types[attr.name]:
        raise UnbuiltError(f"the call is for {attr.name}={value}")
    if value is None and attr.HasField("default_value"):
        return attr.default_value
    match attr.type:
        case "type" | "list(type)":
            allowed = [tf.as_dtype(each).name for each in attr.allowed_values.list.type]
            value = value or (main_dtype if main_dtype in allowed or not allowed else allowed[0])
            is_single = attr.type == "list(type)" and isinstance(value, str)
            value = [value] if is_single else value
        case _ if value is None:
            raise UnbuiltError(f"the attribute {attr.name} needs a value")
        case "func":
            value = helper_function(value, main_dtype)
        case "list(func)":
            value = [helper_function(each, main_dtype) for each in value]
        case "tensor":
            given_tensor = tensor({"value": value, "shape": None}, tf.as_dtype(main_dtype))
            value = tf.make_tensor_proto(given_tensor.numpy(), main_dtype)
    return op_def_library.value_to_attr_value(value, attr.type, attr.name)


@functools.cache
def helper_function(kind: str, dtype: str) -> str:
    """The name of a function of one argument: `identity` returns it, and `false` returns false."""
    definition = function_pb2.FunctionDef()
    definition.signature.name = f"{kind}_{dtype}"
    number = tf.as_dtype(dtype).as_datatype_enum
    definition.signature.input_arg.add(name="x", type=number)
    node = definition.node_def.add(name="y")
    if kind == "identity":
        node.op = "Identity"
        node.input.append("x")
        node.attr["T"].type = number
    elif kind == "false":
        node.op = "Const"
        number = node.attr["dtype"].type = tf.bool.as_datatype_enum
        node.attr["value"].tensor.CopyFrom(tf.make_tensor_proto(False))
    else:
        raise UnbuiltError(f"a function must be `identity` or `false`, not `{kind}`")
    definition.signature.output_arg.add(name="result", type=number)
    definition.ret["result"] = "y:output:0"
    context.context().add_function_def(definition)
    return str(definition.signature.name)


def producer(call: str, types: str, device: str) -> Node:
    """The node that makes an input. If that fails by itself, it says nothing of its consumer."""
    node = resolve(json.loads(call), json.loads(types), device)
    alone = Function(device)
    alone.add(node)
    try:
        alone.execute()
    except tf.errors.OpError as error:
        raise UnbuiltError(f"{node.op_def.name} cannot make its input") from error
    return node


def variable(spec: Json, dtype: Any) -> Any:
    """The handle of a fresh variable."""
    value = new_tensor(spec["value"], spec["shape"], dtype)
    try:
        name = context.anonymous_name()
        handle = tf.raw_ops.VarHandleOp(dtype=dtype, shape=value.shape, shared_name=name)
        tf.raw_ops.AssignVariableOp(resource=handle, value=value)
    except tf.errors.OpError as error:
        raise UnbuiltError(f"no {dtype.name} variable can be made") from error
    return handle


@functools.cache
def can_assign(dtype: Any, device: str) -> bool:
    """Whether an old-style variable can have this dtype."""
    registered = kernels.get_registered_kernels_for_op("Assign").kernel
    own = (kernel for kernel in registered if kernel.device_type == device)
    return any(dtype in kernel.constraint[0].allowed_values.list.type for kernel in own)


def tensor(spec: Json, dtype: Any) -> Any:
    return cached_tensor(json.dumps([spec["value"], spec["shape"]]), dtype)


@functools.cache
def cached_tensor(spec: str, dtype: Any) -> Any:
    """Equal inputs are one argument, so that the compiler does equal work once."""
    value, shape = json.loads(spec)
    return new_tensor(value, shape, dtype)


def new_tensor(value: Any, shape: list[int] | None, dtype: Any) -> Any:
    items = np.array(value) if shape is None else np.resize(value, shape)
    if dtype == tf.string:
        return tf.constant(items.astype(str))
    if dtype in HANDLES:
        return handles(items.shape, dtype)
    if items.dtype.kind == "U":
        # JSON has no other way to write "nan".
        items = items.astype(float)
    converted = items.astype(dtype.as_numpy_dtype)
    plain = converted[dtype.name] if converted.dtype.names else converted
    kept = plain if dtype.is_complex else plain.astype(float)
    if not np.array_equal(kept, items, equal_nan=True):
        raise UnbuiltError(f"the values do not survive the change to {dtype.name}")
    return ops.EagerTensor(before_poison(converted), CPU, dtype.as_datatype_enum)


def handles(shape: tuple[int, ...], dtype: Any) -> Any:
    """A tensor of empty optionals, or of handles to one variable."""
    is_variant = dtype == tf.variant
    one = (
        tf.raw_ops.OptionalNone()
        if is_variant
        else variable({"value": 1, "shape": None}, tf.float32)
    )
    return tf.reshape(tf.raw_ops.Pack(values=[one] * math.prod(shape)), shape)


def before_poison(items: Any) -> Any:
    """A copy with set bits behind it, so that a kernel that reads too far never runs by luck."""
    alignment = 64
    memory = np.full(items.nbytes + 3 * alignment, 0x7F, np.uint8)
    start = -memory.ctypes.data % alignment
    copy = memory[start : start + items.nbytes].view(items.dtype).reshape(items.shape)
    copy[...] = items
    return copy


@functools.cache
def call_attrs() -> tuple[Any, ...]:
    """The optimizer might replace the op, and soft placement might move it."""
    config = tf.compat.v1.ConfigProto(allow_soft_placement=False)
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    config.graph_options.optimizer_options.opt_level = tf.compat.v1.OptimizerOptions.L0
    return "executor_type", "", "config_proto", config.SerializeToString()


class Function:
    """Nodes that run together on one device."""

    def __init__(self, device: str) -> None:
        self.target = device
        self.is_compiled = device.endswith("_JIT")
        hardware = device.removeprefix("XLA_").removesuffix("_JIT") if self.is_compiled else device
        self.device = f"/device:{hardware}:0"
        self.definition = function_pb2.FunctionDef()
        self.definition.signature.name = f"probe_{next(serial_numbers)}"
        self.definition.signature.is_stateful = True
        self.arguments: dict[int, Any] = {}
        self.first_outputs: list[int] = []

    def add(self, node: Node) -> None:
        """Adds a node that must run, and returns its outputs from the function."""
        name = self.add_node(node)
        signature = self.definition.signature
        signature.control_output.append(name)
        self.definition.control_ret[name] = name
        for position, argument in enumerate(node.op_def.output_arg):
            for index, dtype in enumerate(node.dtypes(argument)):
                if dtype in HANDLES or argument.is_ref:
                    continue
                if position == index == 0:
                    self.first_outputs.append(len(signature.output_arg))
                result = f"result{len(signature.output_arg)}"
                signature.output_arg.add(name=result, type=dtype.as_datatype_enum)
                self.definition.ret[result] = f"{name}:{argument.name}:{index}"

    def add_node(self, node: Node) -> str:
        inputs = [self.add_input(argument, source) for argument, source in node.inputs]
        return self.add_op(node.op_def.name, inputs, node.attrs)

    def add_op(self, op: str, inputs: list[str], attrs: Json) -> str:
        name = f"node{len(self.definition.node_def)}"
        device = "" if self.is_compiled else self.device
        self.definition.node_def.add(name=name, op=op, input=inputs, attr=attrs, device=device)
        return name

    def add_input(self, argument: Any, source: Any) -> str:
        if isinstance(source, Node):
            return f"{self.add_node(source)}:{source.op_def.output_arg[0].name}:0"
        name = f"argument{id(source)}"
        if id(source) not in self.arguments:
            self.arguments[id(source)] = source
            self.definition.signature.input_arg.add(name=name, type=source.dtype.as_datatype_enum)
        return self.add_reference(name, source) if argument.is_ref else name

    def add_reference(self, value_name: str, value: Any) -> str:
        """An old-style variable that holds `value`."""
        dtype = attr_value_pb2.AttrValue(type=value.dtype.as_datatype_enum)
        shape = attr_value_pb2.AttrValue(shape=value.shape.as_proto())
        # It outlives the call, so its name must be new.
        name = attr_value_pb2.AttrValue(s=b"variable_%d" % next(serial_numbers))
        attrs = {"dtype": dtype, "shape": shape, "var_name": name}
        empty = self.add_op("TemporaryVariable", [], attrs)
        assign = self.add_op("Assign", [f"{empty}:ref:0", value_name], {"T": dtype})
        return f"{assign}:output_ref:0"

    def execute(self) -> list[Any]:
        """Runs the nodes, and returns the first output of each."""
        signature = self.definition.signature
        if self.is_compiled:
            self.definition.attr["_XlaMustCompile"].b = True
        eager = context.context()
        eager.add_function_def(self.definition)
        try:
            with tf.device(self.device):
                arguments = list(self.arguments.values())
                count = len(signature.output_arg)
                outputs = execute.quick_execute(
                    signature.name, count, arguments, call_attrs(), eager
                )
            if self.device != CPU:
                # An accelerator reports a fault only when it is waited for.
                tf.test.experimental.sync_devices()
        finally:
            eager.remove_function(signature.name)
        for output, declared in zip(outputs or [], signature.output_arg, strict=True):
            if output.dtype != declared.type:
                raise tf.errors.InternalError(None, None, f"it returns {output.dtype.name}")
        return [outputs[index] for index in self.first_outputs]
