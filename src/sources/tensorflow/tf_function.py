"""Runs nodes as one function, whose inputs are all arguments: constants would be folded away.

It is built as a protobuf, which is quicker than tracing, and takes any op.
"""

import functools
import itertools
from typing import Any

import tensorflow as tf
from tensorflow.core.framework import attr_value_pb2, function_pb2
from tensorflow.python.eager import context, execute
from tf_tensors import CPU, HANDLES
from worker import Json

serial_numbers = itertools.count()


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
