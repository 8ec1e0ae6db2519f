"""Names for noise models and gates, which tell two settings of one class apart."""

import numbers
from collections.abc import Mapping, Set

import cirq
import cirq_google
import numpy as np
import sympy

from qbj.devices.calibration import Calibration
from qbj.devices.google_properties import read_properties
from qbj.devices.noise_models import calibration_of
from qbj.support.hashing import content_id

ADDRESS = " at 0x"
_LONGEST_SETTINGS = 48
_HASH_DIGITS = 6
# Deep enough for a wrapper around a list of models that hold gates; it also ends a cycle.
_MAX_DEPTH = 5


def describe_noise(noise: cirq.NoiseModel) -> str:
    """Returns the model's class with its settings or, where they are long, a hash of them."""
    if noise is cirq.NO_NOISE:
        return "none"
    if calibration := calibration_of(noise):
        return _describe(calibration, 0)
    settings = _settings(noise, 0)
    if len(settings) > _LONGEST_SETTINGS:
        return f"{type(noise).__name__} {short_hash(settings)}"
    return f"{type(noise).__name__}({settings})" if settings else type(noise).__name__


def describe_gate(gate: cirq.Gate) -> str:
    """Returns a gate's own text or, if that holds its address, its class with its settings."""
    return _describe(gate, 0) if ADDRESS in str(gate) else str(gate)


def short_hash(value: object) -> str:
    return content_id(value)[:_HASH_DIGITS]


def _settings(value: object, depth: int) -> str:
    fields = dict(getattr(value, "__dict__", {}))
    if isinstance(value, cirq.devices.NoiseModelFromNoiseProperties):
        fields.pop("noise_models", None)  # They follow from the properties.
    return ", ".join(f"{name.lstrip('_')}={_describe(fields[name], depth + 1)}" for name in fields)


def _describe(value: object, depth: int) -> str:
    """Like `repr`, but the same in every process: no addresses, and sets in order."""
    if isinstance(value, cirq_google.GoogleNoiseProperties):
        value = read_properties(value)
    if isinstance(value, Calibration):
        return f"calibration {short_hash(value.entries)}"
    if depth > _MAX_DEPTH:
        return "…"
    if isinstance(value, numbers.Number | str | None | cirq.Qid | cirq.Gate | cirq.Operation):
        text = str(value) if isinstance(value, numbers.Number | cirq.Qid) else repr(value)
        if ADDRESS not in text:
            return text.removeprefix("cirq.")
    if isinstance(value, sympy.Basic):
        return str(value)
    if isinstance(value, np.ndarray):
        return str(value.tolist())
    if isinstance(value, Mapping):
        return _describe({_describe(item, depth) for item in value.items()}, depth)
    if isinstance(value, Set | list | tuple):
        items = [_describe(item, depth + 1) for item in value]
        return f"[{', '.join(sorted(items) if isinstance(value, Set) else items)}]"
    if callable(value) and hasattr(value, "__name__"):
        return value.__name__
    return f"{type(value).__name__}({_settings(value, depth)})"
