"""The noise that follows from any vendor's calibration."""

import functools
import math
from collections.abc import Mapping, Sequence

import cirq

from qbj.devices.calibration import Calibration, GateFigures, GateSite
from qbj.support.errors import InputError

_FREE = cirq.ZPowGate | cirq.IdentityGate
_Layer = Sequence[cirq.Operation]


class CalibratedNoise(cirq.NoiseModel):
    """Each gate's own error, the decay of every qubit through each moment, and uneven readout.

    A moment lasts as long as its slowest operation. A figure that is not known adds nothing.
    """

    def __init__(self, calibration: Calibration) -> None:
        self.calibration = calibration
        # Simulators work out each channel's matrix once, if it is the same object each time.
        self._decays: dict[tuple[cirq.Qid, float], tuple[cirq.Operation, cirq.Operation]] = {}

    def noisy_moment(self, moment: cirq.Moment, system_qubits: Sequence[cirq.Qid]) -> cirq.OP_TREE:
        # A CZ that is made of a CNOT or an ECR has a pulse on its target before and after. The
        # target is turned meanwhile, so that its dephasing flips what it holds. An ECR also flips
        # its control, so that even a 0 decays there, and a pulse flips it back.
        natives = self.calibration.natives
        pairs = [op.qubits for op in moment if op.gate == cirq.CZ] if natives else []
        turned = {p: cirq.CNOT(*way) for p in pairs for way in (p[::-1], p) if way in natives}
        targets = [cirq.H(cnot.qubits[1]) for cnot in turned.values()]
        echoes = [cirq.X(op.qubits[0]) for op in turned.values() if natives[op.qubits] == "ecr"]
        layers = [
            *self._pulse(targets, system_qubits),
            *self._gates(moment, turned, echoes, system_qubits),
            *self._pulse([*targets, *echoes], system_qubits),
        ]
        return [cirq.Moment(layer) for layer in layers if layer]

    def _pulse(self, gates: Sequence[cirq.Operation], qubits: Sequence[cirq.Qid]) -> list[_Layer]:
        """Returns one pulse on each of some qubits, with its noise."""
        calibration, share = self.calibration, 1 / self.calibration.pulses
        sites = [GateSite(cirq.PhasedXZGate, op.qubits) for op in gates]
        nanos = share * max((calibration.duration_ns(site) or 0 for site in sites), default=0)
        errors = {site: _part(calibration.depolarizing_error(site), share) for site in sites}
        return [gates, _depolarizing(errors), *self._decay(dict.fromkeys(qubits, nanos))]

    def _gates(
        self,
        moment: cirq.Moment,
        stand_ins: Mapping[tuple[cirq.Qid, ...], cirq.Operation],
        echoes: _Layer,
        system_qubits: Sequence[cirq.Qid],
    ) -> list[_Layer]:
        """Returns a moment's operations, some replaced or followed by flips, with their noise."""
        calibration = self.calibration
        sites = [site for op in moment for site in self._sites(op)]
        lengths = {site: calibration.duration_ns(site) or 0.0 for site in sites}
        errors = {site: calibration.depolarizing_error(site) for site in sites}
        waits = [op.gate.duration for op in moment if isinstance(op.gate, cirq.WaitGate)]
        nanos = max([*lengths.values(), *(float(wait.total_nanos()) for wait in waits)], default=0)
        measured = [site.qubits[0] for site in sites if site.kind is cirq.MeasurementGate]
        # A readout error includes the qubit's decay while it is read.
        idling = {qubit: nanos for qubit in system_qubits if qubit not in measured}

        # A gate of two pulses meets half of its noise between them, where even a 0 can dephase.
        halves = {
            GateSite(cirq.PhasedXZGate, op.qubits): _quarter_turns(op.gate)
            for op in moment
            if calibration.pulses == 2 and isinstance(op.gate, cirq.PhasedXZGate)
        }
        early = {site.qubits[0]: lengths[site] / 2 for site in halves}
        errors |= {site: _part(errors[site], 1 / 2) for site in halves}
        drifts = {site: calibration.gates.get(site, GateFigures()).coherent_error for site in sites}
        return [
            [first.on(*site.qubits) for site, (first, _) in halves.items()],
            _depolarizing({site: errors[site] for site in halves}),
            *self._decay(early),
            [op for qubit in measured for op in self._misreading(qubit)],
            [stand_ins.get(op.qubits, op) for op in moment if early.keys().isdisjoint(op.qubits)]
            + [second.on(*site.qubits) for site, (_, second) in halves.items()],
            echoes,
            _depolarizing(errors),
            [drift.on(*site.qubits) for site, drift in drifts.items() if drift is not None],
            *self._decay({qubit: each - early.get(qubit, 0) for qubit, each in idling.items()}),
        ]

    def _sites(self, op: cirq.Operation) -> list[GateSite]:
        """Returns where the calibration has an operation's figures; nowhere, if it is free."""
        gate = op.without_classical_controls().gate
        if isinstance(gate, cirq.MeasurementGate | cirq.ResetChannel):
            return [GateSite(type(gate), (qubit,)) for qubit in op.qubits]
        if isinstance(gate, _FREE | cirq.WaitGate) or not op.qubits:
            return []
        is_unitary = cirq.is_parameterized(gate) or cirq.has_unitary(gate)
        if gate is not None and not is_unitary:
            return []  # A channel of the circuit's own.
        if gate is not None and len(op.qubits) == 1:
            return [GateSite(cirq.PhasedXZGate, op.qubits)]
        site = GateSite(type(gate or cirq.I), op.qubits)
        if site not in self.calibration.gates and site not in self.calibration.durations_ns:
            raise InputError(
                f"The noise model has no calibration for {op}, and would give it no gate error. "
                "Compile the circuit to the device's gates and couplers first."
            )
        return [site]

    def _misreading(self, qubit: cirq.Qid) -> list[cirq.Operation]:
        figures = self.calibration.qubits[qubit]
        zero, one = figures.zero_error or 0.0, figures.one_error or 0.0
        if not zero + one:
            return []
        return [cirq.generalized_amplitude_damp(one / (zero + one), zero + one).on(qubit)]

    def _decay(self, waits: Mapping[cirq.Qid, float]) -> list[tuple[cirq.Operation, ...]]:
        """Returns a layer of amplitude damping, and one of dephasing."""
        timed = [(qubit, nanos) for qubit, nanos in waits.items() if nanos]
        for qubit, nanos in set(timed).difference(self._decays):
            figures = self.calibration.qubits[qubit]
            lost = -math.expm1(-nanos / (figures.t1_ns or math.inf))
            dephased = -math.expm1(-2 * nanos / (figures.tphi_ns or math.inf))
            channels = cirq.amplitude_damp(lost).on(qubit), cirq.phase_damp(dephased).on(qubit)
            self._decays[qubit, nanos] = channels
        return list(zip(*map(self._decays.__getitem__, timed), strict=True))


def _part(error: float, share: float) -> float:
    """Returns the Pauli error of a share of one qubit's depolarising, whose fidelities multiply."""
    return 3 / 4 * (1 - max(1 - 4 / 3 * error, 0) ** share)


def _depolarizing(errors: Mapping[GateSite, float]) -> list[cirq.Operation]:
    return [_channel(site.qubits, error) for site, error in errors.items() if error > 0]


@functools.lru_cache(maxsize=4_096)
def _channel(qubits: tuple[cirq.Qid, ...], error: float) -> cirq.Operation:
    return cirq.depolarize(error, len(qubits)).on(*qubits)


def _quarter_turns(gate: cirq.PhasedXZGate) -> tuple[cirq.Gate, cirq.Gate]:
    """Returns two gates that make the given one, and turn by 90° whatever its angles are."""
    x, z, axis = gate.x_exponent, gate.z_exponent, gate.axis_phase_exponent
    return (
        cirq.PhasedXZGate(x_exponent=0.5, z_exponent=0, axis_phase_exponent=axis - 0.5),
        cirq.PhasedXZGate(x_exponent=0.5, z_exponent=z + x, axis_phase_exponent=axis - x + 0.5),
    )
