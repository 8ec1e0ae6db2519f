"""`qbj circuit`: a deal's logical circuit."""

import math

from qbj.api.moves import chosen_move
from qbj.blackjack.deals import DealLike, parse_deal
from qbj.blackjack.rule_files import RulesLike, load_rules
from qbj.encodings.base import Round, build_round, check_encoding
from qbj.support.angles import Angle, parse_angle
from qbj.theory.moves import MoveLike


def circuit(
    deal: DealLike,
    *,
    rules: RulesLike = "snackjack",
    strategy: MoveLike = "best",
    encoding: str = "rank",
    gamma: Angle = math.pi / 2,
    theta: Angle = math.pi / 2,
    ewl: bool = True,
) -> Round:
    """Builds a deal's circuit, in the symbols `gamma` and `theta`, and its readout.

    Args:
        deal: The three cards that the player sees, such as `"2,3 v A"`.
        rules: A preset's name, a TOML file or a `Rules`.
        strategy: `I`, `X`, `Y`, `Z`, `H`, `best`, `su2`, a 2×2 unitary or a one-qubit gate.
        encoding: `rank` draws every card on the chip; `paper` does so with the paper's own
            circuit; `strategy` holds the strategy qubits alone.
        gamma: Where `best` is judged. The circuit stays symbolic.
        theta: Where `best` is judged.
        ewl: False leaves out J and J†, as in the paper's Figure 2; `best` is then judged at γ = 0.
    """
    rules = load_rules(rules)
    encoding, deal = check_encoding(rules, encoding), parse_deal(rules, deal)
    gamma = parse_angle(gamma, "gamma")
    move = chosen_move(rules, deal, strategy, gamma if ewl else 0.0, theta)
    return build_round(rules, deal, move, encoding, ewl=ewl)
