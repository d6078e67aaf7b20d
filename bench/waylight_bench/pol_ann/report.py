"""The study's report."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from waylight_bench.pol_ann import cnns, sky_figures
from waylight_bench.pol_ann.claims import claims
from waylight_bench.pol_ann.covers import COVERS, HIDDEN_AS
from waylight_bench.pol_ann.experiments import DRAS, WITHHELD_DEG, Results
from waylight_report.page import Page
from waylight_report.plots import BAD, new_figure

ERROR_RANGE_DEG = (0.001, 100.0)
BINS_DEG = [0, 0.1, 0.2, 0.5, 1, 3, 181]
BIN_NAMES = ["<0.1", "0.2", "0.5", "1", "3", ">3"]
COMPARED = {
    "W-3": ("W-3 float", "dark"),
    "L-3": ("L-3 float", "dark"),
    "AlexNet": ("AlexNet", "unpolarized"),
    "ResNet-50": ("ResNet-50", "unpolarized"),
    "Field": ("Field", "dark"),
}


def write_report(path: Path, results: Results) -> None:
    verdicts = list(claims(results))
    effort = "" if results.effort == 1 else f" This run had {results.effort:.0%} of the usual training."
    page = Page(
        "POL-ANN, reproduced",
        "Wang, Gao and Roberts (Optics Express, 2019) beside our own runs. Every figure of ours is simulated. "
        f"We agree with {sum(agrees for _, _, agrees in verdicts)} of its {len(verdicts)} results.{effort}",
    )
    page.section(
        "The paper's results and ours",
        "Errors of the sun's axis on its 64 skies, in float. We lack its sky's coefficients, its ellipses and its "
        "covers, and chose our own. Its real skies are not reproduced; the fisheye command reads such photos.",
    )
    page.table(
        ["The paper", "Ours", ""],
        [[paper, ours, "agrees" if agrees else "DISAGREES"] for paper, ours, agrees in verdicts],
    )
    _skies(page)

    page.section(
        "Open sky",
        "The 3-16 tanh network on each DRA, trained on open skies alone. It starts from tuned POL neurons and trains "
        "with Adam on the error of the angle, where the paper used plain gradient descent. The red line is the "
        "paper's largest error.",
    )
    open_skies = {name: (f"{name} float", "dark") for name in DRAS}
    page.figure(_distributions(results, open_skies, "A"), "Errors of the four DRAs under an open sky")
    forms = {
        "float": "Float",
        "plain int8": "Plain int8",
        "int8": "Trained for int8",
        "int8, refined": "With the runtime's fit",
    }
    page.table(
        ["Median (worst)", *forms.values()],
        [[name, *(_cell(results, f"{name} {form}", "A", "dark") for form in forms)] for name in DRAS],
    )

    page.section(
        "Under cover",
        "Field is our default network on W-3, in int8 through the runtime. It alone was trained under cover, and it "
        f"gives the full circle. A withheld answer counts as {WITHHELD_DEG:.0f}°.",
    )
    page.figure(sky_figures.covers(), "The four covers")
    page.figure(_distributions(results, COMPARED, "".join(COVERS)), "Errors of each network under each cover")
    page.section(
        "What hidden sky is taken to be",
        "The paper does not say. Here hidden sky " + "; or ".join(HIDDEN_AS.values()) + ". An opponent channel is a "
        "ratio, so the first two are the same to the paper's network: a wholly hidden unit reads zero either way.",
    )
    networks = [f"{name} {form}" for name in ("W-3", "L-3") for form in ("float", "int8")] + [
        "Field",
        "Field, network alone",
    ]
    page.table(
        ["Median (90th percentile)", "Hidden sky", *COVERS],
        [
            [name, hidden, *(_cell(results, name, cover, hidden, 90) for cover in COVERS)]
            for name in networks
            for hidden in HIDDEN_AS
        ],
    )
    page.section(
        "Training time",
        f"The CNNs saw {results.steps(cnns.STEPS) * cnns.BATCH:,} images of {cnns.SIZE} × {cnns.SIZE} pixels, which is "
        "what two cores allow, and would go on improving. Field's time includes simulation and tests.",
    )
    page.table(list(results.training_s), [[f"{seconds:.0f} s" for seconds in results.training_s.values()]])
    page.write(path)


def _skies(page: Page) -> None:
    page.section(
        "The sky", "Berry's singularities and Perez's radiance, with turbidity and wavelength. The sun is up the page."
    )
    page.figure(sky_figures.sky_examples(), "Degree, angle and radiance for four skies")
    figure, angle_deg, degree = sky_figures.against_radiative_transfer()
    page.section(
        "Against radiative transfer",
        f"In clean air, the median difference from sasktran2 is {angle_deg:.1f}° in angle and {degree:.3f} in degree.",
    )
    page.figure(figure, "Our sky beside sasktran2's")
    page.section("The four dorsal rim areas", "Each receptor's field, with a stroke along its preferred polarization.")
    page.figure(sky_figures.dras(), "The four DRAs on the sky")


def _cell(results: Results, network: str, cover: str, hidden: str, percentile: int = 100) -> str:
    median, high = np.percentile(results.errors[network, cover, hidden], [50, percentile])
    return f"{median:.2f}° ({high:.2f}°)"


def _distributions(results: Results, networks: dict[str, tuple[str, str]], covers: str) -> Figure:
    """For each cover, box plots above and histograms below; side by side if there is only one."""
    alone = len(covers) == 1
    figure, axes = new_figure(1, 2, height=2.8) if alone else new_figure(2, len(covers), height=5.2, sharey="row")
    for cover, boxes, bars in zip(covers, axes[: len(covers)], axes[len(covers) :], strict=True):
        errors = [results.errors[network, cover, hidden] for network, hidden in networks.values()]
        boxes.boxplot([np.maximum(one, ERROR_RANGE_DEG[0]) for one in errors], whis=(0, 100))
        boxes.axhline(0.5, color=BAD, linewidth=0.8)
        boxes.set(yscale="log", ylim=ERROR_RANGE_DEG, title=f"{cover}: {COVERS[cover]}")
        boxes.yaxis.set_major_formatter("{x:g}")
        boxes.set_xticks(range(1, len(networks) + 1), networks, rotation=0 if alone else 45)
        width = 0.85 / len(networks)
        for index, (name, one) in enumerate(zip(networks, errors, strict=True)):
            places = np.arange(len(BIN_NAMES)) + (index - (len(networks) - 1) / 2) * width
            bars.bar(places, np.histogram(one, BINS_DEG)[0], width, label=name)
        bars.set_xticks(range(len(BIN_NAMES)), BIN_NAMES)
        bars.set_xlabel("Error up to (°)")
    axes[0].set_ylabel("Error (°)")
    axes[len(covers)].set_ylabel("Skies")
    axes[len(covers)].legend(fontsize=8)
    return figure
