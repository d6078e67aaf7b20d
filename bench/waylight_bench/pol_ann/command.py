"""`waylight study pol-ann`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from cyclopts.validators import Number

from waylight.files import check_output


def pol_ann(
    *, out: Path = Path("build/pol-ann.html"), effort: Annotated[float, Parameter(validator=Number(gt=0, lte=1))] = 1.0
) -> None:
    """Reproduce the POL-ANN paper, in about 20 minutes on two cores.

    Args:
        out: The report to write.
        effort: The share of the usual training, for a quicker look.
    """
    check_output(out)
    from waylight_bench.pol_ann import experiments, report  # TensorFlow takes seconds to load

    report.write_report(out, experiments.run_experiments(effort))
    print(f"Wrote {out}.")
