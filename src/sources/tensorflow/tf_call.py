"""Gives a call its dtypes, and so its attributes and inputs."""

import functools
import json
from typing import Any

import tensorflow as tf
from tensorflow.core.framework import function_pb2
from tensorflow.python.eager import context
from tensorflow.python.framework import kernels, op_def_library, op_def_registry
from tf_function import Function, Node
from tf_tensors import tensor, variable
from worker import Json, UnbuiltError

# A dtype for each type param.
Types = dict[str, str]

# The params that type an op's data, where it has several.
MAIN_PARAMS = ("dtype", "element_dtype", "elem_type", "Tin", "T")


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


@functools.cache
def can_assign(dtype: Any, device: str) -> bool:
    """Whether an old-style variable can have this dtype."""
    registered = kernels.get_registered_kernels_for_op("Assign").kernel
    own = (kernel for kernel in registered if kernel.device_type == device)
    return any(dtype in kernel.constraint[0].allowed_values.list.type for kernel in own)
