"""What a game gives the pipeline: weighted circuits, their parameters, and readouts."""

import abc
import dataclasses
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from qbj.blackjack.encodings.round import CompiledRound
from qbj.devices.processors import Processor
from qbj.support.points import Parameters, Points


@dataclasses.dataclass(frozen=True, eq=False)
class Term:
    """One case's part in a game's value at each of some points: settled + weight × its own value.

    Attributes:
        parameters: The value of each of its circuit's symbols.
        weight: The chance that the case comes and its circuit is run.
        settled: What the case adds without a circuit.
        ideal: The circuit's value, worked out without the compiled circuit.
        bit_chances: The ideal chances of the readout's strategy bits, shape (points, patterns).
    """

    parameters: Parameters
    weight: np.ndarray
    settled: np.ndarray
    ideal: np.ndarray
    bit_chances: np.ndarray


class Playable(abc.ABC):
    """A game as a list of cases, such as the deals of blackjack. Each case has one circuit."""

    # False if only the counts are wanted, and the circuits need no ideal simulation.
    is_scored = True

    @property
    def shares_shots(self) -> bool:
        """Whether cases with equal circuits and parameters are scored on the same shots."""
        return False

    @property
    def key(self) -> object | None:
        """A hashable value that is equal only for games with the same compiled rounds, or None."""
        return None

    @abc.abstractmethod
    def compile(self, processor: Processor) -> Sequence[CompiledRound]:
        """Returns each case's round, with its symbols still open."""

    @abc.abstractmethod
    def terms(self, points: Points) -> Iterable[Term]:
        """Yields each case's term at some points."""

    @abc.abstractmethod
    def identities(self, rounds: Sequence[CompiledRound]) -> list[dict[str, Any]]:
        """Returns JSON fields for each case that decide its readout. They go into its task ids."""

    @abc.abstractmethod
    def summary(self, two_qubit_gates: Sequence[int]) -> dict[str, Any]:
        """Returns JSON fields that say what was played, given each case's count of gates."""
