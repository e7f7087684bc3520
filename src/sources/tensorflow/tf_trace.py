"""Traces an author's example calls."""

import ast
import functools
import inspect
import linecache
import runpy
from typing import Any

import tensorflow as tf
from tensorflow.python.framework.func_graph import FuncGraph
from tensorflow.python.ops.resource_variable_ops import ResourceVariable
from tf_names import public_names, resolve
from tf_values import values
from worker import Json, describe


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
    return {
        "name": name,
        "public_names": public_names(resolve(name)),
        "code": code_of(example),
        "graphs": graphs,
        "failures": failures,
    }


def code_of(example: Any) -> str | None:
    """The body of a lambda or a function on one line, or None if its source is not certain."""
    if not inspect.isfunction(example):
        return None
    code = example.__code__
    bodies = []
    for node in functions_in(code.co_filename):
        if node.lineno == code.co_firstlineno:
            statements = node.body if isinstance(node.body, list) else [node.body]
            bodies.append("; ".join(ast.unparse(each) for each in statements))
    return " ".join(bodies[0].removeprefix("return ").split()) if len(bodies) == 1 else None


@functools.cache
def functions_in(path: str) -> list[ast.Lambda | ast.FunctionDef]:
    nodes = ast.walk(ast.parse("".join(linecache.getlines(path))))
    return [node for node in nodes if isinstance(node, ast.Lambda | ast.FunctionDef)]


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
