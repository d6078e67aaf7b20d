"""Training each network of the study, and testing it on the 64 skies."""

import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from waylight.angles import as_bearing
from waylight.arrays import Array
from waylight.estimate import Estimate
from waylight.events import Attitude, Scan
from waylight.model import read_model
from waylight.network import Network
from waylight.sky.compass import SkyCard, SkyCompass
from waylight.sky.receptors import Receptors
from waylight_bench.pol_ann import cnns
from waylight_bench.pol_ann.covers import TEST_SKIES, covered_light
from waylight_hw.presets import find_rig
from waylight_sim.sensor import digitize, diode_light
from waylight_sim.sky import UnitLight
from waylight_train.sky import paper, training
from waylight_train.sky.command import STEPS

DRAS = {"W-1": "dra-w-1", "W-3": "dra-w-3", "L-1": "dra-l-1", "L-3": "dra-l-3"}
WITHHELD_DEG = 90.0  # a withheld answer counts as the worst error


@dataclass(slots=True)
class Results:
    effort: float
    errors: dict[tuple[str, str, str], Array] = field(default_factory=dict)  # by network, cover and hidden sky
    training_s: dict[str, float] = field(default_factory=dict)

    def steps(self, usual: int) -> int:
        return max(16, round(usual * self.effort))


def run_experiments(effort: float) -> Results:
    results = Results(effort)
    for name in DRAS:
        print(f"The paper's network on DRA-{name} ...", flush=True)
        _paper_network(results, name)
    print("The field network on DRA-W-3 ...", flush=True)
    _field_network(results)
    for name in cnns.CNNS:
        print(f"{name} ...", flush=True)
        by_cover, results.training_s[name] = cnns.train_and_test(name, results.steps(cnns.STEPS))
        results.errors |= {(name, cover, "unpolarized"): errors for cover, errors in by_cover.items()}
    return results


def _paper_network(results: Results, name: str) -> None:
    rig = find_rig(DRAS[name])
    receptors = Receptors(rig)
    azimuths, *others = paper.TRAINING_GRID
    grid = (azimuths[:: round(1 / max(results.effort, 0.1))], others[0], others[1])
    trained = paper.fit_paper_network(rig, results.steps(STEPS), 0, grid)
    results.training_s[name] = trained.training_s
    plain, aware = Network(trained.plain_int8), Network(trained.aware_int8)
    for (cover, hidden), light in covered_light(receptors).items():
        inputs = paper.pattern_inputs(receptors, light)
        outputs = {
            "float": trained.in_float(inputs).numpy(),
            "plain int8": np.array([plain(one) for one in inputs]),
            "int8": np.array([aware(one) for one in inputs]),
        }
        for form, values in outputs.items():
            results.errors[f"{name} {form}", cover, hidden] = np.abs(paper.axis_errors(values, TEST_SKIES[:, 0]))
        compass = SkyCompass(aware, paper.paper_card(rig), adapt=False)
        results.errors[f"{name} int8, refined", cover, hidden] = _runtime_errors(compass, light, hinted=True)


def _field_network(results: Results) -> None:
    rig = find_rig(DRAS["W-3"])
    with tempfile.TemporaryDirectory() as scratch:
        began = time.perf_counter()
        training.train_sky(rig, Path(scratch) / "field.tflite", max(results.steps(STEPS), 1000), 0)
        results.training_s["Field"] = time.perf_counter() - began
        network, card = read_model(Path(scratch) / "field.tflite", SkyCard)
    for (cover, hidden), light in covered_light(Receptors(rig)).items():
        for name, refine in (("Field", True), ("Field, network alone", False)):
            compass = SkyCompass(network, card, adapt=False, refine=refine)
            results.errors[name, cover, hidden] = _runtime_errors(compass, light, hinted=False)


def _runtime_errors(compass: SkyCompass, light: UnitLight, *, hinted: bool) -> Array:
    """Through the ADC and the runtime, with the vehicle facing north."""
    receptors, random = Receptors(compass.rig), np.random.default_rng(0)
    answers = [
        compass.heading(
            Scan(0, counts.tolist()), Attitude(0, 0, 0), (sky[0], sky[1]), expected_deg=0 if hinted else None
        )
        for counts, sky in zip(
            digitize(receptors, diode_light(receptors, light, random), random), TEST_SKIES, strict=True
        )
    ]
    return np.array([abs(as_bearing(one.angle_deg)) if isinstance(one, Estimate) else WITHHELD_DEG for one in answers])
