"""Other looks for a frame, and frames of places that were never flown."""

import cv2
import numpy as np

from waylight.arrays import Array, Random

_LEVELS = np.linspace(0, 1, 256)[:, None]


def another_day(red_blue: Array, random: Random, severity: float = 1.0) -> Array:
    """The same view under other light, colours, shadows, focus and noise."""
    image = red_blue
    if random.random() < 0.3 * severity:
        image = cv2.transform(image, random.dirichlet([0.5, 0.5], 2))
    if (
        random.random() < 0.35 * severity
    ):  # an uneven curve flattens some tones, as shade or snow does, and keeps the skyline
        knots = np.cumsum([random.uniform(0, 0.1), *random.gamma(0.6, 1, 4)])
        curve = np.interp(np.arange(256), np.linspace(0, int(image.max()) + 1, 5), knots / knots[-1] * image.max())
        image = cv2.LUT(image, curve.astype(np.uint8))
    gain, gamma = (
        np.exp(random.normal(0, 0.25, 2)),
        np.exp(random.normal(random.uniform(-0.9, 0.3) * severity, 0.25, 2)),
    )
    middle = max(cv2.mean(image)[0], 8) / 255
    image = cv2.LUT(image, (255 * gain * middle * (_LEVELS / middle) ** gamma).clip(0, 255).astype(np.uint8)[None])
    if random.random() < 0.5 * severity:
        # Bright, even areas such as the sky take less of it than the ground does.
        shadows = _blotches(image, random.uniform(0.05, 0.3), random.uniform(3, 30), random)
        image = cv2.multiply(
            image, 1 + shadows * (1 - image * np.float32(1 / max(int(image.max()), 1))), dtype=cv2.CV_8U
        )
    if random.random() < 0.4:
        image = cv2.GaussianBlur(image, (7, 7), random.uniform(0.4, 1 + 0.6 * severity))
    if random.random() < 0.4:
        reach = int(random.integers(1, 5))
        image = cv2.addWeighted(image, 1, random.integers(0, 2 * reach + 1, image.shape, dtype=np.uint8), 1, -reach)
    return image


def elsewhere(red_blue: Array, random: Random) -> Array:
    """Mostly the frame's mirror image, which has all of its look and none of its place; else clutter or noise."""
    kind = random.random()
    if kind < 0.7:
        return cv2.flip(red_blue, 1)
    level = cv2.mean(red_blue)[0]
    noise = level + _blotches(red_blue, random.uniform(2, 50), np.exp(random.uniform(0, 3)), random)
    image: Array = noise.clip(0, 255).astype(np.uint8)
    for _ in range(random.integers(5, 40) if kind < 0.85 else 0):
        corners = random.uniform(0, 1, 2) * image.shape[1::-1] + random.normal(0, np.exp(random.uniform(1, 4)), (4, 2))
        cv2.fillPoly(image, [corners.astype(np.int32)], random.uniform(0, 255, 2).tolist())
    return image


def _blotches(like: Array, size: float, grain_px: float, random: Random) -> Array:
    height, width = like.shape[:2]
    coarse = random.standard_normal((round(height / grain_px) + 2, round(width / grain_px) + 2, 2), np.float32)
    mixed = np.float32(size) * (coarse[..., :1] + np.float32(random.random()) * coarse)
    return cv2.resize(mixed, (width, height), interpolation=cv2.INTER_LINEAR)
