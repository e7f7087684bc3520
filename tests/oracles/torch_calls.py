"""Ordinary calls of commonly used PyTorch functions, written without looking at its OpInfo."""

from collections.abc import Callable
from typing import Any

import torch


class InputError(Exception):
    """An input could not be built, which says nothing about the function."""


class Inputs:
    """Makes data in the dtype under test, from values that were built in float32."""

    def __init__(self, dtype: Any, requires_grad: bool = False) -> None:
        self.dtype = dtype
        self.requires_grad = requires_grad

    def __call__(self, *shape: int) -> Any:
        """Values from 1 to 4, which every numeric dtype holds exactly and which can divide."""
        return self.of(torch.randint(1, 5, shape))

    def of(self, values: Any, learned: bool = True) -> Any:
        try:
            typed = torch.as_tensor(values, dtype=torch.float32).to(self.dtype)
            return typed.requires_grad_(self.requires_grad and learned)
        except Exception as error:
            raise InputError from error

    def buffer(self, *shape: int) -> Any:
        """Data that nobody differentiates, such as running statistics or a tensor to fill."""
        return self.of(torch.randint(1, 5, shape), learned=False)

    def fractions(self, *shape: int) -> Any:
        """Values inside (0, 1). An integer dtype makes them 0, which is still a probability."""
        return self.of(torch.randint(1, 4, shape) / 4)

    def labels(self, *shape: int) -> Any:
        """Ones, the only label that is valid both among 0 and 1 and among -1 and 1."""
        return self.of(torch.ones(shape), learned=False)

    def matrix(self) -> Any:
        """Symmetric and positive definite, with distinct eigenvalues."""
        return self.of([[4, 1, 0], [1, 3, 1], [0, 1, 2]])

    def triangle(self) -> Any:
        return self.of([[4, 0, 0], [1, 3, 0], [1, 1, 2]])


# Takes the function itself, so that functions which are called alike can share a call.
Call = Callable[[Any, Inputs], Any]
CALLS: dict[str, Call] = {}

F = "nn.functional."
ROWS = torch.tensor([2, 0])
INDEX = torch.tensor([[0, 1, 2, 0], [2, 0, 1, 1]])
CLASSES = torch.tensor([1, 0, 3])
MASK = torch.arange(12).reshape(3, 4) % 3 == 0


def add(names: str, call: Call, prefix: str = "") -> None:
    for name in names.split():
        full = f"torch.{prefix}{name}"
        assert full not in CALLS, f"{full} has two calls"
        CALLS[full] = call


def unary(f: Any, t: Inputs) -> Any:
    return f(t(3, 4))


def binary(f: Any, t: Inputs) -> Any:
    return f(t(3, 4), t(3, 4))


def along(f: Any, t: Inputs) -> Any:
    return f(t(3, 4), dim=1)


# Elementwise.
add("abs neg sign exp expm1 log log2 log10 log1p sqrt rsqrt square reciprocal", unary)
add("sin cos tan atan sinh cosh tanh sigmoid erf lgamma", unary)
add("floor ceil round trunc nan_to_num angle conj logical_not bitwise_not", unary)
add("asin acos erfinv logit", lambda f, t: f(t.fractions(3, 4)))
add("add sub mul div floor_divide remainder fmod pow atan2 logaddexp", binary)
add("logical_and logical_or bitwise_and bitwise_or bitwise_xor bitwise_left_shift", binary)
add("complex polar", binary)
add("addcmul addcdiv lerp", lambda f, t: f(t(3, 4), t(3, 4), t(3, 4)))
add("clamp", lambda f, t: f(t(3, 4), min=1, max=3))
add("where", lambda f, t: f(MASK, t(3, 4), t(3, 4)))

# Comparison.
add("eq ne lt le gt ge maximum minimum isclose allclose equal isin", binary)
add("isnan isinf isfinite", unary)

# Reductions.
add("sum mean prod std var max min amax amin argmax argmin median all any", along)
add("logsumexp count_nonzero cumsum cumprod cummax norm", along)
add("quantile", lambda f, t: f(t(3, 4), 0.5, dim=1))
add("histc", lambda f, t: f(t(12), bins=4, min=0, max=4))
add("bincount", lambda f, t: f(t(12)))
add("trace diff", unary)

