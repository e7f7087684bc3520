"""Valid calls of common TensorFlow ops, written without a look at the exporter's own.

An input that is an array holds arbitrary data, and is fitted to any dtype. Any other input is
exact: a dtype that cannot hold its values is not tried.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass
class Call:
    op: str
    inputs: tuple[Any, ...]
    attrs: dict[str, Any]


CALLS: list[Call] = []


def add(ops: str, *inputs: Any, **attrs: Any) -> None:
    """Adds the same call for each op."""
    CALLS.extend(Call(op, inputs, attrs) for op in ops.split())


def data(*shape: int) -> Any:
    """Small positive numbers, so that no division is by zero and no product overflows."""
    return (np.arange(math.prod(shape)) * 3 % 5 + 1).reshape(shape)


M = data(3, 4)
CUBE = data(2, 3, 4)
ROW = data(4)
FRACTIONS = [[0.25, 0.5, 0.75], [0.125, 0.375, 0.625]]

# Elementwise
add("Abs Neg Sign Square Sqrt Rsqrt Reciprocal Exp Expm1 Log Log1p Sin Cos Tanh Sigmoid", M)
add("Floor Ceil Round Erf Lgamma IsNan IsFinite Invert PopulationCount", M)
add("Relu Relu6 Elu Selu LeakyRelu Softplus Softsign Softmax LogSoftmax", M)
add("Asin Atanh", FRACTIONS)
add("Real Imag Angle ComplexAbs Conj Cast", M)
add("AddV2 Sub Mul RealDiv DivNoNan FloorDiv FloorMod TruncateDiv Pow Maximum Minimum", M, ROW)
add("SquaredDifference Atan2 Xlogy Igamma Complex Equal NotEqual Less GreaterEqual", M, ROW)
add("BitwiseAnd BitwiseXor LeftShift RightShift", M, ROW)
add("ReluGrad TanhGrad SigmoidGrad", M, M)
add("LogicalAnd", M, ROW)
add("AddN", [M, M, M])
add("ClipByValue", M, 2, 4)
add("SelectV2", [True, False, False, True], M, ROW)

# Reductions and searches
add("Sum Mean Prod Max Min All EuclideanNorm", CUBE, [0, 2])
add("ArgMax ArgMin Cumsum Cumprod", CUBE, 1)
add("L2Loss Where", M)
add("TopKV2", M, 2)
add("InTopKV2", M, [0, 3, 1], 2)
add("Unique UniqueWithCounts", data(9))
add("UpperBound", [[1, 3, 5, 7]], [[2, 5]])
add("Bucketize", M, boundaries=[1.5, 3.5])
add("DenseBincount", [1, 3, 3, 0], 5, ROW)

# Shapes
add("Identity Shape Size ZerosLike OnesLike", CUBE)
add("Reshape", CUBE, [6, 4])
add("Transpose ConjugateTranspose", CUBE, [2, 0, 1])
add("ExpandDims", M, 1)
add("Squeeze", data(3, 1, 4))
add("Tile", M, [2, 3])
add("BroadcastTo", ROW, [3, 4])
add("Fill", [2, 3], data())
add("Range", 1, 9, 2)
add("ConcatV2", [M, data(3, 2)], 1)
add("Pack", [M, M], axis=1)
add("Unpack", M, num=3)
add("Split", 1, M, num_split=2)
add("SplitV", M, [1, 3], 1, num_split=2)
add("Slice", CUBE, [0, 1, 1], [2, 2, 2])
add("StridedSlice", CUBE, [0, 0, 1], [2, 3, 4], [1, 2, 2])
add("ReverseV2", CUBE, [1])
add("ReverseSequence", M, [2, 4, 3], seq_dim=1)
add("Roll", M, [1], [1])
add("Pad", M, [[1, 0], [2, 1]])
add("PadV2", M, [[1, 0], [2, 1]], data())
add("MirrorPad", M, [[1, 0], [2, 1]], mode="REFLECT")
add("OneHot", [0, 2, 1], 4, 1, 0)
add("SpaceToBatchND", data(1, 4, 4, 2), [2, 2], [[0, 2], [1, 1]])

# Gathers and scatters
add("GatherV2", CUBE, [2, 0], 1)
add("GatherNd", CUBE, [[0, 2], [1, 1]])
add("ScatterNd", [[2], [0]], data(2, 4), [3, 4])
add("TensorScatterUpdate TensorScatterAdd TensorScatterMax", M, [[2], [0]], data(2, 4))
add("DynamicPartition", M, [1, 0, 1], num_partitions=2)
add("DynamicStitch", [[0, 2], [1]], [data(2, 4), data(1, 4)])

# Segments and sparse tensors
add("SegmentSum SegmentMean SegmentMax", M, [0, 0, 1])
add("UnsortedSegmentSum UnsortedSegmentMin UnsortedSegmentProd", M, [1, 0, 1], 2)
add("SparseSegmentSum SparseSegmentMean", M, [0, 2, 1], [0, 0, 1])
PLACES = [[0, 1], [1, 0], [1, 2]]
add("SparseToDense", PLACES, [2, 3], data(3), data())
add("SparseTensorDenseMatMul", PLACES, data(3), [2, 3], M)
add("SparseTensorDenseAdd", PLACES, data(3), [2, 3], data(2, 3))
add("SparseReorder", PLACES[::-1], data(3), [2, 3])
add("SparseReduceSum", PLACES, data(3), [2, 3], [1])
add("SparseFillEmptyRows", PLACES, data(3), [4, 3], data())

# Linear algebra
DEFINITE = [[4, 1, 0], [1, 5, 2], [0, 2, 6]]
add("MatMul", M, data(4, 5))
add("BatchMatMulV2", CUBE, data(4, 5))
add("Einsum", [CUBE, data(4, 5)], equation="abc,cd->abd")
add("Cholesky MatrixInverse MatrixDeterminant Qr Svd SelfAdjointEigV2 Lu", DEFINITE)
add("MatrixSolve MatrixTriangularSolve", DEFINITE, M)
add("MatrixBandPart", M, 1, 0)
add("MatrixDiagPartV3", M, 1, data())
add("Diag", ROW)
add("Cross", data(2, 3), data(2, 3))
add("FFT IFFT2D", data(4, 8))
add("RFFT", data(2, 8), [8])

# Networks
for layout in ["NHWC", "NCHW"]:

    def order(n: int, h: int, w: int, c: int, layout: str = layout) -> list[int]:
        return [n, h, w, c] if layout == "NHWC" else [n, c, h, w]

    sizes = order(2, 6, 6, 4)
    image, pooled = data(*sizes), data(*order(2, 3, 3, 4))
    conv = {"strides": [1, 1, 1, 1], "padding": "SAME", "data_format": layout}
    window = order(1, 2, 2, 1)
    pool = {"ksize": window, "strides": window, "padding": "VALID", "data_format": layout}
    add("Conv2D", image, data(3, 3, 4, 2), **conv)
    add("DepthwiseConv2dNative", image, data(3, 3, 4, 2), **conv)
    add("Conv2DBackpropInput", sizes, data(3, 3, 4, 4), image, **conv)
    add("Conv2DBackpropFilter", image, [3, 3, 4, 4], image, **conv)
    add("MaxPool AvgPool", image, **pool)
    add("MaxPoolGrad", image, pooled, pooled, **pool)
    add("AvgPoolGrad", sizes, pooled, **pool)
    add("BiasAdd", image, ROW, data_format=layout)
    add("BiasAddGrad", image, data_format=layout)
    add("FusedBatchNormV3", image, ROW, ROW, ROW, ROW, is_training=False, data_format=layout)
    add("DepthToSpace SpaceToDepth", image, block_size=2, data_format=layout)

for layout, volume, window in [
    ("NDHWC", data(1, 4, 4, 4, 2), [1, 2, 2, 2, 1]),
    ("NCDHW", data(1, 2, 4, 4, 4), [1, 1, 2, 2, 2]),
]:
    steps = {"strides": window, "padding": "VALID", "data_format": layout}
    add("Conv3D", volume, data(2, 2, 2, 2, 3), **steps)
    add("MaxPool3D AvgPool3D", volume, ksize=window, **steps)

add("LRN", data(1, 3, 3, 8), depth_radius=2)
add("SoftmaxCrossEntropyWithLogits", data(2, 3), [[0, 1, 0], [1, 0, 0]])
add("SparseSoftmaxCrossEntropyWithLogits", M, [0, 3, 1])

# Images
PICTURE = data(1, 4, 4, 3)
add("ResizeBilinear ResizeNearestNeighbor ResizeBicubic ResizeArea", PICTURE, [6, 7])
add("CropAndResize", PICTURE, [[0, 0.25, 0.75, 1]], [0], [3, 3])
add("RGBToHSV HSVToRGB", FRACTIONS)
add("AdjustContrastv2 AdjustHue AdjustSaturation", PICTURE, 0.5)
add("NonMaxSuppressionV3", [[0, 0, 2, 2], [0, 0, 2, 3]], [0.5, 0.75], 2, 0.5, 0.25)
EACH = [1, 1, 1, 1]
add("ExtractImagePatches", PICTURE, ksizes=[1, 2, 2, 1], strides=EACH, rates=EACH, padding="SAME")

# Stateless random numbers
SEED = [7, 11]
add("StatelessRandomUniform StatelessRandomNormal StatelessTruncatedNormal", [3, 4], SEED)
add("StatelessRandomUniformInt", [3, 4], SEED, 2, 9)
add("StatelessMultinomial", M, 5, SEED)

# Variables: the data of a resource input is the variable's initial value.
add("ReadVariableOp", M)
add("AssignVariableOp AssignAddVariableOp AssignSubVariableOp", M, M)
add("ResourceGather", M, [2, 0])
add("ResourceScatterUpdate ResourceScatterAdd ResourceScatterMax", M, [2, 0], data(2, 4))
add("ResourceScatterNdUpdate", M, [[2], [0]], data(2, 4))
add("ResourceApplyGradientDescent", M, 1, M)
add("ResourceApplyMomentum", M, M, 1, M, 1)
add("ResourceApplyAdam", M, M, M, 0.5, 0.5, 0.125, 0.5, 0.75, 0.125, M)

# Strings
add("AsString", M)
add("StringToNumber StringLength", M)
