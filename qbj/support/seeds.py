"""Independent random streams from one seed."""

import hashlib
import secrets

import numpy as np

from qbj.support.errors import whole_number

MAX_SHOTS = 10**9


def resolve_seed(seed: int | None) -> int:
    """Checks a user's seed, or draws one."""
    return secrets.randbits(63) if seed is None else whole_number("seed", seed, 0, 2**64 - 1)


def check_shots(shots: int) -> int:
    return whole_number("shots", shots, 1, MAX_SHOTS)


def derive_seed(seed: int, *labels: object) -> int:
    """Returns a 128-bit seed that depends on `seed` and the labels' text alone.

    Two simulators with one seed replay one stream, so each task needs a seed of its own.
    """
    text = "\0".join(str(part) for part in (seed, *labels))
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:16])


def generator(seed: int, *labels: object) -> np.random.Generator:
    return np.random.default_rng(derive_seed(seed, *labels))