# Shapes.
add("cat stack", lambda f, t: f([t(3, 4), t(3, 4)]))
add("reshape Tensor.view", lambda f, t: f(t(3, 4), (2, 6)))
add("flatten clone tril triu diag diagonal unbind", unary)
add("squeeze", lambda f, t: f(t(3, 1, 4)))
add("unsqueeze", along)
add("transpose", lambda f, t: f(t(3, 4), 0, 1))
add("permute", lambda f, t: f(t(2, 3, 4), (2, 0, 1)))
add("split chunk repeat_interleave", lambda f, t: f(t(3, 4), 2, dim=1))
add("tile Tensor.repeat", lambda f, t: f(t(3, 4), (2, 2)))
add("Tensor.expand", lambda f, t: f(t(3, 4), (2, 3, 4)))
add("Tensor.unfold", lambda f, t: f(t(3, 4), 1, 2, 1))
add("flip", lambda f, t: f(t(3, 4), dims=[1]))
add("roll", lambda f, t: f(t(3, 4), 1, dims=1))
add("meshgrid", lambda f, t: f(t(3), t(4), indexing="ij"))

# Indexing, scattering and sorting.
add("index_select", lambda f, t: f(t(3, 4), 0, ROWS))
add("gather", lambda f, t: f(t(3, 4), 0, INDEX))
add("masked_select", lambda f, t: f(t(3, 4), MASK))
add("Tensor.masked_fill", lambda f, t: f(t(3, 4), MASK, 1))
add("Tensor.masked_scatter", lambda f, t: f(t(3, 4), MASK, t(3, 4)))
add("scatter scatter_add", lambda f, t: f(t(3, 4), 0, INDEX, t(2, 4)))
add("scatter_reduce", lambda f, t: f(t(3, 4), 0, INDEX, t(2, 4), reduce="sum"))
add("index_add index_copy", lambda f, t: f(t(3, 4), 0, ROWS, t(2, 4)))
add("index_put", lambda f, t: f(t(3, 4), (ROWS,), t(2, 4)))
add("nonzero unique sort argsort", unary)
add("topk kthvalue", lambda f, t: f(t(3, 4), 2))
add("searchsorted", lambda f, t: f(t.of([1, 2, 3, 4]), t(3)))
add("bucketize", lambda f, t: f(t(3, 4), t.of([1, 2, 3, 4])))

# Creation and random numbers.
add("zeros ones empty rand randn", lambda f, t: f(3, 4, dtype=t.dtype))
add("full", lambda f, t: f((3, 4), 1, dtype=t.dtype))
add("arange eye randperm hann_window", lambda f, t: f(4, dtype=t.dtype))
add("linspace", lambda f, t: f(1, 4, steps=4, dtype=t.dtype))
add("randint", lambda f, t: f(0, 2, (3, 4), dtype=t.dtype))
add("zeros_like ones_like rand_like randn_like", unary)
add("bernoulli", lambda f, t: f(t.fractions(3, 4)))
add("multinomial", lambda f, t: f(t(3, 4), 2))
add("normal", binary)
add("Tensor.uniform_", lambda f, t: f(t.buffer(3, 4)))

# BLAS.
add("matmul mm", lambda f, t: f(t(3, 4), t(4, 5)))
add("bmm", lambda f, t: f(t(2, 3, 4), t(2, 4, 5)))
add("mv", lambda f, t: f(t(3, 4), t(4)))
add("dot outer", lambda f, t: f(t(4), t(4)))
add("addmm", lambda f, t: f(t(3, 5), t(3, 4), t(4, 5)))
add("baddbmm", lambda f, t: f(t(2, 3, 5), t(2, 3, 4), t(2, 4, 5)))
add("einsum", lambda f, t: f("bij,bjk->bik", t(2, 3, 4), t(2, 4, 5)))
add("tensordot kron cdist", binary)

