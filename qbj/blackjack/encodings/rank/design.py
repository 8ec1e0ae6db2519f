"""What the search builds: a chain of steps for each card qubit, on numbered sites.

A site's content is a mask: it holds the parity of those earlier bits. Bits 0 and 1 of a mask are
the strategy bits, and 0 is a site with no classical content.
"""

import dataclasses
import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

TOUCH = 0
"""CZ with a neighbour."""
WALK = 1
"""CZ with a neighbour, merged with a SWAP that trades places with it."""
RECODE = 2
"""CNOT from a far card qubit onto a neighbour, never undone, then CZ with the neighbour."""
BRIDGE = 3
"""CNOT from a far qubit onto a neighbour, CZ with the neighbour, and the CNOT again."""

STRATEGY_MASK = 0b11

SYCAMORE_PHASE = 5 * np.pi / 6
"""But for one-qubit phases, a Sycamore gate is a SWAP and a controlled phase of this angle."""

# A qubit that is 1 less often than this would decay far more if it were flipped.
_LEAST_ECHOED = 0.2
# Half would be even. A little less spares some decay, since the qubit is more often 0 than 1.
_ECHO_SHARE = 0.475


class ChainStep(NamedTuple):
    """One step of a chain.

    Attributes:
        kind: `TOUCH`, `WALK`, `RECODE` or `BRIDGE`.
        near: The site that the CZ is with.
        far: The site of the CNOT's control, or −1.
        mask: The bits whose parity controls the CZ.
    """

    kind: int
    near: int
    far: int
    mask: int


@dataclasses.dataclass(frozen=True, eq=False)
class Patterns:
    """The values that some bits can take together, and the weight that each is given."""

    bits: np.ndarray
    chances: np.ndarray
    _held: dict[int, np.ndarray] = dataclasses.field(default_factory=dict)

    def held(self, mask: int) -> np.ndarray:
        """What a site with this mask holds on each pattern.

        A 1 decays and has the larger readout error, so every qubit's likelier value is 0.
        """
        if mask not in self._held:
            odd = np.bitwise_count(self.bits & mask) % 2 == 1
            self._held[mask] = ~odd if self.chances @ odd > 0.5 + 1e-9 else odd
        return self._held[mask]

    def read(self, mask: int) -> np.ndarray:
        """What such a site reads. A strategy bit is flipped back, to be read as itself."""
        return self.bits & mask != 0 if mask & STRATEGY_MASK else self.held(mask)


@dataclasses.dataclass(frozen=True, eq=False)
class Chain:
    """How one card qubit is prepared.

    Attributes:
        layout: The mask that each site holds beforehand.
        start: The empty site on which the qubit starts.
        patterns: Those of the earlier bits.
        heights: The z coordinate that it must reach on each pattern.
        rotations: Its Bloch sphere's rotations before the first gate and after each, unless Ry
            gates will do.
        uses_sycamore: Whether a bare Sycamore gate stands for each `WALK`, and two for each CZ.
    """

    layout: dict[int, int]
    start: int
    steps: tuple[ChainStep, ...]
    patterns: Patterns
    heights: np.ndarray
    rotations: np.ndarray | None = None
    uses_sycamore: bool = False

    @property
    def phase(self) -> float:
        """The angle by which each gate turns the qubit about z, where its control is 1."""
        return SYCAMORE_PHASE if self.uses_sycamore else np.pi

    @property
    def ones(self) -> float:
        """How likely the qubit is to end in 1."""
        return float(self.patterns.chances @ (1 - self.heights) / 2)

    def ends_with(self, gates: int) -> bool:
        """Whether the chain is done after this many of its gates."""
        return gates == len(self.bloch_rotations) - 1

    def gates_in(self, step: ChainStep) -> int:
        """How many controlled phases a step applies to the qubit."""
        return 2 if self.uses_sycamore and step.kind != WALK else 1

    def controls(self) -> np.ndarray:
        """Whether each of those gates' controls is 1, shape (patterns, gates)."""
        columns = [self.patterns.held(s.mask) for s in self.steps for _ in range(self.gates_in(s))]
        return np.array(columns, dtype=bool).reshape(-1, len(self.heights)).T

    @functools.cached_property
    def bloch_rotations(self) -> np.ndarray:
        """Returns `rotations`, or those that least squares finds, with the qubit kept near |0⟩."""
        rotations = self._ry_rotations() if self.rotations is None else self.rotations.copy()
        if not self.uses_sycamore:
            # X before and after a CZ changes only a phase of its control.
            heights = self.bloch_vectors(rotations)[:-1, :, 2] @ self.patterns.chances
            for gate in np.flatnonzero(heights < -1e-9):
                rotations[gate, 1:] *= -1
                rotations[gate + 1, :, 1:] *= -1
        return rotations

    def bloch_vectors(self, rotations: np.ndarray) -> np.ndarray:
        """The qubit after each rotation and on each pattern, shape (rotations, patterns, 3)."""
        vectors = np.empty((len(rotations), len(self.heights), 3))
        vectors[0] = rotations[0, :, 2]
        for gate, active in enumerate(self.controls().T):
            before = vectors[gate]
            after = np.where(active[:, None], before @ z_rotation(self.phase).T, before)
            vectors[gate + 1] = after @ rotations[gate + 1].T
        return vectors

    def _ry_rotations(self) -> np.ndarray:
        mirrored = np.pad(self.controls(), ((0, 0), (1, 0))).cumsum(axis=1) % 2
        angles = np.linalg.lstsq(1.0 - 2.0 * mirrored, np.arccos(self.heights), rcond=1e-10)[0]
        pairs = zip(np.cos(angles), np.sin(angles), strict=True)
        return np.array([[[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]] for cos, sin in pairs])


@dataclasses.dataclass(frozen=True, eq=False)
class Design:
    """A round's card qubits so far.

    Attributes:
        price: Its gates and its qubits' decay, roughly, in units of one native gate's error.
        coupler: The sites on which the player's and the dealer's qubit start.
        layout: The mask that each site now holds.
        patterns: The values of all bits on each ending.
        layers: For each site, the layer from which it holds its mask and the one after its last
            gate, if every gate runs as early as it can.
    """

    price: float
    coupler: tuple[int, int]
    layout: dict[int, int]
    patterns: Patterns
    layers: dict[int, tuple[int, int]]
    chains: tuple[Chain, ...] = ()

    @property
    def depth(self) -> int:
        return max(used for _, used in self.layers.values())


def echo_share(ones: float) -> float:
    """The share of its life for which a card qubit is held flipped, until `echoes` knows better.

    Decay falls on the cards that are written as 1, and so shifts the odds even after illegal shots
    are discarded. A qubit that is flipped for half of its life treats both values alike.
    """
    return _ECHO_SHARE if ones >= _LEAST_ECHOED - 1e-9 else 0.0


def stages(
    at: int, steps: Sequence[ChainStep], layout: dict[int, int]
) -> list[tuple[int, dict[int, int]]]:
    """Returns the new qubit's site and the other sites' masks, before each step and at the end."""
    found = [(at, layout)]
    for step in steps:
        if step.kind == WALK:
            others = {site: mask for site, mask in layout.items() if site != step.near}
            at, layout = step.near, others | {at: step.mask}
        elif step.kind == RECODE:
            layout = layout | {step.near: step.mask}
        found.append((at, layout))
    return found


@functools.cache
def z_rotation(angle: float) -> np.ndarray:
    cos, sin = np.cos(angle), np.sin(angle)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
