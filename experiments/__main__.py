"""Lists the studies."""

import importlib

from experiments import studies

if __name__ == "__main__":
    print("Run a study with: python -m experiments.NAME [--quick] [--out DIR]\n")
    for name in studies():
        summary = (importlib.import_module(f"experiments.{name}").__doc__ or "").splitlines()[0]
        print(f"{name:<18}{summary}")
