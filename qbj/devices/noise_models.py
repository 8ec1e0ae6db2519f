"""The noise models whose rates qbj knows, and the calibration behind a model."""

import dataclasses
import threading
from collections.abc import Sequence

import cachetools
import cirq
import cirq_google

from qbj.devices.calibrated_noise import CalibratedNoise
from qbj.devices.calibration import Calibration
from qbj.devices.google_properties import read_properties
from qbj.devices.native import is_two_qubit_gate

_GOOGLE_MODEL = cirq_google.NoiseModelFromGoogleNoiseProperties


@dataclasses.dataclass(frozen=True)
class GateDepolarizing(cirq.NoiseModel):
    """A two-qubit depolarising channel after each two-qubit gate."""

    p: float

    def noisy_moment(self, moment: cirq.Moment, system_qubits: Sequence[cirq.Qid]) -> cirq.OP_TREE:
        pairs = [op.qubits for op in moment if is_two_qubit_gate(op)]
        channel = cirq.depolarize(self.p, n_qubits=2)
        return [moment, cirq.Moment(channel.on(*pair) for pair in pairs)] if pairs else moment


def follows_calibration(noise: object) -> bool:
    """Whether a model follows from a calibration alone, and so can be built again from it."""
    if type(noise) is CalibratedNoise:
        return True
    is_googles = type(noise) is _GOOGLE_MODEL
    return is_googles and type(_properties(noise)) is cirq_google.GoogleNoiseProperties


def calibration_of(noise: cirq.NoiseModel) -> Calibration | None:
    """Returns the calibration of a model that follows from that alone."""
    return carried_calibration(noise) if follows_calibration(noise) else None


def carried_calibration(noise: cirq.NoiseModel) -> Calibration | None:
    """Returns the calibration that a model was built from, whatever else the model may do."""
    if isinstance(noise, CalibratedNoise):
        return noise.calibration
    properties = _properties(noise)
    return None if properties is None else _read_once(noise, properties)[0]


@cachetools.cached(cachetools.LRUCache(16), key=lambda noise, _: id(noise), lock=threading.Lock())
def _read_once(
    noise: cirq.NoiseModel, properties: cirq_google.GoogleNoiseProperties
) -> tuple[Calibration, cirq.NoiseModel]:
    # The entry holds on to the model, so no other object can come to have its id.
    return read_properties(properties), noise


def simplest_form(noise: cirq.NoiseModel) -> cirq.NoiseModel:
    """Swaps a model that adds no code to Cirq's or Google's class for Google's, which is quicker.

    The two classes differ on Z rotations alone, and compiled circuits have none.
    """
    properties = _properties(noise)
    added = [kind for kind in type(noise).__mro__ if kind not in _GOOGLE_MODEL.__mro__]
    members = (member for kind in added for member in vars(kind).values())
    has_code = any(callable(member) or isinstance(member, property) for member in members)
    if properties is None or has_code or type(noise) is _GOOGLE_MODEL:
        return noise
    return _GOOGLE_MODEL(properties)


def _properties(noise: object) -> cirq_google.GoogleNoiseProperties | None:
    if not isinstance(noise, cirq.devices.NoiseModelFromNoiseProperties):
        return None
    # The model shows its properties through its JSON protocol alone.
    properties = cirq.devices.NoiseModelFromNoiseProperties._json_dict_(noise)["noise_properties"]
    return properties if isinstance(properties, cirq_google.GoogleNoiseProperties) else None
