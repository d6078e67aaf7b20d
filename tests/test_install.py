import subprocess
import sys

import pytest

from scenes import ROOT


def run(*arguments, cwd, status=0):
    result = subprocess.run(arguments, cwd=cwd, capture_output=True, text=True, check=False)
    assert result.returncode == status, result.stdout + result.stderr
    return result


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_runs_outside_the_checkout_without_tensorflow(source, tmp_path):
    if source == "wheel":
        run(sys.executable, "-m", "build", "--outdir", tmp_path, cwd=ROOT)
    requirement = next(tmp_path.glob("*.whl")) if source == "wheel" else f"git+{ROOT.as_uri()}"
    run(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    run("venv/bin/pip", "install", requirement, cwd=tmp_path)

    assert "Heading on the wire" in run("venv/bin/waylight", "demo", cwd=tmp_path).stdout
    assert (tmp_path / "build" / "demo" / "demo-report.html").is_file()
    refused = run("venv/bin/waylight", "train", "sky", "--rig", "zenith", "--out", "m.tflite", cwd=tmp_path, status=2)
    assert "pip install '.[train]'" in refused.stderr
