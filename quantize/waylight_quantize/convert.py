"""Full-integer conversion: int8 from input to output, static shapes and built-in ops only."""

import io
import warnings
from contextlib import redirect_stdout
from typing import Any

import numpy as np

from waylight.arrays import Array
from waylight.network import native_banners_hidden
from waylight_quantize.tensorflow_import import keras, tf


def to_int8(model: Any, representative: Array) -> bytes:
    """The flatbuffer of a Keras model, with ranges taken from the representative inputs."""
    single = keras.Input(batch_shape=(1, *representative.shape[1:]))
    converter = tf.lite.TFLiteConverter.from_keras_model(keras.Model(single, model(single, training=False)))
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: ([sample[None].astype(np.float32)] for sample in representative)
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    converter.inference_input_type = tf.int8
    converter.inference_output_type = tf.int8
    # Per-channel dense layers are newer than the Edge TPU compiler.
    converter._experimental_disable_per_channel_quantization_for_dense_layers = True
    with native_banners_hidden(), redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        return bytes(converter.convert())
