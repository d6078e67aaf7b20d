"""From a Keras model to a checked int8 model file."""
