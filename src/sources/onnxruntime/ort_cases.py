"""ONNX's own test cases for single nodes, as plain data."""

import warnings
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper
from worker import Json

# A larger case shows nothing more, and is run many times.
MAX_ELEMENTS = 4096
# An input's values are repeated to fill its shape.
MAX_VALUES = 64


def cases() -> list[Json]:
    """Those that can be given other dtypes."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        from onnx.backend.test.case.node import collect_testcases

        everything = collect_testcases(None)
    described = (describe_case(case) for case in everything if is_one_node(case))
    return [case for case in described if case]


def is_one_node(case: Any) -> bool:
    return len(case.model.graph.node) == 1 and "_expanded" not in case.name


def describe_case(case: Any) -> Json | None:
    node = case.model.graph.node[0]
    opset = next(each.version for each in case.model.opset_import if each.domain == node.domain)
    schema = onnx.defs.get_schema(node.op_type, opset, node.domain)
    names = [each.name for each in case.model.graph.input]
    given = dict(zip(names, case.data_sets[0][0], strict=False))
    inputs = []
    for index, name in enumerate(node.input):
        if not name:
            continue
        tensor = describe_tensor(given.get(name))
        if tensor is None:
            return None
        position = min(index, len(schema.inputs) - 1)
        inputs.append({"name": schema.inputs[position].name, "position": position, **tensor})
    attrs = {each.name: attr_value(each) for each in node.attribute}
    return {
        "op": node.op_type,
        "inputs": inputs,
        "outputs": [bool(name) for name in node.output],
        "attrs": {name: value for name, value in attrs.items() if value is not None},
        "attr_docs": {name: schema.attributes[name].description for name in attrs},
    }


def describe_tensor(value: Any) -> Json | None:
    """None for what is too large, or so small that a kernel may skip its work."""
    if isinstance(value, list):
        value = value[0] if value else None
    if isinstance(value, onnx.TensorProto):
        value = numpy_helper.to_array(value)
    if value is None or not 0 < np.size(value) <= MAX_ELEMENTS:
        return None
    items = np.asarray(value)
    values: list[Any]
    if items.dtype.kind in "OUS":
        values = [each.decode() if isinstance(each, bytes) else str(each) for each in items.flat]
    elif items.dtype.kind in "iub":
        # Whole numbers may be offsets, or the bytes of an image, so all are kept.
        values = items.astype(np.int64).ravel().tolist()
    else:
        finite = np.nan_to_num(items.astype(np.float64), nan=1, posinf=1, neginf=-1)
        values = finite.ravel()[:MAX_VALUES].tolist()
    return {"shape": items.shape, "values": values}


def attr_value(attr: Any) -> Any:
    """None for a graph, a tensor or a type, which hold dtypes of their own."""
    value = helper.get_attribute_value(attr)
    if isinstance(value, list):
        items = [plain(each) for each in value]
        return None if None in items or not items else items
    return plain(value)


def plain(value: Any) -> Any:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return value if isinstance(value, int | float) and np.isfinite(value) else None
