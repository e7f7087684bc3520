"""Builds a model of one node, and runs it on the CPU."""

import functools
import json
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import helper
from onnxruntime.capi import onnxruntime_pybind11_state as state
from worker import Json, UnbuiltError, failure

# A type, as ONNX spells it, for each param.
Types = dict[str, str]

# Where a function takes a `key`, that is the JSON of a tensor's shape and values.

# The oldest with every kind of type, since `onnx` may be newer than the runtime.
IR_VERSION = 8

# The element types that numpy and the runtime can pass to each other.
NUMBERS = {
    *("float16", "float", "double", "bool"),
    *("int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
}
NATIVE = {*NUMBERS, "string"}

options = onnxruntime.SessionOptions()


def run(call: Json, device: str, combinations: list[dict[str, str]]) -> list[Any]:
    """A result for each combination."""
    spellings = call["spellings"]
    for spec in filter(None, call["inputs"]):
        spec["key"] = json.dumps([spec["shape"], spec["values"]])
    return [
        run_one(call, {param: spellings[dtype] for param, dtype in types.items()}, device)
        for types in combinations
    ]


def run_one(call: Json, types: Types, device: str) -> Any:
    try:
        model = Model(call, types)
    except UnbuiltError as error:
        return {"unbuilt": str(error)}
    try:
        providers = [f"{device}ExecutionProvider"]
        session = onnxruntime.InferenceSession(model.bytes(), options, providers, enable_fallback=0)
    except state.NotImplemented as error:
        return {"unsupported": failure(error)["failed"]}
    except Exception as error:  # noqa: BLE001 - the runtime's errors have no common base
        return {"unbuilt": failure(error)["failed"]} if call["typed_attrs"] else failure(error)
    if call["only_load"]:
        return "loaded"
    try:
        model.run(session)
    except Exception as error:  # noqa: BLE001 - as above
        return failure(error)
    return "ran"


class Model:
    """The call with these types."""

    def __init__(self, call: Json, types: Types) -> None:
        for param, spelling in call["unbound"].items():
            if types[param] != spelling:
                raise UnbuiltError(f"no argument of the call has the type {param}")
        self.call = call
        self.types = types
        self.proto = onnx.ModelProto(ir_version=IR_VERSION)
        self.feeds: Json = {}
        self.spellings: list[str] = []
        for domain, version in call["opsets"].items():
            self.proto.opset_import.add(domain=domain, version=version)
        node = self.proto.graph.node.add(op_type=call["op"], domain=call["domain"])
        self.proto.graph.name = "probe"
        node.input.extend(self.add_input(spec) if spec else "" for spec in call["inputs"])
        node.output.extend(self.add_output(name) if name else "" for name in call["outputs"])
        for name, value in call["attrs"].items():
            node.attribute.append(helper.make_attribute(name, self.attribute(value)))
        has_container = not all(is_tensor(each) for each in self.spellings)
        self.is_native = all(element_of(each) in NATIVE for each in self.spellings)
        if has_container and not self.is_native and not call["only_load"]:
            raise UnbuiltError("Python cannot hold a container of this dtype")

    def bytes(self) -> Any:
        return self.proto.SerializeToString()

    def spelling(self, type_name: str) -> str:
        self.spellings.append(self.types.get(type_name, type_name))
        return self.spellings[-1]

    def add_input(self, spec: Json) -> str:
        graph = self.proto.graph
        name = f"x{len(graph.input)}"
        spelling = self.spelling(spec["type"])
        if self.call["only_load"]:
            graph.input.add(name=name, type=parse_type(spelling, None))
            return name
        graph.input.add(name=name, type=parse_type(spelling, tuple(spec["shape"])))
        key = spec["key"]
        if is_tensor(spelling) and element_of(spelling) not in NUMBERS:
            # This is the one way to pass any dtype. As an input too, it is no constant to fold.
            graph.initializer.add().CopyFrom(tensor_proto(key, element_of(spelling)))
            graph.initializer[-1].name = name
        else:
            self.feeds[name] = feed(spelling, key)
        return name

    def add_output(self, type_name: str) -> str:
        name = f"y{len(self.proto.graph.output)}"
        self.proto.graph.output.add(name=name, type=parse_type(self.spelling(type_name), None))
        return name

    def attribute(self, value: Any) -> Any:
        """An attribute's value, including the kinds that depend on the types."""
        match value:
            case {"element_type_of": param}:
                return element_type(element_of(self.types[param]))
            case {"tensor_of": param}:
                return tensor_proto("[[1], [1]]", element_of(self.types[param]))
            case {"branch_giving": param}:
                return self.branch(param)
            case {"body_taking": arguments, "returning": returned}:
                return self.body(arguments, returned)
        return value

    def branch(self, param: str) -> Any:
        """A graph without inputs that gives a value of the param's type."""
        spelling = self.types[param]
        result = helper.make_value_info("result", parse_type(spelling, None))
        if is_tensor(spelling):
            value = onnx.TensorProto()
            value.CopyFrom(tensor_proto("[[2], [1]]", element_of(spelling)))
            value.name = "result"
            return helper.make_graph([], "branch", [], [result], [value])
        if element_of(spelling) not in NATIVE:
            raise UnbuiltError("no op can hand this container to a branch")
        outer = self.add_input({"type": param, "shape": [2], "key": "[[2], [1]]"})
        node = helper.make_node("Identity", [outer], ["result"])
        return helper.make_graph([node], "branch", [], [result])

    def body(self, arguments: list[str], returned: list[int]) -> Any:
        """A graph that returns some of its arguments. `*P` is an item of a sequence `P`."""
        infos = []
        for index, name in enumerate(arguments):
            spelling = self.types.get(name.lstrip("*"), name)
            if name.startswith("*") and not is_tensor(spelling):
                spelling = split_type(spelling)[1]
            # Those of a fixed type are a loop's counter and condition.
            shape = () if spelling == name else None
            infos.append(helper.make_value_info(f"inner{index}", parse_type(spelling, shape)))
        return helper.make_graph([], "body", infos, [infos[index] for index in returned])

    def run(self, session: Any) -> None:
        if self.is_native:
            session.run(None, self.feeds)
        else:
            # This leaves the outputs as they are, which numpy could not hold.
            wrap = onnxruntime.OrtValue.ortvalue_from_numpy
            session.run_with_ort_values(None, {key: wrap(each) for key, each in self.feeds.items()})


def feed(spelling: str, key: str) -> Any:
    """A value of a type whose elements numpy has."""
    kind, inner = split_type(spelling)
    match kind:
        case "optional":
            return feed(inner, key)
        case "seq":
            return [feed(inner, key)] * 2
        case "map":
            keys, _, values = inner.partition(",")
            if element_of(values) == "string":
                raise UnbuiltError("Python cannot pass a map to strings")
            pairs = zip(array(key, keys).flat, array(key, element_of(values)).flat, strict=True)
            return {np.asarray(name).item(): np.asarray(value).item() for name, value in pairs}
        case "tensor":
            return array(key, inner)
    raise UnbuiltError(f"no {kind} can be made")


@functools.cache
def array(key: str, element: str) -> Any:
    """The values in this element type. If they do not survive that, small ones stand in."""
    shape, values = json.loads(key)
    given = np.resize(values, shape)
    if given.dtype.kind == "U":
        if element == "string":
            return given.astype(object)
        given = np.ones(shape, int)
    # Not zero, by which an op might divide.
    small = np.asarray(1 + np.abs(given) % 2).astype(int)
    if element == "string":
        return small.astype(str).astype(object)
    if element not in NUMBERS:
        # All of these hold 1, and a zero point must stay 0.
        return np.full(shape, int(given.any()))
    wanted = helper.tensor_dtype_to_np_dtype(element_type(element))
    with np.errstate(all="ignore"):
        converted = given.astype(wanted)
    survive = np.allclose(converted, given, rtol=0.01, atol=0.001)
    return converted if survive else small.astype(wanted)


@functools.cache
def tensor_proto(key: str, element: str) -> Any:
    items = np.asarray(array(key, element))
    values = [each.encode() if element == "string" else each for each in items.ravel().tolist()]
    if element.startswith(("float", "bfloat", "complex")):
        values = [float(each) for each in values]
    return helper.make_tensor("value", element_type(element), items.shape, values)


@functools.cache
def split_type(spelling: str) -> tuple[str, str]:
    """`seq` and `tensor(float)`, for `seq(tensor(float))`. A bare element type is a tensor."""
    kind, bracket, inner = spelling.strip().removesuffix(")").partition("(")
    return (kind, inner) if bracket else ("tensor", kind)


def is_tensor(spelling: str) -> bool:
    return split_type(spelling)[0] == "tensor"


@functools.cache
def element_of(spelling: str) -> str:
    """The innermost type, such as `float`."""
    return spelling.rstrip(")").replace(",", "(").rpartition("(")[2].strip()


def element_type(name: str) -> int:
    try:
        return int(onnx.TensorProto.DataType.Value(name.upper()))
    except ValueError as error:
        raise UnbuiltError(f"this version of onnx has no {name}") from error


@functools.cache
def parse_type(spelling: str, shape: tuple[int, ...] | None) -> Any:
    """The TypeProto for a type such as `tensor(float)`."""
    kind, inner = split_type(spelling)
    match kind:
        case "seq":
            return helper.make_sequence_type_proto(parse_type(inner, shape))
        case "optional":
            return helper.make_optional_type_proto(parse_type(inner, shape))
        case "sparse_tensor":
            return helper.make_sparse_tensor_type_proto(element_type(inner), shape)
        case "map":
            key, _, value = inner.partition(",")
            return helper.make_map_type_proto(element_type(key), parse_type(value, None))
    return helper.make_tensor_type_proto(element_type(inner), shape)
