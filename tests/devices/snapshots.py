"""IBM's real calibrations, which come with qiskit-ibm-runtime and need no account."""

import importlib.util
from pathlib import Path

# Finding the package is far quicker than importing it.
BACKENDS = Path(importlib.util.find_spec("qiskit_ibm_runtime").origin).with_name("fake_provider")


def snapshot(name, kind="props"):
    return str(BACKENDS / "backends" / name / f"{kind}_{name}.json")
