"""The inspection's part of a report."""

import numpy as np
from matplotlib.figure import Figure

from waylight.angles import as_bearing
from waylight.arrays import Array
from waylight.progress import progress
from waylight.vision.navigator import Navigator
from waylight.vision.view import SIZE
from waylight_bench.inspection.neurons import GAZES_DEG, KINDS, Tuning, tuning
from waylight_quantize.layers import DenseProbe
from waylight_report.page import Page
from waylight_report.plots import new_figure
from waylight_train.nav.assessment import frame_views
from waylight_train.nav.frames import Frame, thinned

MAX_NEURON_FRAMES = 1000
MAX_HIDING_FRAMES = 24
GRID = 8
PEAK_BINS_DEG = np.arange(-180, 181, 20)
LAST_LAYERS = 3


def add_inspection(page: Page, navigator: Navigator, frames: list[Frame], name: str = "") -> list[Tuning]:
    frames = thinned(frames, MAX_NEURON_FRAMES)
    probe, middle = DenseProbe(navigator.network.flatbuffer), int(np.abs(navigator.card.turns_deg).argmin())
    views = (frame_views(navigator, frame)[middle] for frame in progress(frames, "Probing neurons", len(frames)))
    by_frame = [probe(navigator.network.quantize(pixels))[-LAST_LAYERS:] for pixels in views]
    gazes_deg = np.array([-frame.bearing_deg for frame in frames])
    layers = [tuning(np.array(layer), gazes_deg) for layer in zip(*by_frame, strict=True)]
    seen = len(np.unique(as_bearing(gazes_deg) // 30))
    gaps = "" if seen == 12 else f" These frames face only {seen} of 12 directions, so the curves have guessed parts."
    page.section(
        f"Goal-direction neurons{name}", f"Mean activation against gaze, in the last hidden dense layers.{gaps}"
    )
    page.table(
        ["Layer", "Neurons that fire", *KINDS],
        [
            [
                str(index),
                str(len(one.kinds)),
                *(f"{np.sum(one.kinds == kind) / max(len(one.kinds), 1):.0%}" for kind in range(len(KINDS))),
            ]
            for index, one in enumerate(layers, 1)
        ],
    )
    page.figure(_neuron_figure(layers), "Peaks, mean tuning curves and widths of the unimodal neurons")
    page.section(f"Where it looks{name}", "How far the bearing moves when one square of the view is blanked.")
    page.figure(
        _reliance_figure(navigator, thinned(frames, MAX_HIDING_FRAMES), middle),
        "Sample views, and the reliance on each part",
    )
    return layers


def reliance(navigator: Navigator, frames: list[Frame]) -> Array:
    """The mean change of bearing in degrees, for each square of the view."""
    changes, side = np.zeros((GRID, GRID)), SIZE // GRID
    for frame in progress(frames, "Blanking squares", len(frames)):
        views = np.array(frame_views(navigator, frame))
        whole_deg = navigator.read(list(views)).bearing.angle_deg
        for row, column in np.ndindex(GRID, GRID):
            hidden = views.copy()
            square = hidden[:, row * side : (row + 1) * side, column * side : (column + 1) * side]
            square[:] = np.median(square, axis=(1, 2), keepdims=True)
            changes[row, column] += abs(as_bearing(navigator.read(list(hidden)).bearing.angle_deg - whole_deg))
    return changes / len(frames)


def _neuron_figure(layers: list[Tuning]) -> Figure:
    figure, (peaks, curves, widths) = new_figure(1, 3)
    for index, layer in enumerate(layers, 1):
        single = layer.kinds == KINDS.index("unimodal")
        counts, _ = np.histogram(layer.peaks_deg[single], PEAK_BINS_DEG)
        fullest = single & (np.digitize(layer.peaks_deg, PEAK_BINS_DEG) - 1 == counts.argmax())
        peaks.stairs(counts, PEAK_BINS_DEG, label=f"layer {index}", color=f"C{index - 1}")
        curves.plot(GAZES_DEG, layer.curves[fullest].sum(axis=0) / max(fullest.sum(), 1))
        widths.plot(layer.peaks_deg[single], layer.widths_deg[single], ".", ms=4)
    peaks.set(xlabel="Peak gaze (°)", ylabel="Unimodal neurons")
    curves.set(xlabel="Gaze (°)", ylabel="Mean curve of the fullest bin")
    widths.set(xlabel="Peak gaze (°)", ylabel="Width at half height (°)")
    peaks.legend()
    return figure


def _reliance_figure(navigator: Navigator, frames: list[Frame], middle: int) -> Figure:
    figure, (*samples, chart) = new_figure(1, 4, height=2.4)
    for axes, frame in zip(samples, frames[:: max(1, len(frames) // 3)], strict=False):
        axes.imshow(frame_views(navigator, frame)[middle][..., 0], "gray")
    figure.colorbar(chart.imshow(reliance(navigator, frames), "magma", vmin=0), label="Change of bearing (°)")
    for axes in (*samples, chart):
        axes.set_axis_off()
    return figure
