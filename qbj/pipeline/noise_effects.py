"""What a noise model adds to a circuit, seen from outside: for ids, names and notices."""

import functools
from collections.abc import Mapping

import cirq
import numpy as np

from qbj.circuits.dynamic import bare_operations
from qbj.circuits.measurements import is_dynamic
from qbj.devices.names import short_hash
from qbj.devices.native import is_two_qubit_gate
from qbj.devices.processors import Processor
from qbj.simulators.channels import fuse, noisy_operations
from qbj.simulators.dynamic.steps import DynamicNoise, Stretch, leaves
from qbj.support.hashing import content_id

# The values at which circuits are run most; any other symbol is then 0. They go into the name of a
# model that shows no settings, and so into the ids of stored runs.
_USUAL = {"gamma": np.pi / 2, "theta": np.pi / 2, "move_x": 1.0}
_ANY_LATENCY = 100.0


def plain_point(circuit: cirq.Circuit) -> dict[str, float]:
    """Returns values for a circuit's symbols, none of which is special to any gate."""
    names = sorted(cirq.parameter_names(circuit))
    return {name: 0.7 + index / 9 for index, name in enumerate(names)}


def _tried_points(circuit: cirq.Circuit) -> list[dict[str, float]]:
    """Returns a plain point and the one that is run most."""
    special = {name: _USUAL.get(name, 0.0) for name in cirq.parameter_names(circuit)}
    return [plain_point(circuit), special]


def rounded(matrix: np.ndarray) -> list:
    """Returns a matrix as JSON, without the digits that depend on how it was computed."""
    return np.rint(np.array([matrix.real, matrix.imag]) * 1e9).astype(int).tolist()


def added_id(circuit: cirq.Circuit, noise: cirq.NoiseModel, point: Mapping[str, float]) -> str:
    """Returns a hash of what the model adds at a point, and where, but not of the gates' angles."""
    resolved = cirq.resolve_parameters(circuit, dict(point))
    if is_dynamic(resolved):
        return _dynamic_id(resolved, noise)
    own = {op.untagged for op in resolved.all_operations()}
    return content_id(
        [
            [str(op.qubits), None if _is_in(op, own) else [rounded(c.matrix) for c in fuse([op])]]
            for op in noisy_operations(resolved, noise)[0]
        ]
    )


def _dynamic_id(circuit: cirq.Circuit, noise: cirq.NoiseModel) -> str:
    own = {op.untagged for op in bare_operations(circuit)}
    steps = DynamicNoise(noise, tuple(sorted(circuit.all_qubits())), _ANY_LATENCY).steps(circuit)

    @functools.cache
    def effect(step: Stretch) -> list:
        added = (op for op in step.operations if not _is_in(op, own))
        return [[str(each.qubits), rounded(each.matrix)] for each in fuse(added)]

    return content_id([effect(s) if isinstance(s, Stretch) else str(s) for s in leaves(steps)])


def name_by_effect(processor: Processor, circuit: cirq.Circuit) -> str:
    """Returns the noise's name. If that shows no settings, a hash of what it does is added."""
    name, noise = processor.noise_name, processor.noise
    if name != type(noise).__name__:
        return name
    points = _tried_points(circuit)
    return f"{name} {short_hash([added_id(circuit, noise, point) for point in points])}"


def what_is_spared(circuit: cirq.Circuit, noise: cirq.NoiseModel) -> str | None:
    """Says if a model leaves a circuit, or its two-qubit gates, as good as it found them."""
    measurement = [moment for moment in circuit if cirq.is_measurement(moment)]
    pairs = [cirq.Moment(op for op in moment if is_two_qubit_gate(op)) for moment in circuit]
    gates = cirq.Circuit.from_moments(*filter(None, pairs), *measurement)
    readout = cirq.Circuit.from_moments(*measurement)
    if any(pairs) and _count_added(gates, noise) > _count_added(readout, noise):
        return None
    points = _tried_points(circuit)
    if not any(_count_added(cirq.resolve_parameters(circuit, each), noise) for each in points):
        return (
            "adds nothing to the circuit at the angles tried. Compiled circuits hold PhasedXZ "
            "gates, the device's two-qubit gates and one measurement."
        )
    return "adds nothing to two-qubit gates." if any(pairs) else None


def _count_added(circuit: cirq.Circuit, noise: cirq.NoiseModel) -> int:
    """Counts the operations that the model adds and that do something."""
    operations = noisy_operations(circuit, noise)[0]
    bare = noisy_operations(circuit, cirq.NO_NOISE)[0]
    own = {op.untagged for op in bare}
    repeated = sum(_is_in(op, own) for op in operations) - len(bare)
    acting = [op for op in operations if not _is_in(op, own) and _acts(op)]
    return len(acting) + abs(repeated)


def _acts(op: cirq.Operation) -> bool:
    matrices = (channel.matrix for channel in fuse([op]))
    return any(not np.allclose(each, np.eye(len(each)), rtol=0, atol=1e-12) for each in matrices)


def _is_in(op: cirq.Operation, own: set[cirq.Operation]) -> bool:
    # Some channels have no hash, and no compiled circuit holds a channel.
    return cirq.has_unitary(op) and op.untagged in own
