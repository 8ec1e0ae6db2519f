"""Quantum blackjack on Cirq.

The names in `__init__.pyi` are the public API; every module below this one is private. Each name is
imported when it is first used, so the exact game does not wait for Cirq.
"""

import lazy_loader

from qbj.support.version import VERSION

__version__ = VERSION

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
