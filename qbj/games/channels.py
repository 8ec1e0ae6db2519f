"""One-qubit channels: the named families, and checks on a user's own."""

from collections.abc import Callable
from typing import Any, TypeAlias

import cirq
import numpy as np

from qbj.support.errors import InputError, choice, shown
from qbj.theory.moves import as_numbers, is_complete

ChannelLike: TypeAlias = Any
"""A one-qubit Cirq channel or gate, or a list of 2×2 Kraus operators."""

CHANNELS: dict[str, Callable[[float], cirq.Gate]] = {
    # At p = 1 no coherence is left; a phase flip of probability 1 would only be the gate Z.
    "dephasing": lambda p: cirq.phase_flip(p / 2),
    "depolarizing": cirq.depolarize,
    "amplitude-damping": cirq.amplitude_damp,
}

_MAX_OPERATORS = 16


def channel_name(text: str) -> str:
    """Returns the family that `text` names, in either spelling."""
    name = "-".join(text.lower().replace("_", " ").split()).replace("ising", "izing")
    return name if name in CHANNELS else choice("channel", text, CHANNELS)


def kraus_operators(channel: ChannelLike) -> np.ndarray:
    """Returns a channel's Kraus operators, once sure that it acts on one qubit and keeps norms."""
    is_cirq = isinstance(channel, cirq.Gate | cirq.Operation)
    operators = as_numbers(cirq.kraus(channel, ()) if is_cirq else channel)
    if operators.shape[1:] != (2, 2) or not 1 <= len(operators) <= _MAX_OPERATORS:
        raise InputError(
            f"{shown(channel)} is not a one-qubit channel. Accepted: a one-qubit Cirq channel with "
            f"no symbols, such as cirq.bit_flip(0.1), or 1 to {_MAX_OPERATORS} 2×2 Kraus operators."
        )
    if not is_complete(operators):
        raise InputError(
            f"The channel {shown(channel)} does not preserve probability: Σ K†K must equal I."
        )
    return operators


def channel_gate(channel: ChannelLike) -> cirq.Gate:
    """Returns a channel as a gate, after the checks of `kraus_operators`."""
    operators = kraus_operators(channel)
    is_plain_gate = isinstance(channel, cirq.Gate) and not cirq.is_measurement(channel)
    return channel if is_plain_gate else cirq.KrausChannel(list(operators))
