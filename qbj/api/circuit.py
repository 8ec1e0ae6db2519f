"""`qbj circuit`: a deal's logical circuit."""

import math

import cirq

from qbj.blackjack.comparison.single_deal import read_deal
from qbj.blackjack.comparison.strategies import StrategyLike
from qbj.blackjack.encodings.registry import EncodingLike
from qbj.blackjack.encodings.round import Round
from qbj.blackjack.exact.deals import DealLike
from qbj.blackjack.exact.rule_files import RulesLike
from qbj.blackjack.gates.entangler import EntanglerLike
from qbj.support.angles import Angle


def circuit(
    deal: DealLike,
    *,
    rules: RulesLike = "snackjack",
    strategy: StrategyLike = "best",
    encoding: EncodingLike = "rank",
    gamma: Angle = math.pi / 2,
    theta: Angle = math.pi / 2,
    entangler: EntanglerLike = "paper",
    params: cirq.Sweepable = None,
    ewl: bool = True,
) -> Round:
    """Builds a deal's circuit, in the symbols `gamma` and `theta`, and its readout.

    Args:
        deal: The three cards that the player sees, such as `"2,3 v A"`.
        rules: A preset's name, a TOML file or a `Rules`.
        strategy: `I`, `X`, `Y`, `Z`, `H`, `best`, `su2`, a 2×2 unitary, a one-qubit gate, which
            may hold symbols, or a mapping or a function from deal to any of these.
        encoding: `rank` draws the further cards on the chip; `shoe` does so for any rules, and
            `paper` with the paper's own circuit; `strategy` holds the strategy qubits alone. Or an
            `Encoding`.
        gamma: Where `best` is judged. The circuit stays symbolic.
        theta: Where `best` is judged.
        entangler: J: `paper`, `iswap`, a two-qubit gate, or a circuit on two qubits with the
            player's first. It may hold any symbols.
        params: The values of J's other symbols where `best` is judged, such as `{"t": 0.5}`.
        ewl: False leaves out J and J†, as in the paper's Figure 2; `best` is then judged at γ = 0.

    Returns:
        The circuit and its readout.

    Raises:
        InputError: If an argument is not understood, or the encoding cannot play the rules.

    Example:
        >>> sorted(cirq.parameter_names(qbj.circuit("3,3 v 2", strategy="Y").circuit))
        ['gamma', 'theta']
    """
    return read_deal(deal, rules, strategy, encoding, entangler, gamma, theta, params, ewl).round()
