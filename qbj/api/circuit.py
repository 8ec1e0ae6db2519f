"""`qbj circuit`: a deal's logical circuit."""

import math

from qbj.api.moves import chosen_move
from qbj.circuits.encodings import Round, build_round, check_encoding
from qbj.game.deals import DealLike, parse_deal
from qbj.game.rule_files import RulesLike, load_rules
from qbj.strategy.moves import MoveLike
from qbj.support.angles import Angle


def circuit(
    deal: DealLike,
    *,
    rules: RulesLike = "snackjack",
    strategy: MoveLike = "best",
    encoding: str = "rank",
    gamma: Angle = math.pi / 2,
    theta: Angle = math.pi / 2,
) -> Round:
    """Builds a deal's circuit, in the symbols `gamma` and `theta`, and its readout.

    Args:
        deal: The three cards that the player sees, such as `"2,3 v A"`.
        rules: A preset's name, a TOML file or a `Rules`.
        strategy: `I`, `X`, `Y`, `Z`, `H`, `best`, a 2×2 unitary or a one-qubit gate.
        encoding: `rank` draws every card on the chip; `strategy` holds the strategy qubits alone.
        gamma: Where `best` is judged. The circuit stays symbolic.
        theta: Where `best` is judged.
    """
    rules = load_rules(rules)
    encoding, deal = check_encoding(rules, encoding), parse_deal(rules, deal)
    return build_round(rules, deal, chosen_move(rules, deal, strategy, gamma, theta), encoding)
