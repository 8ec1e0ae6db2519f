"""`qbj compile`: a deal's circuit, ready for a device."""

import math

import cirq

from qbj.api.moves import chosen_move
from qbj.blackjack.deals import DealLike, parse_deal
from qbj.blackjack.rule_files import RulesLike, load_rules
from qbj.compilers.rounds.compiler import CompiledRound, compile_deals, with_move
from qbj.devices.processors import DeviceLike, load_processor
from qbj.encodings.base import check_encoding
from qbj.support.angles import Angle
from qbj.theory.moves import MoveLike


def compile(
    deal: DealLike,
    *,
    device: DeviceLike = "willow_pink",
    rules: RulesLike = "snackjack",
    strategy: MoveLike = "best",
    encoding: str = "rank",
    gamma: Angle = math.pi / 2,
    theta: Angle = math.pi / 2,
    noise: cirq.NoiseModel | None = None,
) -> CompiledRound:
    """Compiles a deal to a device's native gates, with `gamma` and `theta` still symbols.

    Args:
        deal: The three cards that the player sees, such as `"2,3 v A"`.
        device: `willow_pink`, `weber`, `rainbow`, `line:N`, `grid:RxC`, a file of edges, or a
            Cirq device with `cirq.GridDeviceMetadata`.
        rules: A preset's name, a TOML file or a `Rules`.
        strategy: `I`, `X`, `Y`, `Z`, `H`, `best`, `su2`, a 2×2 unitary or a one-qubit gate.
        encoding: `rank` or `strategy`. For `paper`, see `compile_hit`.
        gamma: Where `best` is judged.
        theta: Where `best` is judged.
        noise: A Google noise model whose calibration guides the placement, in place of the
            device's own.
    """
    rules, processor = load_rules(rules), load_processor(device, noise)
    encoding, deal = check_encoding(rules, encoding), parse_deal(rules, deal)
    move = chosen_move(rules, deal, strategy, gamma, theta)
    return with_move(compile_deals(rules, [deal], encoding, processor)[0], move)