# Linear algebra.
add("cholesky det slogdet inv pinv eig eigh qr svd", lambda f, t: f(t.matrix()), "linalg.")
add("lu_factor matrix_rank matrix_exp", lambda f, t: f(t.matrix()), "linalg.")
add("norm vector_norm", unary, "linalg.")
add("matrix_power", lambda f, t: f(t.matrix(), 2), "linalg.")
add("solve lstsq", lambda f, t: f(t.matrix(), t(3, 2)), "linalg.")
add("solve_triangular", lambda f, t: f(t.triangle(), t(3, 2), upper=False), "linalg.")
add("cross", lambda f, t: f(t(4, 3), t(4, 3)), "linalg.")

# Fourier transforms and special functions.
add("fft ifft rfft irfft fft2 rfft2 fftn fftshift", lambda f, t: f(t(4, 8)), "fft.")
add("stft", lambda f, t: f(t(32), n_fft=8, window=t.buffer(8), return_complex=True))
add("erfcx i0e i1 entr ndtr log_ndtr", unary, "special.")
add("xlog1py zeta", binary, "special.")

# Convolutions, pools and other layers.
add("conv1d conv_transpose1d", lambda f, t: f(t(2, 4, 8), t(4, 4, 3), t(4)), F)
add("conv2d conv_transpose2d", lambda f, t: f(t(2, 4, 8, 8), t(4, 4, 3, 3), t(4)), F)
add("conv3d", lambda f, t: f(t(2, 4, 5, 5, 5), t(4, 4, 3, 3, 3), t(4)), F)
add("max_pool1d avg_pool1d", lambda f, t: f(t(2, 4, 8), 2), F)
add("max_pool2d avg_pool2d", lambda f, t: f(t(2, 4, 8, 8), 2), F)
add("adaptive_max_pool2d adaptive_avg_pool2d", lambda f, t: f(t(2, 4, 8, 8), 2), F)
add("max_pool3d avg_pool3d", lambda f, t: f(t(2, 4, 4, 4, 4), 2), F)
add("unfold pixel_shuffle", lambda f, t: f(t(2, 4, 8, 8), 2), F)
add("linear", lambda f, t: f(t(3, 4), t(5, 4), t(5)), F)
add("embedding embedding_bag", lambda f, t: f(INDEX, t(3, 4)), F)
add("one_hot", lambda f, t: f(t(4), num_classes=5), F)
add("scaled_dot_product_attention", lambda f, t: f(*(t(2, 2, 4, 8) for _ in "qkv")), F)
add("pad", lambda f, t: f(t(2, 3, 4, 4), (1, 1, 1, 1)), F)
add("interpolate", lambda f, t: f(t(2, 3, 4, 4), scale_factor=2), F)
add("grid_sample", lambda f, t: f(t(2, 3, 4, 4), t.fractions(2, 3, 3, 2), align_corners=False), F)

# Norms and activations.
add("batch_norm", lambda f, t: f(t(2, 4, 3, 3), t.buffer(4), t.buffer(4), t(4), t(4), True), F)
add("instance_norm", lambda f, t: f(t(2, 4, 3, 3)), F)
add("group_norm", lambda f, t: f(t(2, 4, 3, 3), 2, t(4), t(4)), F)
add("layer_norm", lambda f, t: f(t(3, 4), (4,), t(4), t(4)), F)
add("rms_norm", lambda f, t: f(t(3, 4), (4,), t(4)), F)
add("relu relu6 leaky_relu elu gelu silu mish glu softplus logsigmoid", unary, F)
add("hardtanh hardswish hardsigmoid dropout normalize", unary, F)
add("softmax log_softmax", along, F)
add("prelu", lambda f, t: f(t(3, 4), t(4)), F)

# Losses.
add("mse_loss l1_loss smooth_l1_loss huber_loss kl_div cosine_similarity", binary, F)
add("cross_entropy nll_loss", lambda f, t: f(t(3, 4), CLASSES), F)
add("binary_cross_entropy", lambda f, t: f(t.fractions(3, 4), t.labels(3, 4)), F)
add("binary_cross_entropy_with_logits", lambda f, t: f(t(3, 4), t.labels(3, 4)), F)
add("triplet_margin_loss", lambda f, t: f(t(3, 4), t(3, 4), t(3, 4)), F)
add("ctc_loss", lambda f, t: f(t(6, 2, 4), torch.tensor([[1, 2], [3, 1]]), (6, 6), (2, 2)), F)
