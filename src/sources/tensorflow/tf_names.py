"""The names under `tf` by which people call an op or a function."""

import sys
from typing import Any

import tensorflow as tf
from tensorflow.python.util import tf_decorator


def names_of_ops() -> dict[str, list[str]]:
    """The names of the functions that are generated straight from one op, by op."""
    names = {}
    for op, raw in vars(tf.raw_ops).items():
        # A raw op is a copy of the generated function, which has the same name and module.
        module = sys.modules.get(getattr(raw, "__module__", ""))
        generated = getattr(module, getattr(raw, "__name__", ""), None)
        names[op] = public_names(generated)
    return names


def public_names(function: Any) -> list[str]:
    """Every name that leads to `function`, the one in the documentation first."""
    if not callable(function):
        return []
    _, undecorated = tf_decorator.unwrap(function)
    declared = (f"tf.{name}" for name in getattr(undecorated, "_tf_api_names", ()))
    return [name for name in declared if resolve(name) is function]


def resolve(name: str) -> Any:
    """What a name such as `tf.math.erf` stands for, or None."""
    root, *parts = name.split(".")
    found = tf if root == "tf" else None
    for part in parts:
        found = getattr(found, part, None)
    return found
