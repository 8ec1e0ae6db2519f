"""`qbj compile`: a deal's circuit, ready for a device."""

import dataclasses
import math

import cirq

from qbj.blackjack.comparison.single_deal import DealtRound, compile_round, read_deal
from qbj.blackjack.comparison.strategies import StrategyLike
from qbj.blackjack.encodings.registry import EncodingLike
from qbj.blackjack.encodings.round import CompiledRound, Round
from qbj.blackjack.encodings.shoe.readout import ShoeReadout
from qbj.blackjack.exact.deals import DealLike
from qbj.blackjack.exact.rule_files import RulesLike
from qbj.blackjack.gates.entangler import EntanglerLike
from qbj.compilers.transforming import Transformer, check_transformer, transformed
from qbj.devices.processors import DeviceLike, load_processor
from qbj.support.angles import Angle
from qbj.support.errors import InputError


def compile(
    deal: DealLike | Round,
    *,
    device: DeviceLike = "willow_pink",
    rules: RulesLike = "snackjack",
    strategy: StrategyLike = "best",
    encoding: EncodingLike = "rank",
    gamma: Angle = math.pi / 2,
    theta: Angle = math.pi / 2,
    entangler: EntanglerLike = "paper",
    params: cirq.Sweepable = None,
    noise: cirq.NoiseModel | None = None,
    transformer: Transformer | None = None,
) -> CompiledRound:
    """Compiles a deal to a device's native gates, with `gamma` and `theta` still symbols.

    Args:
        deal: The three cards that the player sees, such as `"2,3 v A"`; or a `Round`, which brings
            its own rules, move and encoding. A round that you built or edited is compiled gate by
            gate, which for a Hit takes far more gates.
        device: `willow_pink`, `weber`, `rainbow`, `line:N`, `grid:RxC`, a file of edges, or a
            Cirq device with `cirq.GridDeviceMetadata`.
        rules: A preset's name, a TOML file or a `Rules`.
        strategy: The move, as in `circuit`.
        encoding: `rank`, `shoe`, `strategy`, `paper` or an `Encoding`.
        gamma: Where `best` is judged.
        theta: Where `best` is judged.
        entangler: J: `paper`, `iswap`, a two-qubit gate, or a circuit on two qubits with the
            player's first. It may hold any symbols. A gate that the device has is used as it is.
        params: The values of J's other symbols where `best` is judged.
        noise: A Google noise model whose calibration guides the placement, in place of the
            device's own.
        transformer: A Cirq transformer, applied to the compiled circuit.

    Returns:
        The native circuit and its own readout. With `shoe`, `on_chip` is for a `strategy` that is a
        name, and otherwise for `best`.

    Raises:
        InputError: If the round does not fit the device, or the transformer leaves a gate that the
            calibration does not cover.

    Example:
        >>> round_ = qbj.circuit("3,3 v 2", encoding="strategy")
        >>> qbj.compile(round_, device="line:2").two_qubit_gates
        3
    """
    processor = load_processor(device, noise)
    check_transformer(transformer)
    if isinstance(deal, Round):
        defaults = {"snackjack": rules, "best": strategy, "rank": encoding, "paper": entangler}
        if params is not None or not all(
            isinstance(v, str) and v == n for n, v in defaults.items()
        ):
            raise InputError(
                "A round has its own rules, strategy and encoding, and its own J. Leave those out."
            )
        compiled = compile_round(deal, processor)
        single = deal._single_deal if isinstance(deal, DealtRound) else None
    else:
        single = read_deal(deal, rules, strategy, encoding, entangler, gamma, theta, params)
        compiled = single.compiled(processor)
    if single is not None and isinstance(compiled.readout, ShoeReadout):
        on_chip = single.share_on_chip(strategy if isinstance(strategy, str) else "best")
        compiled = dataclasses.replace(compiled, on_chip=on_chip)
    if transformer is None:
        return compiled
    return dataclasses.replace(
        compiled, circuit=transformed(compiled.circuit, transformer, processor)
    )
