"""Examples with state, for `--functions`. As a script, it runs each of them under XLA."""

import json
from collections.abc import Callable
from typing import Any

import tensorflow as tf

Tensor = Callable[..., Any]

DTYPES = ["float32", "float64"]

weights = tf.Variable(tf.ones([4, 4]))
counter = tf.Variable(0.0)
# Too large for tf.function to copy it into the graph as a constant.
embeddings = tf.ones([100, 4])
table = tf.lookup.StaticHashTable(
    tf.lookup.KeyValueTensorInitializer([1, 2], [0.5, 1.5], tf.int64, tf.float32), 0.0
)
built_layer = tf.keras.layers.Dense(2)
built_layer.build((1, 4))
unbuilt_layer = tf.keras.layers.Dense(2)
normalization = tf.keras.layers.BatchNormalization()


def project(x: Any) -> Any:
    return tf.matmul(x, tf.cast(weights, x.dtype))


def in_cond(tensor: Tensor) -> Any:
    x = tensor([1, 4])
    return tf.cond(tf.reduce_sum(x) > 0, lambda: project(x), lambda: tensor([1, 4]))


def in_while(tensor: Tensor) -> Any:
    return tf.while_loop(lambda x: tf.reduce_sum(x) < 99, lambda x: [project(x)], [tensor([1, 4])])


def gradient(tensor: Tensor) -> Any:
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(tf.function(project)(tensor([1, 4])))
    return tape.gradient(loss, weights)


class Scale:
    """Makes its variable on the first call, with an op that XLA does not have."""

    factor: Any = None

    def __call__(self, x: Any) -> Any:
        if self.factor is None:
            self.factor = tf.Variable(tf.strings.to_number("2"))
        return tf.cast(x, tf.float32) * self.factor


scale = Scale()
nested_scale = tf.function(Scale())


FUNCTIONS: dict[str, Callable[[Tensor], Any]] = {
    "variable": lambda tensor: project(tensor([1, 4])),
    "assignment": lambda tensor: counter.assign_add(tf.cast(tensor([]), tf.float32)),
    "eager_tensor": lambda tensor: tf.gather(embeddings, tensor([2], tf.int32)),
    "table": lambda tensor: table.lookup(tensor([2], tf.int64)),
    "nested_function": lambda tensor: tf.function(project)(tensor([1, 4])),
    "in_cond": in_cond,
    "in_while": in_while,
    "gradient": gradient,
    "built_layer": lambda tensor: built_layer(tensor([1, 4])),
    "unbuilt_layer": lambda tensor: unbuilt_layer(tensor([1, 4])),
    "training_layer": lambda tensor: normalization(tensor([2, 4]), training=True),
    "variable_made_once": lambda tensor: scale(tensor([4])),
    "variable_made_in_nested_function": lambda tensor: nested_scale(tensor([4])),
    "new_layer": lambda tensor: tf.keras.layers.Dense(2)(tensor([1, 4])),
    "new_variable": lambda tensor: tf.Variable(tensor([4])) * tensor([4]),
}


def runs_under_xla(example: Callable[[Tensor], Any], traced: str) -> bool:
    # XLA cannot make variables, so each call gets those that a call outside it made.
    variables: list[Any] = []

    def ones(shape: list[int], dtype: Any = traced) -> Any:
        return tf.ones(shape, dtype)

    def record(next_creator: Any, **arguments: Any) -> Any:
        variables.append(next_creator(**arguments))
        return variables[-1]

    def call() -> Any:
        replayed = iter(variables)
        with tf.variable_creator_scope(lambda _, **arguments: next(replayed)):
            return example(ones)

    example(ones)
    with tf.variable_creator_scope(record):
        example(ones)
    try:
        tf.function(call, jit_compile=True, autograph=False)()
    except tf.errors.InvalidArgumentError:
        return False
    return True


if __name__ == "__main__":
    for name, example in FUNCTIONS.items():
        for dtype in DTYPES:
            question = {"op": name, "device": "XLA_CPU_JIT", "attrs": {"dtype": dtype}}
            print(json.dumps(question | {"runs": runs_under_xla(example, dtype)}))
