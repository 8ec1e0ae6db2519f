"""Solves for the one-qubit gates between the CZs of a chain."""

import numpy as np

from qbj.devices.synthesis import Chain


def chain_rotations(chain: Chain) -> list[np.ndarray]:
    """Returns the matrix before a chain's first step, and the one after each step."""
    parities = np.bitwise_xor.accumulate([0, *(step.mask for step in chain.steps)])
    signs = 1.0 - 2.0 * (np.bitwise_count(chain.patterns[:, None] & parities) % 2)
    halves = np.linalg.lstsq(signs, chain.angles, rcond=1e-10)[0] / 2
    return [np.array([[np.cos(t), -np.sin(t)], [np.sin(t), np.cos(t)]]) for t in halves]
