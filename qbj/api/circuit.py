"""`qbj circuit`: a deal's logical circuit."""

import math

from qbj.blackjack.comparison.single_deal import SingleDeal, chosen_move
from qbj.blackjack.comparison.strategies import StrategyLike
from qbj.blackjack.encodings.registry import EncodingLike, load_encoding
from qbj.blackjack.encodings.round import Round
from qbj.blackjack.exact.deals import DealLike, parse_deal
from qbj.blackjack.exact.rule_files import RulesLike, load_rules
from qbj.support.angles import Angle, parse_angle
from qbj.support.errors import truth


def circuit(
    deal: DealLike,
    *,
    rules: RulesLike = "snackjack",
    strategy: StrategyLike = "best",
    encoding: EncodingLike = "rank",
    gamma: Angle = math.pi / 2,
    theta: Angle = math.pi / 2,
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
        ewl: False leaves out J and J†, as in the paper's Figure 2; `best` is then judged at γ = 0.

    Returns:
        The circuit and its readout.

    Raises:
        InputError: If an argument is not understood, or the encoding cannot play the rules.

    Example:
        >>> sorted(cirq.parameter_names(qbj.circuit("3,3 v 2", strategy="Y").circuit))
        ['gamma', 'theta']
    """
    return read_deal(deal, rules, strategy, encoding, gamma, theta, ewl).round()


def read_deal(
    deal: DealLike,
    rules: RulesLike,
    strategy: StrategyLike,
    encoding: EncodingLike,
    gamma: Angle,
    theta: Angle,
    ewl: bool = True,
) -> SingleDeal:
    """Reads the arguments that `circuit`, `sample` and `compile` share."""
    rules = load_rules(rules)
    encoding, deal = load_encoding(encoding, rules), parse_deal(rules, deal)
    gamma, theta = parse_angle(gamma, "gamma"), parse_angle(theta, "theta")
    ewl = truth("ewl", ewl)
    move = chosen_move(rules, deal, strategy, gamma if ewl else 0.0, theta)
    return SingleDeal(rules, deal, encoding, move, ewl)
