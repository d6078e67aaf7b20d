"""Decoding images, into OpenCV's blue, green, red order."""

from pathlib import Path

import cv2
import numpy as np

from waylight.arrays import Array
from waylight.errors import InputError


def decode_image(data: bytes, source: object, flags: int = cv2.IMREAD_COLOR) -> Array:
    image = cv2.imdecode(np.frombuffer(data, np.uint8), flags) if data else None
    if image is None:
        raise InputError(f"{source} is damaged or is not an image. Replace it, or leave that frame out.")
    return image


def read_image(path: Path) -> Array:
    return decode_image(path.read_bytes(), path)
