"""The calibration's report."""

from pathlib import Path

import numpy as np

from waylight.angles import as_bearing
from waylight_report.page import Page
from waylight_report.plots import BAD, MUTED, new_figure
from waylight_train.calibration.procedure import Calibrated


def write_report(path: Path, result: Calibrated) -> None:
    rig, mounting, trusted = result.rig, result.rig.mounting, result.trusted
    faulty = [channel for channel, diode in enumerate(rig.diodes) if diode.fault]
    before, after = (float(np.median(solution.fit.misfit[trusted])) for solution in (result.before, result.after))
    page = Page(f"Calibration of {rig.name}", f"From {trusted.sum()} scans that show the sky's pattern.")
    page.headlines(
        {
            "Channels in use": f"{rig.channel_count - len(faulty)} of {rig.channel_count}",
            "Misfit to the sky": f"{before:.1%} → {after:.1%}",
            "Mounting yaw": f"{mounting.yaw_deg:.1f}°",
            "Mounting pitch and roll": f"{mounting.pitch_deg:.1f}°, {mounting.roll_deg:.1f}°",
        }
    )

    page.section("Channels", "Red bands mark the channels that are left out.")
    figure, axes = new_figure(3, 1, height=5.5, sharex=True)
    measures = {
        "Gain": ("gain", 1),
        "Polarizer offset (°)": ("polarizer_offset_deg", 0),
        "Contrast": ("contrast", 1),
    }
    for plot, (label, (name, nominal)) in zip(axes, measures.items(), strict=True):
        plot.bar(range(rig.channel_count), [getattr(diode, name) - nominal for diode in rig.diodes], bottom=nominal)
        plot.set_ylabel(label)
        plot.use_sticky_edges = False
        for channel in faulty:
            plot.axvspan(channel - 0.5, channel + 0.5, color=BAD, alpha=0.2, linewidth=0)
    axes[-1].set_xlabel("Channel")
    page.figure(figure, "Each channel's gain, polarizer offset and contrast")

    page.section("Coverage", "Whole turns under several sun heights give the best calibration.")
    figure, (plot,) = new_figure(1, 1)
    for rows, colour, label in ((~trusted, MUTED, "no clear pattern"), (trusted, None, "used")):
        plot.plot(
            as_bearing(result.after.from_sun_deg[rows]),
            result.scans.sun_deg[rows, 1],
            ".",
            ms=3,
            c=colour,
            label=label,
        )
    plot.set(xlabel="Heading from the sun (°)", ylabel="Sun elevation (°)", xlim=(-180, 180), ylim=(0, 90))
    plot.legend(ncols=2)
    page.figure(figure, "The headings and sun elevations that were seen")

    source = "measured in the dark" if result.saw_dark else "fitted; a few seconds under a cap would measure them"
    page.section("Values", f"Dark levels were {source}.")
    page.table(
        ["Channel", "Gain", "Dark offset (counts)", "Polarizer offset (°)", "Contrast", "Fault"],
        [
            [f"ch{channel}", "", "", "", "", diode.fault]
            if diode.fault
            else [
                f"ch{channel}",
                f"{diode.gain:.3f}",
                f"{diode.dark_offset_counts:.1f}",
                f"{diode.polarizer_offset_deg:.1f}",
                f"{diode.contrast:.2f}",
                "",
            ]
            for channel, diode in enumerate(rig.diodes)
        ],
    )
    page.write(path)
