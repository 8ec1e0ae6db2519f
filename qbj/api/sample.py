"""`qbj sample`: rounds played on a deal's circuit."""

import dataclasses
import math
from typing import Any

from qbj.api.circuit import circuit
from qbj.api.results import Tabular, as_rows
from qbj.blackjack.deals import Deal, DealLike, parse_deal
from qbj.blackjack.rule_files import RulesLike, load_rules
from qbj.encodings.readout import Outcome
from qbj.runs.sampling import sample_outcomes
from qbj.support.angles import Angle, parse_angle
from qbj.support.seeds import check_shots, resolve_seed
from qbj.theory.moves import MoveLike


@dataclasses.dataclass(frozen=True)
class Sample(Tabular):
    """Rounds of one deal.

    Attributes:
        qubits: The size of the circuit.
        mean: The mean payoff.
        stderr: Its standard error.
        outcomes: How often each outcome came up.
        seed: The seed that repeats this sample.
    """

    deal: Deal
    qubits: int
    mean: float
    stderr: float
    outcomes: dict[Outcome, int]
    seed: int

    def _rows(self) -> list[dict[str, Any]]:
        rows = zip(as_rows(list(self.outcomes)), self.outcomes.values(), strict=True)
        return [row | {"count": count} for row, count in rows]

    def to_dict(self) -> dict[str, Any]:
        return {
            "qubits": self.qubits,
            "mean": self.mean,
            "stderr": self.stderr,
            "seed": self.seed,
            "outcomes": self._rows(),
        }


def sample(
    deal: DealLike,
    *,
    shots: int,
    rules: RulesLike = "snackjack",
    strategy: MoveLike = "best",
    encoding: str = "rank",
    gamma: Angle = math.pi / 2,
    theta: Angle = math.pi / 2,
    ewl: bool = True,
    seed: int | None = None,
) -> Sample:
    """Plays the quantum round of one deal on its ideal circuit, after any peek.

    Args:
        deal: The three cards that the player sees, such as `"2,3 v A"`.
        shots: The number of rounds.
        rules: A preset's name, a TOML file or a `Rules`.
        strategy: `I`, `X`, `Y`, `Z`, `H`, `best`, `su2`, a 2×2 unitary or a one-qubit gate.
        encoding: With `strategy`, the cards are dealt classically once the bits are measured.
            `paper` runs on the sparse simulator, and takes at most 10⁸ shots.
        gamma: The entangling intensity.
        theta: The game parameter.
        ewl: False leaves out J and J†, as in the paper's Figure 2; `best` is then judged at γ = 0.
        seed: Makes the run repeat exactly.
    """
    rules, shots, seed = load_rules(rules), check_shots(shots), resolve_seed(seed)
    deal = parse_deal(rules, deal)
    angles = {"gamma": parse_angle(gamma, "gamma"), "theta": parse_angle(theta, "theta")}
    round_ = circuit(
        deal, rules=rules, strategy=strategy, encoding=encoding, gamma=gamma, theta=theta, ewl=ewl
    )
    counts = dict(sorted(sample_outcomes(rules, deal, round_, angles, shots, seed).items()))
    mean = sum(outcome.payoff * count for outcome, count in counts.items()) / shots
    squares = sum((outcome.payoff - mean) ** 2 * count for outcome, count in counts.items())
    stderr = math.sqrt(squares / max(shots - 1, 1) / shots)
    return Sample(deal, round_.qubits, mean, stderr, counts, seed)
