"""`qbj compare`: the game on a device, beside the ideal one."""

import math

import cirq

from qbj.blackjack.comparison.game import load_blackjack
from qbj.blackjack.comparison.request import ComparisonRequest
from qbj.blackjack.comparison.result import Comparison, from_summary
from qbj.blackjack.comparison.strategies import StrategyLike
from qbj.blackjack.encodings.registry import EncodingLike
from qbj.blackjack.exact.rule_files import RulesLike, load_rules
from qbj.compilers.transforming import Transformer
from qbj.devices.processors import DeviceLike
from qbj.mitigation.methods import MitigationLike, read_mitigation
from qbj.pipeline.options import RunOptions, open_pipeline
from qbj.pipeline.points import Angles, DefaultAngle, DefaultRange, game_points
from qbj.support.errors import truth
from qbj.support.files import FilePath
from qbj.theory.moves import MoveLike

_GAMMAS, _THETA = DefaultRange("0:pi/2:9"), DefaultAngle(math.pi / 2)


def compare(
    rules: RulesLike = "snackjack",
    *,
    device: DeviceLike | None = None,
    gamma: Angles = _GAMMAS,
    theta: Angles = _THETA,
    params: cirq.Sweepable = None,
    strategy: StrategyLike = "best",
    dealer_move: MoveLike | None = None,
    encoding: EncodingLike = "rank",
    transformer: Transformer | None = None,
    shots: int | None = None,
    seed: int | None = None,
    noise: cirq.NoiseModel | None = None,
    depolarize: float | None = None,
    noise_scale: float | None = None,
    correct_readout: bool = True,
    discard_illegal: bool = True,
    extrapolate: bool = False,
    mitigation: MitigationLike | None = None,
    measure_readout: bool = False,
    by_deal: bool = False,
    budget: bool = False,
    witness: bool = False,
    out: FilePath | None = None,
    dry_run: bool = False,
    workers: int = 1,
    scheduler: str | None = None,
    sampler: cirq.Sampler | None = None,
    sampler_name: str | None = None,
    project: str | None = None,
    processor: str | None = None,
    snapshot: str | None = None,
    config: str | None = None,
    recalibrated: str | None = None,
) -> Comparison:
    """Plays every deal on a device, and ideally.

    What is compiled and simulated stays in this process, so a further move or point is cheap.

    Args:
        rules: A preset's name, a TOML file or a `Rules`.
        device: `willow_pink` (the default), `weber`, `rainbow`, `line:N`, `grid:RxC`, a file of
            edges, or a Cirq device with `cirq.GridDeviceMetadata`.
        gamma: `"START:STOP:POINTS"`, one angle, a sequence of angles or a sweep of one key.
        theta: The same for θ.
        params: Any `cirq.Sweepable` over `gamma`, `theta` and the move's symbols. The points come
            in its order. An angle that it leaves out comes from `gamma` or `theta`, or is π/2.
        strategy: `best` or `su2` at each deal and point; one move, which may be a gate with
            symbols; or a mapping or a function from deal to any of these. `adapted` plays
            whichever of I, X, Y and Z has the best `noisy` on the model.
        dealer_move: A move that the dealer makes between J and J†. `best` then replies to it.
        encoding: `rank`, `strategy` or an `Encoding`.
        transformer: A Cirq transformer, applied to each compiled circuit.
        shots: Shots for each deal and point; None gives exact noisy probabilities.
        seed: Makes a run with shots repeat exactly.
        noise: A noise model in place of the device's own.
        depolarize: The error rate of each two-qubit gate, on a device with no noise of its own.
        noise_scale: Multiplies every error rate, on the same circuits.
        correct_readout: Whether `mitigated` undoes each qubit's calibrated readout error.
        discard_illegal: Whether `mitigated` leaves out shots whose cards are impossible.
        extrapolate: Whether to run each circuit with its two-qubit gates tripled as well, and
            extrapolate `mitigated` to zero noise.
        mitigation: A list of `Mitigation` methods, in place of those three flags.
        measure_readout: Whether to measure the readout errors with calibration circuits, in place
            of trusting the model. Needs `shots`.
        by_deal: Whether to list each point's `deals`.
        budget: Whether to give each point's `budget`: what each source of error costs alone.
        witness: Whether to give each point's `witness` of entanglement; four more runs.
        out: A folder of records. Only what it lacks is computed, and all its shots are used.
        dry_run: Whether only to count what is missing, running and writing nothing.
        workers: The number of local processes.
        scheduler: The address of a Dask scheduler, such as `tcp://127.0.0.1:8786`.
        sampler: Runs the circuits in place of the noise model, which then serves only as the
            calibration. Needs `shots`.
        sampler_name: Tells samplers apart in the records; by default, the sampler's class.
        project: A Google Cloud project, to run on its Quantum Engine. Needs `shots`.
        processor: That engine's processor, whose own device and calibration are used.
        snapshot: The id of the processor's snapshot to run under; by default, the current one.
        config: The name of the config within that snapshot; by default, the processor's own.
        recalibrated: What to do if the shots in `out` are of an earlier calibration: `continue`
            with its circuits, or `restart` and pay for every shot again.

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
        rules, gamma, theta, params, strategy, encoding, dealer_move, witness, by_deal, budget
    )
    options = RunOptions(
        device=device,
        noise=noise,
        depolarize=depolarize,
        noise_scale=noise_scale,
        shots=shots,
        seed=seed,
        mitigation=read_mitigation(mitigation, correct_readout, discard_illegal, extrapolate),
        measure_readout=truth("measure_readout", measure_readout),
        transformer=transformer,
        out=out,
        dry_run=truth("dry_run", dry_run),
        workers=workers,
        scheduler=scheduler,
        sampler=sampler,
        sampler_name=sampler_name,
        project=project,
        processor=processor,
        snapshot=snapshot,
        config=config,
        recalibrated=recalibrated,
    )
    with open_pipeline(options) as pipeline:
        plan = request.plan(pipeline)
        if options.dry_run:
            # Typed as a union, every caller would have to rule this case out.
            return request.cost(pipeline, plan)  # type: ignore[return-value]
        points, fewest_shots = request.run(pipeline, plan)
    return from_summary(
        plan.summary,
        options.mitigation,
        shots=fewest_shots,
        seed=pipeline.runner.used_seed,
        computed=pipeline.computed,
        points=points,
    )


def read_comparison(
    rules: RulesLike,
    gamma: Angles,
    theta: Angles,
    params: cirq.Sweepable,
    strategy: StrategyLike,
    encoding: EncodingLike,
    dealer_move: MoveLike | None = None,
    witness: bool = False,
    by_deal: bool = False,
    budget: bool = False,
) -> ComparisonRequest:
    """Reads the arguments that say what is played, and what is asked about it."""
    flags = {"by_deal": by_deal, "budget": budget, "witness": witness}
    flags = {name: truth(name, value) for name, value in flags.items()}
    game = load_blackjack(load_rules(rules), encoding, strategy, dealer_move, on_device=True)
    return ComparisonRequest(game, game_points(gamma, theta, params, game.symbols), **flags)
