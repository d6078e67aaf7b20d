"""`waylight study pol-ann`."""

from pathlib import Path

from waylight.commands.options import Effort
from waylight.files import check_output


def pol_ann(*, out: Path = Path("build/pol-ann.html"), effort: Effort = 1.0) -> None:
    """Reproduce the POL-ANN paper, in about 20 minutes on two cores.

    Args:
        out: The report to write.
        effort: The share of the usual training, for a quicker look.
    """
    check_output(out)
    from waylight_bench.pol_ann import experiments, report  # TensorFlow takes seconds to load

    report.write_report(out, experiments.run_experiments(effort))
    print(f"Wrote {out}.")
