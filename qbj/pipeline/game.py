"""What a game gives the pipeline, and how it gets its result back."""

import abc
import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import cirq
import numpy as np

from qbj.devices.processors import Processor
from qbj.mitigation.base import Mitigation
from qbj.mitigation.readout_correction import ReadoutCorrection
from qbj.readouts.scoring import ScoringReadout
from qbj.readouts.tables import TableReadout
from qbj.support.points import Parameters, Points

if TYPE_CHECKING:
    from qbj.pipeline.run import Run


@dataclasses.dataclass(frozen=True, eq=False)
class Term:
    """One case's part in a game's value at each of some points: settled + weight × its own value.

    Attributes:
        parameters: The value of each of its circuit's symbols.
        weight: The chance that the case comes and its circuit is run.
        settled: What the case adds without a circuit.
        ideal: The circuit's value, worked out without the compiled circuit.
        bit_chances: The ideal chances of the readout's strategy bits, shape (points, patterns).
        shares: The ideal share of each legal outcome, if `bit_chances` does not settle that.
    """

    parameters: Parameters
    weight: np.ndarray
    settled: np.ndarray
    ideal: np.ndarray
    bit_chances: np.ndarray
    shares: np.ndarray | None = None

    def ideal_shares(self, readout: ScoringReadout) -> np.ndarray:
        return readout.ideal(self.bit_chances) if self.shares is None else self.shares


class Playable(abc.ABC):
    """A game as a list of cases, each with one circuit.

    An instance says what to run. The class makes the result of a run, so that a run read from
    records needs no instance.
    """

    kind: ClassVar[str]
    """The name by which records find this class."""

    case_field: ClassVar[str] = "case"
    """The field of an identity that names the case."""

    headline_symbols: ClassVar[Sequence[str]] = ()
    """The symbols that a point's record also has as fields of its own."""

    move_fields: ClassVar[Sequence[str]] = ()
    """The fields of the summary that decide the values of symbols, and no circuit."""

    has_compiled_values: ClassVar[bool] = False
    """Whether the compiler decides the values of every symbol that its points do not set."""

    is_raw: ClassVar[bool] = False
    """Whether its score means something only if the shots are not corrected."""

    is_scored: ClassVar[bool] = True
    """False if only the counts are wanted, and the circuits need no ideal simulation."""

    @property
    def shares_shots(self) -> bool:
        """Whether cases with equal circuits and parameters are scored on the same shots."""
        return False

    @property
    def key(self) -> object | None:
        """A hashable value that is equal only for games with the same compiled cases, or None."""
        return None

    @property
    def own_circuits(self) -> Sequence[cirq.AbstractCircuit]:
        """The circuits to compile, if the summary and the identities do not decide them."""
        return ()

    def recorded_readouts(self, setups: Sequence[Mapping[str, Any]]) -> Sequence[ScoringReadout]:
        """Returns the readouts for circuits that were compiled earlier, given their records."""
        return [TableReadout.from_dict(setup) for setup in setups]

    @abc.abstractmethod
    def compile(self, processor: Processor) -> Sequence[tuple[cirq.Circuit, ScoringReadout]]:
        """Returns each case's native circuit, with its symbols still open, and its readout."""

    @abc.abstractmethod
    def terms(self, points: Points) -> Iterable[Term]:
        """Yields each case's term at some points."""

    @abc.abstractmethod
    def identities(self, readouts: Sequence[ScoringReadout]) -> list[dict[str, Any]]:
        """Returns JSON fields for each case that decide its readout. They go into its task ids."""

    @abc.abstractmethod
    def summary(self, two_qubit_gates: Sequence[int]) -> dict[str, Any]:
        """Returns JSON fields that say what was played. They go into the run's id."""

    def about(self) -> dict[str, Any]:
        """Returns whatever else `result` needs to know, as JSON. It goes into no id."""
        return {}

    @staticmethod
    def task_fields(values: Mapping[str, float]) -> dict[str, Any]:
        """Returns the JSON fields in which a task's id and its records hold its symbols' values."""
        return {"params": values}

    @staticmethod
    def task_values(fields: Mapping[str, Any]) -> Mapping[str, float]:
        """The inverse of `task_fields`."""
        return fields["params"]

    @classmethod
    def result(cls, run: "Run", by_case: bool = False) -> Any:
        """Returns what a report shows of a run; with `by_case`, each case's figures too."""
        raise NotImplementedError

    @classmethod
    def reportable(cls, run: "Run") -> np.ndarray:
        """Marks the points of `run.asked` that have every other point which their result needs."""
        return np.ones(len(run.asked), dtype=bool)

    @classmethod
    def usual_mitigation(cls, run: "Run", allowed: Sequence[Mitigation]) -> Sequence[Mitigation]:
        """Returns those of some methods that a report applies unless it is told otherwise.

        By default none, but readout circuits that were imported are used.
        """
        is_measured = run.summary.get("imported") and run.readout_run and not cls.is_raw
        return [each for each in allowed if is_measured and isinstance(each, ReadoutCorrection)]
