"""`qbj compare`: the game on a device, beside the ideal one."""

import math

import cirq

from qbj.api.comparison import Comparison, from_summary
from qbj.api.pipelines import RunOptions, open_pipeline
from qbj.api.points import Angles, DefaultAngle, DefaultRange, game_points
from qbj.blackjack.rule_files import RulesLike, load_rules
from qbj.compilers.transforming import Transformer
from qbj.devices.processors import DeviceLike
from qbj.encodings.registry import EncodingLike
from qbj.games.blackjack import load_blackjack
from qbj.games.strategies import StrategyLike
from qbj.mitigation.methods import MitigationLike, read_mitigation
from qbj.runs.comparison import Schedule, compare_points
from qbj.support.files import FilePath

_GAMMAS, _THETA = DefaultRange("0:pi/2:9"), DefaultAngle(math.pi / 2)


def compare(
    rules: RulesLike = "snackjack",
    *,
    device: DeviceLike | None = None,
    gamma: Angles = _GAMMAS,
    theta: Angles = _THETA,
    params: cirq.Sweepable = None,
    strategy: StrategyLike = "best",
    encoding: EncodingLike = "rank",
    transformer: Transformer | None = None,
    shots: int | None = None,
    seed: int | None = None,
    noise: cirq.NoiseModel | None = None,
    depolarize: float | None = None,
    correct_readout: bool = True,
    discard_illegal: bool = True,
    extrapolate: bool = False,
    mitigation: MitigationLike | None = None,
    out: FilePath | None = None,
    workers: int = 1,
    scheduler: str | None = None,
    sampler: cirq.Sampler | None = None,
    sampler_name: str | None = None,
    project: str | None = None,
    processor: str | None = None,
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
            symbols; or a mapping or a function from deal to any of these.
        encoding: `rank`, `strategy` or an `Encoding`.
        transformer: A Cirq transformer, applied to each compiled circuit.
        shots: Shots for each deal and point; None gives exact noisy probabilities.
        seed: Makes a run with shots repeat exactly.
        noise: A noise model in place of the device's own.
        depolarize: The error rate of each two-qubit gate, on a device with no noise of its own.
        correct_readout: Whether `mitigated` undoes each qubit's calibrated readout error.
        discard_illegal: Whether `mitigated` leaves out shots whose cards are impossible.
        extrapolate: Whether to run each circuit with its two-qubit gates tripled as well, and
            extrapolate `mitigated` to zero noise.
        mitigation: A list of `Mitigation` methods, in place of those three flags.
        out: A folder of records. Only what it lacks is computed, and all its shots are used.
        workers: The number of local processes.
        scheduler: The address of a Dask scheduler, such as `tcp://127.0.0.1:8786`.
        sampler: Runs the circuits in place of the noise model, which then serves only as the
            calibration. Needs `shots`.
        sampler_name: Tells samplers apart in the records; by default, the sampler's class.
        project: A Google Cloud project, to run on its Quantum Engine. Needs `shots`.
        processor: That engine's processor, whose own device and calibration are used.

    Returns:
        The ideal, noisy and mitigated expectations at each point.

    Raises:
        InputError: If an argument is not understood, or the game does not fit the device.

    Example:
        >>> path = [{"gamma": angle, "theta": angle} for angle in (0.0, 0.8, 1.5)]
        >>> result = qbj.compare(params=path, encoding="strategy", device="line:2", depolarize=0.01)
        >>> [round(point.gain, 3) for point in result.points]
        [0.0, 0.011, 0.114]
    """
    game = load_blackjack(load_rules(rules), encoding, strategy)
    schedule = Schedule.of(game_points(gamma, theta, params, game.strategy.symbols))
    options = RunOptions(
        device=device,
        noise=noise,
        depolarize=depolarize,
        shots=shots,
        seed=seed,
        mitigation=read_mitigation(mitigation, correct_readout, discard_illegal, extrapolate),
        transformer=transformer,
        out=out,
        workers=workers,
        scheduler=scheduler,
        sampler=sampler,
        sampler_name=sampler_name,
        project=project,
        processor=processor,
    )
    with open_pipeline(options) as pipeline:
        plan = pipeline.plan(game, schedule.points, schedule.is_asked)
        figures = pipeline.run(plan)
    return from_summary(
        plan.summary,
        options.mitigation,
        shots=plan.shots and int(figures.shots[schedule.own].min()),
        seed=pipeline.runner.used_seed,
        computed=pipeline.computed,
        points=compare_points(schedule, figures),
    )
