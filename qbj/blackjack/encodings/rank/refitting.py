"""Changes a chain's steps, and fits general rotations between its gates to keep its odds exact.

Only steps that leave every qubit where it was are dropped or inserted, so each chain can be
changed by itself.
"""

import dataclasses
import random
from collections.abc import Sequence

import numpy as np

from qbj.blackjack.encodings.rank.design import (
    BRIDGE,
    RECODE,
    TOUCH,
    WALK,
    Chain,
    ChainStep,
    stages,
)
from qbj.blackjack.encodings.rank.hardware import Hardware
from qbj.blackjack.encodings.rank.rotation_fit import fit_rotations
from qbj.support.turns import out_of_turn

# The steps of the random walk that shortens a chain, which trade compile time for gates.
_TRIALS = 60
# Most shorter chains have complex amplitudes, on which a CZ's phase error is of first order. So a
# long walk pays only on a device that has no such error.
_TRIALS_WITHOUT_PHASE_ERROR = 400
# A fit often sticks in a local minimum, so each gets several random starts.
_ATTEMPTS = 4
_REAL_ATTEMPTS = 1
# How many steps a mutation drops, drawn evenly from these.
_DROPS = (1, 1, 2, 2, 3)
# Very short chains are as short as they get. A fit costs the cube of the length, so long chains
# get fewer trials, and very long ones none.
_LENGTHS = range(3, 31)
_FULL_EFFORT_LENGTH = 15
# A chain that bare Sycamore gates cannot make gets the best of this many added steps, in turn.
_INSERTIONS = 3
_CNOTS = {RECODE: 1, BRIDGE: 2}


def native_gates(chain: Chain, hardware: Hardware) -> int:
    walk = 1 if chain.uses_sycamore else hardware.swap_gates
    return sum(
        walk if step.kind == WALK else hardware.cz_gates * (1 + _CNOTS.get(step.kind, 0))
        for step in chain.steps
    )


class Refitter:
    """Fits chains, and remembers each fit: many designs pose the same one on other sites."""

    def __init__(self, hardware: Hardware) -> None:
        self._hardware = hardware
        self._trials = _TRIALS if hardware.has_phase_error else _TRIALS_WITHOUT_PHASE_ERROR
        self._fits: dict[object, tuple[float, np.ndarray]] = {}
        self._shortened: dict[Chain, Chain] = {}

    def with_sycamore(self, chain: Chain) -> Chain:
        """Returns the chain in bare Sycamore gates, or as it is if that takes no more of them.

        One gate turns the qubit by 150° where a `WALK` should by 180°, so steps may be added.
        """
        rng = random.Random(0)
        trials = [dataclasses.replace(chain, uses_sycamore=True)]
        while native_gates(trials[0], self._hardware) <= native_gates(chain, self._hardware):
            losses = []
            for trial in trials:
                loss, fitted = self._fitted(trial)
                if not loss:
                    return fitted
                losses.append(round(loss, 6))
            closest = trials[losses.index(min(losses))]
            longer = [self._inserted(chain, closest.steps, rng) for _ in range(_INSERTIONS)]
            trials = [dataclasses.replace(closest, steps=steps) for steps in longer]
        return chain

    def shortened(self, chain: Chain) -> Chain:
        """Returns a chain with the same effect and no more gates, found by a seeded random walk."""
        if chain not in self._shortened:
            self._shortened[chain] = self._walk(chain) if len(chain.steps) in _LENGTHS else chain
        return self._shortened[chain]

    def _walk(self, chain: Chain) -> Chain:
        rng = random.Random(0)
        best = chain
        for _ in range(int(self._trials * min(1.0, _FULL_EFFORT_LENGTH / len(chain.steps)) ** 4)):
            steps = self._mutated(chain, rng)
            if steps != chain.steps:
                loss, fitted = self._fitted(dataclasses.replace(chain, steps=steps))
                if not loss:
                    chain = fitted
                    best = min(best, chain, key=lambda each: native_gates(each, self._hardware))
        return best

    def _mutated(self, chain: Chain, rng: random.Random) -> tuple[ChainStep, ...]:
        """Drops up to three steps, and inserts no more than that many plain CZs."""
        loose = [index for index, step in enumerate(chain.steps) if step.kind in (TOUCH, BRIDGE)]
        dropped = rng.sample(loose, min(len(loose), rng.choice(_DROPS)))
        steps = tuple(step for index, step in enumerate(chain.steps) if index not in dropped)
        for _ in range(rng.randint(max(0, len(dropped) - 2), len(dropped))):
            steps = self._inserted(chain, steps, rng)
        return steps

    def _inserted(
        self, chain: Chain, steps: Sequence[ChainStep], rng: random.Random
    ) -> tuple[ChainStep, ...]:
        index = rng.randint(0, len(steps))
        at, masks = stages(chain.start, steps[:index], chain.layout)[-1]
        near = rng.choice([site for site in self._hardware.graph[at] if site in masks])
        return (*steps[:index], ChainStep(TOUCH, near, -1, masks[near]), *steps[index:])

    def _fitted(self, chain: Chain) -> tuple[float, Chain]:
        """Returns the least loss found; if that is 0, the chain returned is exact."""
        # Patterns that no gate tells apart are one condition, or else cannot be met.
        conditions: dict[bytes, float] = {}
        for row, height in zip(chain.controls(), chain.heights.tolist(), strict=True):
            if abs(conditions.setdefault(row.tobytes(), height) - height) > 1e-12:
                return np.inf, chain
        rows = sorted(conditions)
        wanted = np.array([conditions[row] for row in rows])
        key = chain.uses_sycamore, *rows, wanted.round(12).tobytes()
        if key not in self._fits:
            active = np.array([list(row) for row in rows], dtype=bool)
            shape = _ATTEMPTS, active.shape[1] + 1, 3
            starts = np.random.default_rng(len(self._fits)).normal(scale=2, size=shape)
            if not chain.uses_sycamore:
                # A fit that starts with Ry gates ends with them, and on real amplitudes a CZ's
                # phase error is of second order.
                starts[:_REAL_ATTEMPTS, :, ::2] = 0
            found = np.zeros((active.shape[1] + 1, 3, 3))
            with out_of_turn():
                self._fits[key] = fit_rotations(active, chain.phase, wanted, starts, found), found
        loss, rotations = self._fits[key]
        return loss, dataclasses.replace(chain, rotations=rotations)
