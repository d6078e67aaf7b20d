"""The navigation network and its loss."""

from typing import Any

from waylight.vision.camera import Facing
from waylight.vision.readings import HEADING_BINS
from waylight.vision.view import SIZE
from waylight_quantize.tensorflow_import import keras, tf

CONVOLUTIONS = [
    (24, 4, 4),
    (48, 3, 2),
    (64, 3, 2),
    (64, 3, 1),
    (128, 3, 2),
    (128, 3, 1),
]  # width, kernel, stride
PLACE_WEIGHT = 0.5


def build_network(facing: Facing, places: int) -> Any:
    layers = [keras.Input((SIZE, SIZE, 2))]
    for width, kernel, stride in CONVOLUTIONS:
        layers += [
            keras.layers.Conv2D(width, kernel, stride, padding="same", use_bias=False),
            keras.layers.BatchNormalization(momentum=0.95),
            keras.layers.ReLU(),
        ]
    if facing == "down":
        # The ground shows the same heading wherever in the view it lies.
        layers += [keras.layers.Conv2D(384, 1, activation="relu"), keras.layers.AveragePooling2D(5)]
    layers += [
        keras.layers.Flatten(),
        keras.layers.Dense(256, activation="relu"),
        keras.layers.Dense(HEADING_BINS + places + 1),
    ]
    return keras.Sequential(layers)


def navigation_loss(targets: Any, logits: Any) -> Any:
    """Heading and place where the view is of the route; elsewhere, only that it is lost."""
    entropy = tf.nn.softmax_cross_entropy_with_logits
    foreign = targets[:, -1]
    facing = entropy(targets[:, :HEADING_BINS], logits[:, :HEADING_BINS])
    place = entropy(targets[:, HEADING_BINS:-1], logits[:, HEADING_BINS:-1])
    lost = tf.nn.sigmoid_cross_entropy_with_logits(foreign, logits[:, -1])
    return (1 - foreign) * (facing + PLACE_WEIGHT * place) + lost
