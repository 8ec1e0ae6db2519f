"""`qbj compare`: the game on a device, beside the ideal one."""

from typing import Any

import cirq

from qbj.blackjack.comparison.game import load_blackjack
from qbj.blackjack.comparison.points import Angles, game_points
from qbj.blackjack.comparison.request import ComparisonRequest
from qbj.blackjack.comparison.result import Comparison, comparison
from qbj.blackjack.comparison.strategies import StrategyLike
from qbj.blackjack.encodings.registry import EncodingLike
from qbj.blackjack.exact.rule_files import RulesLike, load_rules
from qbj.blackjack.gates.entangler import EntanglerLike
from qbj.mitigation.methods import read_mitigation
from qbj.pipeline.options import EVERY_OPTION, RunOptions, takes_options
from qbj.pipeline.wiring import run_on_device
from qbj.support.errors import truth
from qbj.theory.moves import MoveLike

_USUAL_ANGLES = {"gamma": "0:pi/2:9", "theta": "pi/2"}


@takes_options(*EVERY_OPTION)
def compare(
    rules: RulesLike = "snackjack",
    *,
    gamma: Angles | None = None,
    theta: Angles | None = None,
    params: cirq.Sweepable = None,
    strategy: StrategyLike = "best",
    dealer_move: MoveLike | None = None,
    encoding: EncodingLike = "rank",
    entangler: EntanglerLike = "paper",
    correct_readout: bool = True,
    discard_illegal: bool = True,
    extrapolate: bool = False,
    by_deal: bool = False,
    budget: bool = False,
    witness: bool = False,
    **options: Any,
) -> Comparison:
    """Plays every deal on a device, and ideally.

    What is compiled and simulated stays in this process, so a further move or point is cheap.

    Args:
        rules: A preset's name, a TOML file or a `Rules`.
        gamma: `"START:STOP:POINTS"`, one angle, a sequence of angles or a sweep of one key. By
            default, `0:pi/2:9`.
        theta: The same for θ; by default, π/2.
        params: Any `cirq.Sweepable` over `gamma`, `theta` and any other symbols. The points come
            in its order. An angle that it leaves out comes from `gamma` or `theta`, or is π/2.
        strategy: `best` or `su2` at each deal and point; one move, which may be a gate with
            symbols; or a mapping or a function from deal to any of these. `adapted` plays
            whichever of I, X, Y and Z has the best `noisy` on the model.
        dealer_move: A move that the dealer makes between J and J†. `best` then replies to it.
        encoding: `rank`, `shoe`, `strategy`, `paper` or an `Encoding`.
        entangler: J: `paper`, `iswap`, a two-qubit gate, or a circuit on two qubits with the
            player's first. It may hold any symbols. A gate that the device has is used as it is.
        correct_readout: Whether `mitigated` undoes each qubit's calibrated readout error.
        discard_illegal: Whether `mitigated` leaves out shots whose cards are impossible.
        extrapolate: Whether to run each circuit with its two-qubit gates tripled as well, and
            extrapolate `mitigated` to zero noise. `mitigation` replaces these three flags.
        by_deal: Whether to list each point's `deals`.
        budget: Whether to give each point's `budget`: what each source of error costs alone.
        witness: Whether to give each point's `witness` of entanglement; four more runs.

    Returns:
        A `Comparison`, with the ideal, noisy and mitigated expectations at each point. With
        `dry_run`, a `RunCost`.

    Raises:
        InputError: If an argument is not understood, or the game does not fit the device.

    Example:
        >>> path = [{"gamma": angle, "theta": angle} for angle in (0.0, 0.8, 1.5)]
        >>> result = qbj.compare(params=path, encoding="strategy", device="line:2", depolarize=0.01)
        >>> [round(point.gain, 3) for point in result.points]
        [0.0, 0.011, 0.114]
    """
    request = read_comparison(
        rules,
        gamma,
        theta,
        params,
        strategy,
        encoding,
        dealer_move,
        witness,
        by_deal,
        budget,
        entangler,
    )
    flags = correct_readout, discard_illegal, extrapolate
    options["mitigation"] = read_mitigation(options.get("mitigation"), *flags)
    return run_on_device(
        RunOptions(**options), request.plan, lambda run: comparison(run, request.by_deal)
    )


def read_comparison(
    rules: RulesLike = "snackjack",
    gamma: Angles | None = None,
    theta: Angles | None = None,
    params: cirq.Sweepable = None,
    strategy: StrategyLike = "best",
    encoding: EncodingLike = "rank",
    dealer_move: MoveLike | None = None,
    witness: bool = False,
    by_deal: bool = False,
    budget: bool = False,
    entangler: EntanglerLike = "paper",
) -> ComparisonRequest:
    """Reads the arguments that say what is played, and what is asked about it."""
    flags = {"by_deal": by_deal, "budget": budget, "witness": witness}
    flags = {name: truth(name, value) for name, value in flags.items()}
    game = load_blackjack(
        load_rules(rules), encoding, strategy, dealer_move, on_device=True, entangler=entangler
    )
    return ComparisonRequest(
        game, game_points(gamma, theta, params, game.symbols, _USUAL_ANGLES), **flags
    )
