"""Valid calls of common ONNX ops, taken neither from the exporter nor from ONNX's own tests.

An input that is an array holds arbitrary data, and is fitted to any dtype. Any other input is
exact: a dtype that cannot hold its values is not tried. None leaves an optional input out.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from onnx import GraphProto, TensorProto, helper


@dataclass
class Call:
    op: str
    inputs: tuple[Any, ...]
    outputs: int
    # Attributes or inputs, whichever the opset makes them. A function is given the dtypes'
    # numbers by type param.
    named: dict[str, Any]


CALLS: list[Call] = []


def add(ops: str, *inputs: Any, outputs: int = 1, **named: Any) -> None:
    """Adds the same call for each op."""
    CALLS.extend(Call(op, inputs, outputs, named) for op in ops.split())


def data(*shape: int) -> Any:
    """Small positive numbers, so that no division is by zero and no product overflows."""
    return (np.arange(math.prod(shape)) * 3 % 5 + 1).reshape(shape)


def copier(inputs: dict[str, int], copied: list[tuple[str, int]]) -> GraphProto:
    """A body that only returns copies, as Identity takes every dtype."""
    nodes, outputs = [], []
    for index, (name, dtype) in enumerate(copied):
        nodes.append(helper.make_node("Identity", [name], [f"copy{index}"]))
        outputs.append(helper.make_tensor_value_info(f"copy{index}", dtype, None))
    shapes: dict[str, list[int]] = {"turn": [], "again": []}
    declared = [
        helper.make_tensor_value_info(name, dtype, shapes.get(name))
        for name, dtype in inputs.items()
    ]
    return helper.make_graph(nodes, "body", declared, outputs)


def branch(types: dict[str, int]) -> GraphProto:
    dtype = types["V"]
    values: list[Any] = [b"a", b"b"] if dtype == TensorProto.STRING else [1, 0]
    node = helper.make_node("Constant", [], ["k"], value=helper.make_tensor("", dtype, [2], values))
    return helper.make_graph([node], "branch", [], [helper.make_tensor_value_info("k", dtype, [2])])


def loop_body(types: dict[str, int]) -> GraphProto:
    again, state = ("again", types["B"]), ("state", types["V"])
    return copier(dict([("turn", types["I"]), again, state]), [again, state, state])


def scan_body(types: dict[str, int]) -> GraphProto:
    state, item = ("state", types["V"]), ("item", types["V"])
    return copier(dict([state, item]), [item, state])


M = data(3, 4)
CUBE = data(2, 3, 4)
ROW = data(4)
IMAGE = data(2, 4, 6, 6)
FRACTIONS = [[0.25, 0.5, 0.75], [0.125, 0.375, 0.625]]

# Elementwise
add("Abs Neg Sign Sqrt Reciprocal Exp Log Sin Cos Tan Tanh Sigmoid Erf Floor Ceil Round", M)
add("IsNaN IsInf Not BitwiseNot Relu LeakyRelu Elu Selu Softplus HardSigmoid HardSwish Mish", M)
add("Softmax LogSoftmax Hardmax", CUBE, axis=1)
add("Asin Atanh", FRACTIONS)
add("Gelu", M, approximate="none")
add("Gelu", M, approximate="tanh")
add("Add Sub Mul Div Pow PRelu Equal Less Greater LessOrEqual GreaterOrEqual", M, ROW)
add("And Xor BitwiseAnd BitwiseOr", M, ROW)
add("Max Min Sum Mean", M, ROW, M)
add("Mod", M, ROW, fmod=1)
add("Mod", M, ROW, fmod=0)
add("BitShift", M, ROW, direction="LEFT")
add("BitShift", M, ROW, direction="RIGHT")
add("Clip", M, 2, 4)
add("Where", [True, False, False, True], M, ROW)
add("Cast", M, to=lambda types: types["T2"])

# Reductions and searches
add("ReduceSum ReduceMean ReduceMax ReduceMin ReduceProd", CUBE, axes=[0, 2], keepdims=0)
add("ReduceL1 ReduceL2 ReduceLogSumExp ReduceSumSquare", CUBE, axes=[1], keepdims=1)
add("ArgMax ArgMin", CUBE, axis=1, select_last_index=1)
add("CumSum", CUBE, 1, exclusive=1, reverse=1)
add("TopK", M, [2], outputs=2, largest=0)
add("Unique", data(9), outputs=4, sorted=0)
add("NonZero", M)

# Shapes
add("Identity Shape Size Flatten", CUBE)
add("Reshape", CUBE, [6, 4])
add("Transpose", CUBE, perm=[2, 0, 1])
add("Squeeze", data(3, 1, 4), axes=[1])
add("Unsqueeze", M, axes=[1])
add("Expand", ROW, [3, 4])
add("Tile", M, [2, 3])
add("Concat", M, data(3, 2), axis=1)
add("Split", M, outputs=2, split=[1, 3], axis=1)
add("Slice", CUBE, [0, 1], [3, 4], [1, 2], [2, 2])
add("Pad", M, [1, 2, 0, 1], data(), mode="constant")
add("Pad", M, [1, 2, 0, 1], mode="reflect")
add("Pad", M, [1, 2, 0, 1], mode="edge")
add("Range", 1, 9, 2)
add("OneHot", [0, 2, 1], 4, [0, 1])
add("Trilu", M, 1, upper=0)
add("EyeLike", M, dtype=lambda types: types["T2"])
add("ReverseSequence", M, [1, 3, 2, 3])
add("DepthToSpace", IMAGE, blocksize=2, mode="DCR")
add("DepthToSpace", IMAGE, blocksize=2, mode="CRD")
add("SpaceToDepth", IMAGE, blocksize=2)

# Gathers and scatters
add("Gather", CUBE, [2, 0], axis=1)
add("GatherElements", M, [[2, 0, 1, 1]])
add("GatherND", CUBE, [[0, 2], [1, 1]])
add("Compress", M, [True, False, True], axis=0)
for reduction in [{}, {"reduction": "add"}, {"reduction": "mul"}]:
    add("ScatterElements", M, [[2, 0, 1, 1]], data(1, 4), outputs=1, **reduction)
    add("ScatterND", M, [[2], [0]], data(2, 4), outputs=1, **reduction)

# Linear algebra
add("MatMul", CUBE, data(4, 5))
add("Gemm", M, data(5, 4), data(5), transB=1)
add("Einsum", CUBE, data(4, 5), equation="abc,cd->abd")
add("Det", [[4, 1], [2, 5]])
add("MatMulInteger", M, data(4, 5), 1, 2)

# Networks
add("Conv", IMAGE, data(2, 4, 3, 3), data(2), auto_pad="SAME_UPPER")
add("ConvTranspose", IMAGE, data(4, 2, 3, 3), data(2), strides=[2, 2])
add("MaxPool AveragePool", IMAGE, kernel_shape=[3, 3], strides=[2, 2], ceil_mode=1)
add("LpPool", IMAGE, kernel_shape=[2, 2])
add("GlobalAveragePool GlobalMaxPool", IMAGE)
add("BatchNormalization", IMAGE, ROW, ROW, ROW, ROW)
add("InstanceNormalization", IMAGE, ROW, ROW)
add("LayerNormalization", CUBE, ROW, ROW)
add("LpNormalization", M)
add("LRN", IMAGE, size=3)
add("Dropout", M, 0.5, True, outputs=2)
add("SoftmaxCrossEntropyLoss NegativeLogLikelihoodLoss", M, [0, 3, 1], ROW, reduction="sum")
for op, gates in [("RNN", 1), ("GRU", 3), ("LSTM", 4)]:
    weights = data(2, gates * 2, 4), data(2, gates * 2, 2), data(2, gates * 4)
    add(op, CUBE, *weights, [2, 1, 2], outputs=2, hidden_size=2, direction="bidirectional")

# Images
for mode in ["nearest", "linear", "cubic"]:
    add("Resize", IMAGE, None, None, [2, 4, 9, 8], mode=mode)
add("GridSample", data(1, 2, 4, 4), [[[[0.5, -0.25], [0, 0.75]]]], mode="nearest")
add("RoiAlign", IMAGE, [[0, 1, 4, 5]], [1], output_height=2, output_width=2, mode="max")

# Control flow
add("If", True, then_branch=branch, else_branch=branch)
add("Loop", 3, True, ROW, outputs=2, body=loop_body)
add("Scan", ROW, M, outputs=2, body=scan_body, num_scan_inputs=1)
