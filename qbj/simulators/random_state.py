"""The random state of a public simulator, from any usual kind of seed."""

from typing import TypeAlias, cast

import numpy as np

from qbj.support.seeds import resolve_seed

Seed: TypeAlias = int | np.random.Generator | np.random.RandomState | np.random.SeedSequence | None


def random_state(seed: Seed) -> np.random.RandomState:
    """Returns the kind of random state that Cirq uses. A generator is shared, not copied."""
    if seed is np.random or isinstance(seed, np.random.RandomState):
        # Cirq lets the module stand for NumPy's global state.
        return cast(np.random.RandomState, seed)
    if not isinstance(seed, np.random.Generator | np.random.SeedSequence | np.random.BitGenerator):
        seed = resolve_seed(seed)
    return np.random.RandomState(np.random.default_rng(seed).bit_generator)
