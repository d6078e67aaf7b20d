"""What the paper reports, beside what we measure. "Most" means the median."""

from collections.abc import Iterator

import numpy as np

from waylight.arrays import Array
from waylight_bench.pol_ann.experiments import DRAS, Results

Claim = tuple[str, str, bool]  # the paper's result, ours, and whether they agree


def claims(results: Results) -> Iterator[Claim]:
    """Our side is in float, as the paper's is. Hidden sky is dark for the DRAs, and zero in the CNNs' images."""

    def errors(network: str, covers: str) -> Array:
        name, hidden = (f"{network} float", "dark") if network in DRAS else (network, "unpolarized")
        return np.concatenate([results.errors[name, cover, hidden] for cover in covers])

    def median(network: str, covers: str) -> float:
        return float(np.median(errors(network, covers)))

    def most(network: str, covers: str, side: str, limit_deg: float) -> Claim:
        ours = median(network, covers)
        text = f"{network}, cover {' and '.join(covers)}: most errors {side} {limit_deg:g}°"
        return text, f"median {ours:.2f}°", ours < limit_deg if side == "under" else ours > limit_deg

    medians, worst = [median(name, "A") for name in DRAS], max(errors(name, "A").max() for name in DRAS)
    yield (
        "All four DRAs, cover A: medians of 0.2° or less",
        f"{min(medians):.2f}° to {max(medians):.2f}°",
        max(medians) <= 0.2,
    )
    yield "All four DRAs, cover A: no error over 0.5°", f"{worst:.2f}°", worst <= 0.5
    for shape in "WL":
        three, one = median(f"{shape}-3", "A"), median(f"{shape}-1", "A")
        yield f"{shape}-3 beats {shape}-1, cover A", f"{three:.2f}° against {one:.2f}°", three < one
    yield most("W-3", "A", "under", 0.1)
    yield most("L-3", "A", "under", 0.2)
    yield most("W-3", "BC", "under", 0.5)
    yield most("L-3", "BC", "over", 1)
    yield (
        "L-3, cover B and C: errors up to 3°",
        f"up to {errors('L-3', 'BC').max():.0f}°",
        errors("L-3", "BC").max() <= 3,
    )
    yield most("W-3", "D", "under", 0.5)
    yield most("L-3", "D", "under", 0.5)
    for name, times in (("AlexNet", 50), ("ResNet-50", 90)):
        yield most(name, "A", "under", 0.1)
        yield most(name, "BC", "over", 1)
        yield most(name, "D", "under", 0.5)
        ratio = results.training_s[name] / results.training_s["W-3"]
        yield f"{name} trains {times} times as long", f"{ratio:.0f} times, cut short", times / 2 <= ratio <= times * 2
