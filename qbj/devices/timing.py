"""How long gates take, and how to make a circuit last equally long at every point of its sweep.

Google's hardware skips a one-qubit gate that only turns about Z, and a moment of such gates takes
no time. At γ = 0 the control would then be shorter than the game, and its idle qubits decay less.
"""

from typing import TYPE_CHECKING

import cirq
from cirq_google.engine.calibration_to_noise_properties import DEFAULT_GATE_NS

from qbj.support.progress import notice_once

if TYPE_CHECKING:
    from qbj.devices.processors import Processor


def gate_times(device: cirq.Device | None) -> dict[type[cirq.Gate], float]:
    """Returns each kind of gate's duration in nanoseconds, or nothing if the device gives none.

    A device may list a kind twice, as a virtual and a physical Z. Cirq takes whichever comes last,
    and saving the device changes that order. This takes the shorter.
    """
    durations = getattr(getattr(device, "metadata", None), "gate_durations", None) or {}
    times: dict[type[cirq.Gate], float] = {}
    for family, duration in sorted(durations.items(), key=lambda entry: entry[1]):
        for gate in getattr(family, "gates_to_accept", [family.gate]):
            times.setdefault(gate if isinstance(gate, type) else type(gate), duration.total_nanos())
    # A specification with no durations reads as 0 ns for every gate.
    if not times.get(cirq.PhasedXZGate):
        return {}
    idle = cirq.IdentityGate, cirq.WaitGate
    return DEFAULT_GATE_NS | {kind: nanos for kind, nanos in times.items() if kind not in idle}


def with_fixed_timing(circuit: cirq.Circuit, processor: "Processor") -> cirq.Circuit:
    """Returns a circuit in which an idle qubit waits out each moment that could vanish."""
    # While every qubit is still in |0⟩, time does no harm.
    places = [place for place, moment in enumerate(circuit) if place and _may_vanish(moment)]
    held = circuit.copy()
    if not places:
        return held
    nanos = (gate_times(processor.device) or DEFAULT_GATE_NS)[cirq.PhasedXZGate]
    wait = cirq.WaitGate(cirq.Duration(nanos=nanos))
    gateset = getattr(getattr(processor.device, "metadata", None), "gateset", ())
    qubits = [*sorted(circuit.all_qubits()), *processor.qubits]
    idle = [next((q for q in qubits if q not in circuit[place].qubits), None) for place in places]
    if wait not in gateset or None in idle:
        notice_once(
            f"{processor.name} cannot be told to wait, so on hardware a circuit is {nanos:g} ns "
            "shorter for each moment whose angles are all 0, as some are in the control."
        )
        return held
    for place, qubit in zip(places, idle, strict=True):
        assert qubit is not None
        held[place] = held[place].with_operation(wait.on(qubit))
    return held


def _may_vanish(moment: cirq.Moment) -> bool:
    """Whether a moment has a pulse at some values of its symbols, and none at others."""
    gates = [op.gate for op in moment if isinstance(op.gate, cirq.PhasedXZGate)]
    fixed = [gate.x_exponent for gate in gates if not cirq.is_parameterized(gate.x_exponent)]
    return len(fixed) < len(gates) == len(moment) and all(turn % 2 == 0 for turn in fixed)
