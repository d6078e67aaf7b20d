"""TensorFlow and Keras, imported without their start-up banners."""

import os

from waylight.network import native_banners_hidden

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ["KERAS_BACKEND"] = "tensorflow"

with native_banners_hidden():
    import tensorflow as tf  # isort: skip  (first, so that a missing install is reported under its name)
    import keras

__all__ = ["keras", "tf"]
