"""`qbj compile`: a deal's circuit, ready for a device."""

import dataclasses
import math

import cirq

from qbj.api.circuit import read_deal
from qbj.blackjack.comparison.single_deal import compile_round, share_on_chip
from qbj.blackjack.comparison.strategies import StrategyLike
from qbj.blackjack.encodings.registry import EncodingLike
from qbj.blackjack.encodings.round import CompiledRound, Round
from qbj.blackjack.encodings.shoe.readout import ShoeReadout
from qbj.blackjack.exact.deals import DealLike
from qbj.blackjack.exact.rule_files import RulesLike
from qbj.compilers.transforming import Transformer, check_transformer, transformed
from qbj.devices.processors import DeviceLike, load_processor
from qbj.support.angles import Angle, parse_angle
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
        encoding: `rank`, `shoe`, `strategy` or an `Encoding`. For `paper`, see `compile_hit`.
        gamma: Where `best` is judged.
        theta: Where `best` is judged.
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
        defaults = {"snackjack": rules, "best": strategy, "rank": encoding}
        if not all(isinstance(given, str) and given == name for name, given in defaults.items()):
            raise InputError("A round has its own rules, strategy and encoding. Leave those out.")
        compiled = compile_round(deal, processor)
    else:
        compiled = read_deal(deal, rules, strategy, encoding, gamma, theta).compiled(processor)
    if isinstance(compiled.readout, ShoeReadout):
        angles = parse_angle(gamma, "gamma"), parse_angle(theta, "theta")
        named = strategy if isinstance(strategy, str) else "best"
        on_chip = share_on_chip(compiled.readout.rules, named, *angles)
        compiled = dataclasses.replace(compiled, on_chip=on_chip)
    if transformer is None:
        return compiled
    return dataclasses.replace(
        compiled, circuit=transformed(compiled.circuit, transformer, processor)
    )
