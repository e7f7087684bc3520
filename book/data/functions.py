"""Example calls that `export tensorflow --functions` traces.

Each takes `tensor`, which makes an input of a given shape. Its dtype is the one being
traced, unless a second argument fixes it.
"""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

Tensor = Callable[..., Any]

FUNCTIONS: dict[str, Callable[[Tensor], Any]] = {
    "tf.argsort": lambda tensor: tf.argsort(tensor([8])),
    "tf.batch_to_space": lambda tensor: tf.batch_to_space(
        tensor([4, 4, 4, 3]), [2, 2], [[0, 0], [0, 0]]
    ),
    "tf.boolean_mask": lambda tensor: tf.boolean_mask(tensor([8]), tensor([8], tf.bool)),
    "tf.cast": lambda tensor: tf.cast(tensor([4, 8]), tf.float32),
    "tf.clip_by_global_norm": lambda tensor: tf.clip_by_global_norm([tensor([4, 8])], 1),
    "tf.clip_by_norm": lambda tensor: tf.clip_by_norm(tensor([4, 8]), 1),
    "tf.clip_by_value": lambda tensor: tf.clip_by_value(tensor([4, 8]), tensor([]), tensor([])),
    "tf.complex": lambda tensor: tf.complex(tensor([4, 8]), tensor([4, 8])),
    "tf.concat": lambda tensor: tf.concat([tensor([4, 8]), tensor([4, 8])], axis=0),
    "tf.einsum": lambda tensor: tf.einsum("ij,jk->ik", tensor([4, 8]), tensor([8, 2])),
    "tf.expand_dims": lambda tensor: tf.expand_dims(tensor([4, 8]), 0),
    "tf.eye": lambda tensor: tf.eye(4, dtype=tensor([]).dtype),
    "tf.fill": lambda tensor: tf.fill([4, 8], tensor([])),
    "tf.gather": lambda tensor: tf.gather(tensor([100, 8]), tensor([4], tf.int32)),
    "tf.gather_nd": lambda tensor: tf.gather_nd(tensor([100, 8]), tensor([4, 1], tf.int32)),
    "tf.histogram_fixed_width": lambda tensor: tf.histogram_fixed_width(tensor([8]), tensor([2])),
    "tf.identity": lambda tensor: tf.identity(tensor([4, 8])),
    "tf.image.adjust_brightness": lambda tensor: tf.image.adjust_brightness(
        tensor([1, 8, 8, 3]), 0.5
    ),
    "tf.image.adjust_contrast": lambda tensor: tf.image.adjust_contrast(tensor([1, 8, 8, 3]), 0.5),
    "tf.image.adjust_gamma": lambda tensor: tf.image.adjust_gamma(tensor([1, 8, 8, 3]), 0.5),
    "tf.image.adjust_hue": lambda tensor: tf.image.adjust_hue(tensor([1, 8, 8, 3]), 0.5),
    "tf.image.adjust_saturation": lambda tensor: tf.image.adjust_saturation(
        tensor([1, 8, 8, 3]), 0.5
    ),
    "tf.image.central_crop": lambda tensor: tf.image.central_crop(tensor([1, 8, 8, 3]), 0.5),
    "tf.image.convert_image_dtype": lambda tensor: tf.image.convert_image_dtype(
        tensor([1, 8, 8, 3]), tf.float32
    ),
    "tf.image.crop_and_resize": lambda tensor: tf.image.crop_and_resize(
        tensor([1, 8, 8, 3]), tensor([4, 4], tf.float32), tensor([4], tf.int32), [2, 2]
    ),
    "tf.image.crop_to_bounding_box": lambda tensor: tf.image.crop_to_bounding_box(
        tensor([1, 8, 8, 3]), 0, 0, 4, 4
    ),
    "tf.image.extract_patches": lambda tensor: tf.image.extract_patches(
        tensor([1, 8, 8, 3]), [1, 2, 2, 1], [1] * 4, [1] * 4, "SAME"
    ),
    "tf.image.flip_left_right": lambda tensor: tf.image.flip_left_right(tensor([1, 8, 8, 3])),
    "tf.image.flip_up_down": lambda tensor: tf.image.flip_up_down(tensor([1, 8, 8, 3])),
    "tf.image.grayscale_to_rgb": lambda tensor: tf.image.grayscale_to_rgb(tensor([1, 8, 8, 1])),
    "tf.image.image_gradients": lambda tensor: tf.image.image_gradients(tensor([1, 8, 8, 3])),
    "tf.image.non_max_suppression": lambda tensor: tf.image.non_max_suppression(
        tensor([4, 4]), tensor([4]), 2
    ),
    "tf.image.pad_to_bounding_box": lambda tensor: tf.image.pad_to_bounding_box(
        tensor([1, 8, 8, 3]), 0, 0, 16, 16
    ),
    "tf.image.per_image_standardization": lambda tensor: tf.image.per_image_standardization(
        tensor([1, 8, 8, 3])
    ),
    "tf.image.psnr": lambda tensor: tf.image.psnr(tensor([1, 8, 8, 3]), tensor([1, 8, 8, 3]), 1),
    "tf.image.random_crop": lambda tensor: tf.image.random_crop(tensor([1, 8, 8, 3]), [1, 4, 4, 3]),
    "tf.image.random_flip_left_right": lambda tensor: tf.image.random_flip_left_right(
        tensor([1, 8, 8, 3])
    ),
    "tf.image.resize": lambda tensor: tf.image.resize(
        tensor([1, 8, 8, 3]), [4, 4], method="bilinear"
    ),
    "tf.image.resize_with_crop_or_pad": lambda tensor: tf.image.resize_with_crop_or_pad(
        tensor([1, 8, 8, 3]), 4, 4
    ),
    "tf.image.resize_with_pad": lambda tensor: tf.image.resize_with_pad(tensor([1, 8, 8, 3]), 4, 4),
    "tf.image.rgb_to_grayscale": lambda tensor: tf.image.rgb_to_grayscale(tensor([1, 8, 8, 3])),
    "tf.image.rgb_to_yuv": lambda tensor: tf.image.rgb_to_yuv(tensor([1, 8, 8, 3])),
    "tf.image.rot90": lambda tensor: tf.image.rot90(tensor([1, 8, 8, 3])),
    "tf.image.sobel_edges": lambda tensor: tf.image.sobel_edges(tensor([1, 8, 8, 3])),
    "tf.image.total_variation": lambda tensor: tf.image.total_variation(tensor([1, 8, 8, 3])),
    "tf.image.transpose": lambda tensor: tf.image.transpose(tensor([1, 8, 8, 3])),
    "tf.image.yuv_to_rgb": lambda tensor: tf.image.yuv_to_rgb(tensor([1, 8, 8, 3])),
    "tf.linalg.adjoint": lambda tensor: tf.linalg.adjoint(tensor([4, 4])),
    "tf.linalg.cholesky_solve": lambda tensor: tf.linalg.cholesky_solve(
        tensor([4, 4]), tensor([4, 1])
    ),
    "tf.linalg.diag": lambda tensor: tf.linalg.diag(tensor([8])),
    "tf.linalg.diag_part": lambda tensor: tf.linalg.diag_part(tensor([4, 4])),
    "tf.linalg.eig": lambda tensor: tf.linalg.eig(tensor([4, 4])),
    "tf.linalg.eigh": lambda tensor: tf.linalg.eigh(tensor([4, 4])),
    "tf.linalg.eigvals": lambda tensor: tf.linalg.eigvals(tensor([4, 4])),
    "tf.linalg.eigvalsh": lambda tensor: tf.linalg.eigvalsh(tensor([4, 4])),
    "tf.linalg.expm": lambda tensor: tf.linalg.expm(tensor([4, 4])),
    "tf.linalg.global_norm": lambda tensor: tf.linalg.global_norm([tensor([4, 8])]),
    "tf.linalg.logdet": lambda tensor: tf.linalg.logdet(tensor([4, 4])),
    "tf.linalg.lstsq": lambda tensor: tf.linalg.lstsq(tensor([4, 4]), tensor([4, 1])),
    "tf.linalg.matmul": lambda tensor: tf.linalg.matmul(tensor([4, 8]), tensor([8, 2])),
    "tf.linalg.matrix_rank": lambda tensor: tf.linalg.matrix_rank(tensor([4, 4])),
    "tf.linalg.matrix_transpose": lambda tensor: tf.linalg.matrix_transpose(tensor([4, 4])),
    "tf.linalg.matvec": lambda tensor: tf.linalg.matvec(tensor([4, 8]), tensor([8])),
    "tf.linalg.normalize": lambda tensor: tf.linalg.normalize(tensor([4, 4])),
    "tf.linalg.pinv": lambda tensor: tf.linalg.pinv(tensor([4, 4])),
    "tf.linalg.set_diag": lambda tensor: tf.linalg.set_diag(tensor([4, 4]), tensor([4])),
    "tf.linalg.svd": lambda tensor: tf.linalg.svd(tensor([4, 4])),
    "tf.linalg.trace": lambda tensor: tf.linalg.trace(tensor([4, 4])),
    "tf.linalg.triangular_solve": lambda tensor: tf.linalg.triangular_solve(
        tensor([4, 4]), tensor([4, 1])
    ),
    "tf.linspace": lambda tensor: tf.linspace(tensor([]), tensor([]), 8),
    "tf.math.abs": lambda tensor: tf.math.abs(tensor([4, 8])),
    "tf.math.acos": lambda tensor: tf.math.acos(tensor([4, 8])),
    "tf.math.add": lambda tensor: tf.math.add(tensor([4, 8]), tensor([4, 8])),
    "tf.math.add_n": lambda tensor: tf.math.add_n([tensor([4, 8]), tensor([4, 8])]),
    "tf.math.angle": lambda tensor: tf.math.angle(tensor([4, 8])),
    "tf.math.argmax": lambda tensor: tf.math.argmax(tensor([4, 8]), axis=1),
    "tf.math.argmin": lambda tensor: tf.math.argmin(tensor([4, 8]), axis=1),
    "tf.math.bessel_i0": lambda tensor: tf.math.bessel_i0(tensor([4, 8])),
    "tf.math.bessel_i1": lambda tensor: tf.math.bessel_i1(tensor([4, 8])),
    "tf.math.bincount": lambda tensor: tf.math.bincount(tensor([4], tf.int32), weights=tensor([4])),
    "tf.math.ceil": lambda tensor: tf.math.ceil(tensor([4, 8])),
    "tf.math.confusion_matrix": lambda tensor: tf.math.confusion_matrix(
        tensor([4], tf.int32), tensor([4], tf.int32), dtype=tensor([]).dtype
    ),
    "tf.math.conj": lambda tensor: tf.math.conj(tensor([4, 8])),
    "tf.math.count_nonzero": lambda tensor: tf.math.count_nonzero(tensor([4, 8])),
    "tf.math.cumprod": lambda tensor: tf.math.cumprod(tensor([4, 8])),
    "tf.math.cumsum": lambda tensor: tf.math.cumsum(tensor([4, 8])),
    "tf.math.cumulative_logsumexp": lambda tensor: tf.math.cumulative_logsumexp(tensor([4, 8])),
    "tf.math.divide": lambda tensor: tf.math.divide(tensor([4, 8]), tensor([4, 8])),
    "tf.math.divide_no_nan": lambda tensor: tf.math.divide_no_nan(tensor([4, 8]), tensor([4, 8])),
    "tf.math.equal": lambda tensor: tf.math.equal(tensor([4, 8]), tensor([4, 8])),
    "tf.math.erfcinv": lambda tensor: tf.math.erfcinv(tensor([4, 8])),
    "tf.math.erfinv": lambda tensor: tf.math.erfinv(tensor([4, 8])),
    "tf.math.exp": lambda tensor: tf.math.exp(tensor([4, 8])),
    "tf.math.floor": lambda tensor: tf.math.floor(tensor([4, 8])),
    "tf.math.floordiv": lambda tensor: tf.math.floordiv(tensor([4, 8]), tensor([4, 8])),
    "tf.math.imag": lambda tensor: tf.math.imag(tensor([4, 8])),
    "tf.math.in_top_k": lambda tensor: tf.math.in_top_k(tensor([4], tf.int32), tensor([4, 8]), 2),
    "tf.math.is_non_decreasing": lambda tensor: tf.math.is_non_decreasing(tensor([4, 8])),
    "tf.math.l2_normalize": lambda tensor: tf.math.l2_normalize(tensor([4, 8]), axis=1),
    "tf.math.lbeta": lambda tensor: tf.math.lbeta(tensor([4, 8])),
    "tf.math.log_sigmoid": lambda tensor: tf.math.log_sigmoid(tensor([4, 8])),
    "tf.math.logical_xor": lambda tensor: tf.math.logical_xor(tensor([4, 8]), tensor([4, 8])),
    "tf.math.multiply": lambda tensor: tf.math.multiply(tensor([4, 8]), tensor([4, 8])),
    "tf.math.multiply_no_nan": lambda tensor: tf.math.multiply_no_nan(
        tensor([4, 8]), tensor([4, 8])
    ),
    "tf.math.ndtri": lambda tensor: tf.math.ndtri(tensor([4, 8])),
    "tf.math.not_equal": lambda tensor: tf.math.not_equal(tensor([4, 8]), tensor([4, 8])),
    "tf.math.polyval": lambda tensor: tf.math.polyval(
        [tensor([4, 8]), tensor([4, 8])], tensor([4, 8])
    ),
    "tf.math.pow": lambda tensor: tf.math.pow(tensor([4, 8]), tensor([4, 8])),
    "tf.math.real": lambda tensor: tf.math.real(tensor([4, 8])),
    "tf.math.reciprocal_no_nan": lambda tensor: tf.math.reciprocal_no_nan(tensor([4, 8])),
    "tf.math.reduce_all": lambda tensor: tf.math.reduce_all(tensor([4, 8])),
    "tf.math.reduce_any": lambda tensor: tf.math.reduce_any(tensor([4, 8])),
    "tf.math.reduce_euclidean_norm": lambda tensor: tf.math.reduce_euclidean_norm(
        tensor([4, 8]), axis=1
    ),
    "tf.math.reduce_logsumexp": lambda tensor: tf.math.reduce_logsumexp(tensor([4, 8])),
    "tf.math.reduce_max": lambda tensor: tf.math.reduce_max(tensor([4, 8]), axis=1),
    "tf.math.reduce_mean": lambda tensor: tf.math.reduce_mean(tensor([4, 8]), axis=1),
    "tf.math.reduce_min": lambda tensor: tf.math.reduce_min(tensor([4, 8]), axis=1),
    "tf.math.reduce_prod": lambda tensor: tf.math.reduce_prod(tensor([4, 8]), axis=1),
    "tf.math.reduce_std": lambda tensor: tf.math.reduce_std(tensor([4, 8]), axis=1),
    "tf.math.reduce_sum": lambda tensor: tf.math.reduce_sum(tensor([4, 8]), axis=1),
    "tf.math.reduce_variance": lambda tensor: tf.math.reduce_variance(tensor([4, 8]), axis=1),
    "tf.math.round": lambda tensor: tf.math.round(tensor([4, 8])),
    "tf.math.rsqrt": lambda tensor: tf.math.rsqrt(tensor([4, 8])),
    "tf.math.scalar_mul": lambda tensor: tf.math.scalar_mul(tensor([]), tensor([4, 8])),
    "tf.math.sigmoid": lambda tensor: tf.math.sigmoid(tensor([4, 8])),
    "tf.math.sign": lambda tensor: tf.math.sign(tensor([4, 8])),
    "tf.math.softplus": lambda tensor: tf.math.softplus(tensor([4, 8])),
    "tf.math.sqrt": lambda tensor: tf.math.sqrt(tensor([4, 8])),
    "tf.math.subtract": lambda tensor: tf.math.subtract(tensor([4, 8]), tensor([4, 8])),
    "tf.math.top_k": lambda tensor: tf.math.top_k(tensor([8]), k=2),
    "tf.math.truediv": lambda tensor: tf.math.truediv(tensor([4, 8]), tensor([4, 8])),
    "tf.math.unsorted_segment_mean": lambda tensor: tf.math.unsorted_segment_mean(
        tensor([4, 8]), tensor([4], tf.int32), 2
    ),
    "tf.math.unsorted_segment_sqrt_n": lambda tensor: tf.math.unsorted_segment_sqrt_n(
        tensor([4, 8]), tensor([4], tf.int32), 2
    ),
    "tf.math.xdivy": lambda tensor: tf.math.xdivy(tensor([4, 8]), tensor([4, 8])),
    "tf.math.xlog1py": lambda tensor: tf.math.xlog1py(tensor([4, 8]), tensor([4, 8])),
    "tf.math.zero_fraction": lambda tensor: tf.math.zero_fraction(tensor([4, 8])),
    "tf.meshgrid": lambda tensor: tf.meshgrid(tensor([8]), tensor([8])),
    "tf.nn.avg_pool": lambda tensor: tf.nn.avg_pool(tensor([1, 8, 8, 3]), 2, 2, "SAME"),
    "tf.nn.avg_pool1d": lambda tensor: tf.nn.avg_pool1d(tensor([1, 8, 3]), 2, 2, "SAME"),
    "tf.nn.avg_pool2d": lambda tensor: tf.nn.avg_pool2d(tensor([1, 8, 8, 3]), 2, 2, "SAME"),
    "tf.nn.avg_pool3d": lambda tensor: tf.nn.avg_pool3d(tensor([1, 8, 8, 8, 3]), 2, 2, "SAME"),
    "tf.nn.batch_normalization": lambda tensor: tf.nn.batch_normalization(
        tensor([4, 8]), tensor([8]), tensor([8]), tensor([8]), tensor([8]), 0.001
    ),
    "tf.nn.bias_add": lambda tensor: tf.nn.bias_add(tensor([4, 8]), tensor([8])),
    "tf.nn.conv1d": lambda tensor: tf.nn.conv1d(tensor([1, 8, 3]), tensor([3, 3, 4]), 1, "SAME"),
    "tf.nn.conv2d": lambda tensor: tf.nn.conv2d(
        tensor([1, 8, 8, 3]), tensor([3, 3, 3, 4]), 1, "SAME"
    ),
    "tf.nn.conv2d_transpose": lambda tensor: tf.nn.conv2d_transpose(
        tensor([1, 8, 8, 3]), tensor([3, 3, 4, 3]), [1, 16, 16, 4], 2
    ),
    "tf.nn.conv3d": lambda tensor: tf.nn.conv3d(
        tensor([1, 8, 8, 8, 3]), tensor([3, 3, 3, 3, 4]), [1] * 5, "SAME"
    ),
    "tf.nn.convolution": lambda tensor: tf.nn.convolution(
        tensor([1, 8, 8, 3]), tensor([3, 3, 3, 4])
    ),
    "tf.nn.crelu": lambda tensor: tf.nn.crelu(tensor([4, 8])),
    "tf.nn.depth_to_space": lambda tensor: tf.nn.depth_to_space(tensor([1, 4, 4, 4]), 2),
    "tf.nn.depthwise_conv2d": lambda tensor: tf.nn.depthwise_conv2d(
        tensor([1, 8, 8, 3]), tensor([3, 3, 3, 1]), [1] * 4, "SAME"
    ),
    "tf.nn.dropout": lambda tensor: tf.nn.dropout(tensor([4, 8]), rate=0.5),
    "tf.nn.embedding_lookup": lambda tensor: tf.nn.embedding_lookup(
        tensor([100, 8]), tensor([4], tf.int32)
    ),
    "tf.nn.gelu": lambda tensor: tf.nn.gelu(tensor([4, 8])),
    "tf.nn.leaky_relu": lambda tensor: tf.nn.leaky_relu(tensor([4, 8])),
    "tf.nn.log_poisson_loss": lambda tensor: tf.nn.log_poisson_loss(tensor([4, 8]), tensor([4, 8])),
    "tf.nn.log_softmax": lambda tensor: tf.nn.log_softmax(tensor([4, 8])),
    "tf.nn.max_pool": lambda tensor: tf.nn.max_pool(tensor([1, 8, 8, 3]), 2, 2, "SAME"),
    "tf.nn.max_pool1d": lambda tensor: tf.nn.max_pool1d(tensor([1, 8, 3]), 2, 2, "SAME"),
    "tf.nn.max_pool2d": lambda tensor: tf.nn.max_pool2d(tensor([1, 8, 8, 3]), 2, 2, "SAME"),
    "tf.nn.max_pool3d": lambda tensor: tf.nn.max_pool3d(tensor([1, 8, 8, 8, 3]), 2, 2, "SAME"),
    "tf.nn.max_pool_with_argmax": lambda tensor: tf.nn.max_pool_with_argmax(
        tensor([1, 8, 8, 3]), 2, 2, "SAME"
    ),
    "tf.nn.moments": lambda tensor: tf.nn.moments(tensor([4, 8]), axes=[0]),
    "tf.nn.nce_loss": lambda tensor: tf.nn.nce_loss(
        tensor([100, 8]),
        tensor([100]),
        tensor([4, 1], tf.int64),
        tensor([4, 8]),
        num_sampled=5,
        num_classes=100,
    ),
    "tf.nn.relu6": lambda tensor: tf.nn.relu6(tensor([4, 8])),
    "tf.nn.sampled_softmax_loss": lambda tensor: tf.nn.sampled_softmax_loss(
        tensor([100, 8]),
        tensor([100]),
        tensor([4, 1], tf.int64),
        tensor([4, 8]),
        num_sampled=5,
        num_classes=100,
    ),
    "tf.nn.separable_conv2d": lambda tensor: tf.nn.separable_conv2d(
        tensor([1, 8, 8, 3]), tensor([3, 3, 3, 1]), tensor([1, 1, 3, 4]), [1] * 4, "SAME"
    ),
    "tf.nn.sigmoid_cross_entropy_with_logits": lambda tensor: (
        tf.nn.sigmoid_cross_entropy_with_logits(tensor([4, 8]), tensor([4, 8]))
    ),
    "tf.nn.silu": lambda tensor: tf.nn.silu(tensor([4, 8])),
    "tf.nn.softmax": lambda tensor: tf.nn.softmax(tensor([4, 8])),
    "tf.nn.softmax_cross_entropy_with_logits": lambda tensor: (
        tf.nn.softmax_cross_entropy_with_logits(tensor([4, 8]), tensor([4, 8]))
    ),
    "tf.nn.space_to_depth": lambda tensor: tf.nn.space_to_depth(tensor([1, 8, 8, 3]), 2),
    "tf.nn.sparse_softmax_cross_entropy_with_logits": lambda tensor: (
        tf.nn.sparse_softmax_cross_entropy_with_logits(tensor([4], tf.int32), tensor([4, 8]))
    ),
    "tf.nn.weighted_cross_entropy_with_logits": lambda tensor: (
        tf.nn.weighted_cross_entropy_with_logits(tensor([4, 8]), tensor([4, 8]), tensor([]))
    ),
    "tf.norm": lambda tensor: tf.norm(tensor([4, 8])),
    "tf.one_hot": lambda tensor: tf.one_hot(tensor([4], tf.int32), 8, tensor([]), tensor([])),
    "tf.ones_like": lambda tensor: tf.ones_like(tensor([4, 8])),
    "tf.pad": lambda tensor: tf.pad(tensor([4, 8]), [[1, 1], [0, 0]], constant_values=tensor([])),
    "tf.random.categorical": lambda tensor: tf.random.categorical(tensor([4, 8]), 2),
    "tf.random.gamma": lambda tensor: tf.random.gamma([4], tensor([]), dtype=tensor([]).dtype),
    "tf.random.normal": lambda tensor: tf.random.normal([4], dtype=tensor([]).dtype),
    "tf.random.shuffle": lambda tensor: tf.random.shuffle(tensor([8])),
    "tf.random.stateless_normal": lambda tensor: tf.random.stateless_normal(
        [4], [1, 2], dtype=tensor([]).dtype
    ),
    "tf.random.stateless_uniform": lambda tensor: tf.random.stateless_uniform(
        [4], [1, 2], tensor([]), tensor([]), dtype=tensor([]).dtype
    ),
    "tf.random.truncated_normal": lambda tensor: tf.random.truncated_normal(
        [4], dtype=tensor([]).dtype
    ),
    "tf.random.uniform": lambda tensor: tf.random.uniform(
        [4], tensor([]), tensor([]), dtype=tensor([]).dtype
    ),
    "tf.range": lambda tensor: tf.range(tensor([]), tensor([]), tensor([])),
    "tf.rank": lambda tensor: tf.rank(tensor([4, 8])),
    "tf.repeat": lambda tensor: tf.repeat(tensor([4, 8]), 2, axis=0),
    "tf.reshape": lambda tensor: tf.reshape(tensor([4, 8]), [8, 4]),
    "tf.reverse_sequence": lambda tensor: tf.reverse_sequence(
        tensor([4, 8]), tensor([4], tf.int32), seq_axis=1, batch_axis=0
    ),
    "tf.roll": lambda tensor: tf.roll(tensor([4, 8]), 1, axis=0),
    "tf.searchsorted": lambda tensor: tf.searchsorted(tensor([8]), tensor([4])),
    "tf.sequence_mask": lambda tensor: tf.sequence_mask(tensor([4]), 8),
    "tf.shape": lambda tensor: tf.shape(tensor([4, 8])),
    "tf.signal.dct": lambda tensor: tf.signal.dct(tensor([4, 8])),
    "tf.signal.fftshift": lambda tensor: tf.signal.fftshift(tensor([4, 8])),
    "tf.signal.frame": lambda tensor: tf.signal.frame(tensor([64]), 16, 8),
    "tf.signal.idct": lambda tensor: tf.signal.idct(tensor([4, 8])),
    "tf.signal.ifftshift": lambda tensor: tf.signal.ifftshift(tensor([4, 8])),
    "tf.signal.irfft": lambda tensor: tf.signal.irfft(tensor([4, 8])),
    "tf.signal.overlap_and_add": lambda tensor: tf.signal.overlap_and_add(tensor([4, 8]), 4),
    "tf.signal.rfft": lambda tensor: tf.signal.rfft(tensor([4, 8])),
    "tf.signal.rfft2d": lambda tensor: tf.signal.rfft2d(tensor([4, 8])),
    "tf.signal.stft": lambda tensor: tf.signal.stft(tensor([64]), 16, 8),
    "tf.size": lambda tensor: tf.size(tensor([4, 8])),
    "tf.slice": lambda tensor: tf.slice(tensor([4, 8]), [0, 0], [2, 2]),
    "tf.sort": lambda tensor: tf.sort(tensor([8])),
    "tf.space_to_batch": lambda tensor: tf.space_to_batch(
        tensor([1, 8, 8, 3]), [2, 2], [[0, 0], [0, 0]]
    ),
    "tf.split": lambda tensor: tf.split(tensor([4, 8]), 2),
    "tf.squeeze": lambda tensor: tf.squeeze(tensor([4, 8])),
    "tf.stack": lambda tensor: tf.stack([tensor([4, 8]), tensor([4, 8])]),
    "tf.stop_gradient": lambda tensor: tf.stop_gradient(tensor([4, 8])),
    "tf.strided_slice": lambda tensor: tf.strided_slice(tensor([4, 8]), [0, 0], [4, 8], [2, 2]),
    "tf.tensor_scatter_nd_update": lambda tensor: tf.tensor_scatter_nd_update(
        tensor([4, 8]), tensor([2, 1], tf.int32), tensor([2, 8])
    ),
    "tf.tensordot": lambda tensor: tf.tensordot(tensor([4, 8]), tensor([8, 2]), axes=1),
    "tf.transpose": lambda tensor: tf.transpose(tensor([4, 8])),
    "tf.unique": lambda tensor: tf.unique(tensor([8])),
    "tf.unique_with_counts": lambda tensor: tf.unique_with_counts(tensor([8])),
    "tf.unstack": lambda tensor: tf.unstack(tensor([4, 8])),
    "tf.where": lambda tensor: tf.where(tensor([4, 8], tf.bool), tensor([4, 8]), tensor([4, 8])),
    "tf.zeros_like": lambda tensor: tf.zeros_like(tensor([4, 8])),
}
