"""Studies that reproduce qbj's results. `python -m experiments` lists them."""

import pkgutil


def studies() -> list[str]:
    """Returns the names of the studies."""
    return [module.name for module in pkgutil.iter_modules(__path__) if module.name[0] != "_"]
