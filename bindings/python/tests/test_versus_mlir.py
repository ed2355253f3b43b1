"""The scripts in `scripts/` are written for MLIR. With their imports changed, they print the same here."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPTS = sorted((Path(__file__).parent / "scripts").glob("*.py"))
# An interpreter that has MLIR's own bindings.
MLIR_PYTHON = os.environ.get("MLIR_PYTHON")


def output(python, source):
    done = subprocess.run([python, "-c", source], capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.stem)
def test_script_prints_what_it_does_on_mlir(script):
    source = script.read_text()
    ours = output(sys.executable, re.sub(r"(?m)^from mlir\b", "from dialect_registry", source))
    assert len(ours.splitlines()) >= 10
    if MLIR_PYTHON is None:
        pytest.skip("it ran, but MLIR_PYTHON names no interpreter to compare with")
    assert ours == output(MLIR_PYTHON, source)
