"""Finds for how long each card qubit is best held flipped, on the qubits that it has got.

Decay falls on the cards that are written as 1, and a flip moves it to the others. The share of
its life for which each qubit is flipped thus steers the odds that are left after discarding. They
are nearly linear in the shares, so least squares brings them closest to the right odds. The fit
knows the calibration, and no payoffs.
"""

from collections.abc import Callable, Sequence

import cirq
import numpy as np
import scipy.optimize

from qbj.blackjack.encodings.rank.design import STRATEGY_MASK, Design, echo_share
from qbj.blackjack.gates.ewl import round_parameters
from qbj.devices.processors import Processor
from qbj.simulators.channels import Channel, fuse
from qbj.simulators.density import as_table, outcome_map
from qbj.simulators.noise_models import with_noise
from qbj.simulators.schedules import MAX_LISTED_BITS, find_schedule
from qbj.theory.moves import NAMED_MOVES

# Larger states are slow, and are held in single precision, on which computers disagree.
_MOST_ENTRIES = 2**17
_PROBE = 0.5
# An ending counts by its relative error, unless it is rarer than this.
_RARE = 1e-3
# What the share of illegal shots counts for beside those errors, and a change of a share.
_ILLEGAL_WEIGHT = 0.7
_CHANGE_WEIGHT = 1e-3


def echo_shares(
    design: Design,
    lowered: Callable[[Sequence[float]], cirq.Circuit],
    measured: Sequence[cirq.Qid],
    strings: Sequence[str],
    processor: Processor,
) -> list[float]:
    """Returns each chain's share; the usual one if the calibration cannot say, or not quickly.

    Args:
        design: The design.
        lowered: Gives its circuit, without the measurement, for some shares.
        measured: The qubits that are read.
        strings: The bit string of each ending.
        processor: The processor.
    """
    usual = np.array([echo_share(chain.ones) for chain in design.chains])
    calibration = processor.calibration
    if not calibration or calibration.unknown or len(measured) > MAX_LISTED_BITS:
        return usual.tolist()
    noise, point = calibration.restricted(measured).noise_model(), _mixing_point(design)
    wanted, legal = design.patterns.chances, [int(string, 2) for string in strings]

    def channels(shares: np.ndarray) -> list[Channel]:
        circuit = cirq.resolve_parameters(lowered(shares.tolist()), point)
        return fuse(with_noise(circuit, noise))

    def errors(own: list[Channel]) -> np.ndarray:
        chances = as_table(outcome_map(own, (), measured))[legal]
        relative = (chances / chances.sum() - wanted) / np.sqrt(wanted + _RARE)
        return np.append(relative, _ILLEGAL_WEIGHT * (1 - chances.sum()))

    # An echo adds only one-qubit gates, so all shares have the same schedule.
    first = channels(usual)
    schedule = find_schedule([channel.qubits for channel in first], (), measured)
    if schedule is None or max(schedule.sizes) > _MOST_ENTRIES:
        return usual.tolist()
    probes = map(channels, usual + _PROBE * np.eye(len(usual)))
    found = [errors(each) for each in (first, *probes)]
    slopes = (np.array(found[1:]) - found[0]).T / _PROBE
    fit = scipy.optimize.lsq_linear(
        np.vstack([slopes, _CHANGE_WEIGHT * np.eye(len(usual))]),
        np.pad(-found[0], (0, len(usual))),
        (-usual, 1 - usual),
        method="bvls",
    )
    return (usual + fit.x).round(6).tolist()


def _mixing_point(design: Design) -> dict[str, float]:
    """Returns angles and a move that give each pair of strategy bits its emphasis."""
    patterns = design.patterns
    weights = np.sqrt(np.bincount(patterns.bits & STRATEGY_MASK, patterns.chances, 4))
    # At γ = θ = π/2, the moves Y, Z, I and X give the patterns 0, 1, 2 and 3.
    moves = [NAMED_MOVES[name] * (1 if name == "I" else 1j) for name in "YZIX"]
    right = np.array(np.pi / 2)
    values = round_parameters(right, right, np.tensordot(weights, moves, 1))
    return {name: float(value) for name, value in values.items()}
