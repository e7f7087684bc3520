"""Example calls that `export tensorflow --functions` traces.

Each takes `tensor`, which makes an input of a given shape. Its dtype is the one being
traced, unless a second argument fixes it.
"""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

Tensor = Callable[..., Any]


def sampled_loss(loss: Callable[..., Any]) -> Callable[[Tensor], Any]:
    return lambda tensor: loss(
        weights=tensor([100, 8]),
        biases=tensor([100]),
        labels=tensor([4, 1], tf.int64),
        inputs=tensor([4, 8]),
        num_sampled=5,
        num_classes=100,
    )


FUNCTIONS: dict[str, Callable[[Tensor], Any]] = {
    "tf.argsort": lambda tensor: tf.argsort(tensor([8])),
    "tf.boolean_mask": lambda tensor: tf.boolean_mask(tensor([8]), tensor([8], tf.bool)),
    "tf.clip_by_norm": lambda tensor: tf.clip_by_norm(tensor([4, 8]), 1),
    "tf.einsum": lambda tensor: tf.einsum("ij,jk->ik", tensor([4, 8]), tensor([8, 2])),
    "tf.gather": lambda tensor: tf.gather(tensor([100, 8]), tensor([4], tf.int32)),
    "tf.image.resize": lambda tensor: tf.image.resize(tensor([1, 8, 8, 3]), [4, 4]),
    "tf.linalg.matmul": lambda tensor: tf.linalg.matmul(tensor([4, 8]), tensor([8, 2])),
    "tf.linalg.qr": lambda tensor: tf.linalg.qr(tensor([4, 4])),
    "tf.linalg.solve": lambda tensor: tf.linalg.solve(tensor([4, 4]), tensor([4, 1])),
    "tf.math.l2_normalize": lambda tensor: tf.math.l2_normalize(tensor([4, 8]), axis=1),
    "tf.math.reduce_logsumexp": lambda tensor: tf.math.reduce_logsumexp(tensor([4, 8])),
    "tf.math.top_k": lambda tensor: tf.math.top_k(tensor([8]), k=2),
    "tf.nn.conv2d": lambda tensor: tf.nn.conv2d(
        tensor([1, 8, 8, 3]), tensor([3, 3, 3, 4]), 1, "SAME"
    ),
    "tf.nn.dropout": lambda tensor: tf.nn.dropout(tensor([4, 8]), rate=0.5),
    "tf.nn.embedding_lookup": lambda tensor: tf.nn.embedding_lookup(
        tensor([100, 8]), tensor([4], tf.int32)
    ),
    "tf.nn.gelu": lambda tensor: tf.nn.gelu(tensor([4, 8])),
    "tf.nn.max_pool2d": lambda tensor: tf.nn.max_pool2d(tensor([1, 8, 8, 3]), 2, 2, "SAME"),
    "tf.nn.moments": lambda tensor: tf.nn.moments(tensor([4, 8]), axes=[0]),
    "tf.nn.nce_loss": sampled_loss(tf.nn.nce_loss),
    "tf.nn.sampled_softmax_loss": sampled_loss(tf.nn.sampled_softmax_loss),
    "tf.nn.softmax_cross_entropy_with_logits": lambda tensor: (
        tf.nn.softmax_cross_entropy_with_logits(tensor([4, 8]), tensor([4, 8]))
    ),
    "tf.sort": lambda tensor: tf.sort(tensor([8])),
}
