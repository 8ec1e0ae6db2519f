"""Shortens a design's chains by a seeded random walk, allowing general rotations between CZs.

The walk drops and inserts only steps that leave every qubit where it was, so each chain can be
shortened by itself.
"""

import dataclasses
from collections.abc import Sequence

import networkx as nx
import numpy as np
from scipy.spatial.transform import Rotation

from qbj.compilers.rounds.chain_search import BRIDGE, RECODE, TOUCH, WALK
from qbj.compilers.rounds.rotation_fit import fit_rotations
from qbj.compilers.rounds.synthesis import Chain, ChainStep, Design

# The steps of the walk for each chain, which trade compile time for gates.
_TRIALS = 400
# A fit often sticks in a local minimum, so each gets several random starts, some of them real.
_ATTEMPTS = 7
_REAL_ATTEMPTS = 3
# How many steps a mutation drops, drawn evenly from these.
_DROPS = (1, 1, 2, 2, 3)
# Very short chains are as short as they get. A fit costs the cube of the length, so long chains
# get fewer trials, and very long ones none.
_LENGTHS = range(4, 31)
_FULL_EFFORT_LENGTH = 15


def shorten(designs: Sequence[Design], graph: nx.Graph) -> list[Design]:
    """Returns designs that prepare the same bits on the same sites, with no more gates."""
    known: dict[object, Chain] = {}
    results = []
    for design in designs:
        layout = {design.coupler[0]: 0b01, design.coupler[1]: 0b10}
        chains = []
        for chain in design.chains:
            key = (*layout.items(), chain.start, chain.steps, chain.angles.tobytes())
            key += (chain.patterns.tobytes(),)
            if key not in known:
                known[key] = _walk(chain, layout, graph) if len(chain.steps) in _LENGTHS else chain
            chains.append(known[key])
            at, layout = _stages(chain.start, chain.steps, layout)[-1]
            layout = layout | {at: 1 << len(layout)}
        results.append(dataclasses.replace(design, chains=tuple(chains)))
    return results


def _stages(
    at: int, steps: Sequence[ChainStep], layout: dict[int, int]
) -> list[tuple[int, dict[int, int]]]:
    """Returns the new qubit's site and the other sites' masks, before each step and at the end."""
    stages = [(at, layout)]
    for step in steps:
        if step.kind == WALK:
            others = {site: mask for site, mask in layout.items() if site != step.near}
            at, layout = step.near, others | {at: step.mask}
        elif step.kind == RECODE:
            layout = layout | {step.near: step.mask}
        stages.append((at, layout))
    return stages


def _walk(chain: Chain, layout: dict[int, int], graph: nx.Graph) -> Chain:
    rng = np.random.default_rng(0)
    best = chain
    for _ in range(int(_TRIALS * min(1.0, _FULL_EFFORT_LENGTH / len(chain.steps)) ** 4)):
        steps = _mutated(chain, layout, graph, rng)
        if steps == chain.steps:
            continue
        masks = np.array([step.mask for step in steps], dtype=np.int64)
        mirrored = np.bitwise_count(chain.patterns[:, None] & masks) % 2 == 1
        starts = rng.normal(scale=2, size=(_ATTEMPTS, len(steps) + 1, 3))
        starts[:_REAL_ATTEMPTS, :, ::2] = 0  # A fit that starts with Ry gates ends with them.
        rotations = fit_rotations(mirrored, np.cos(chain.angles), starts)
        if len(rotations):
            chain = dataclasses.replace(chain, steps=steps, rotations=_unitaries(rotations))
            best = min(best, chain, key=_merit)
    return best


def _merit(chain: Chain) -> tuple[int, bool]:
    """Fewer gates first, then real amplitudes: on those a CZ's phase error is of second order."""
    gates = sum(3 if step.kind == BRIDGE else 1 for step in chain.steps)
    return gates, not np.allclose(chain.unitaries().imag, 0)


def _mutated(
    chain: Chain, layout: dict[int, int], graph: nx.Graph, rng: np.random.Generator
) -> tuple[ChainStep, ...]:
    """Drops up to three steps, and inserts no more than that many plain CZs."""
    loose = [index for index, step in enumerate(chain.steps) if step.kind in (TOUCH, BRIDGE)]
    dropped = rng.permutation(loose)[: _DROPS[rng.integers(len(_DROPS))]].tolist()
    steps = [step for index, step in enumerate(chain.steps) if index not in dropped]
    for _ in range(rng.integers(max(0, len(dropped) - 2), len(dropped) + 1)):
        index = int(rng.integers(len(steps) + 1))
        at, masks = _stages(chain.start, steps[:index], layout)[-1]
        neighbours = [site for site in graph[at] if site in masks]
        near = neighbours[rng.integers(len(neighbours))]
        steps.insert(index, ChainStep(TOUCH, near, -1, masks[near]))
    return tuple(steps)


def _unitaries(rotations: np.ndarray) -> np.ndarray:
    x, y, z, w = Rotation.from_matrix(rotations).as_quat().T
    return np.array([[w - 1j * z, -y - 1j * x], [y - 1j * x, w + 1j * z]]).transpose(2, 0, 1)
