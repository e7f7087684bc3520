"""Prints what a compiler needs to build a custom op against the installed TensorFlow."""

import json

import tensorflow as tf

flags = tf.sysconfig.get_compile_flags() + tf.sysconfig.get_link_flags()
print(json.dumps({"compiler": flags, "include": tf.sysconfig.get_include()}))
