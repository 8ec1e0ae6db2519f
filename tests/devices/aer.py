"""A compiled circuit on Qiskit Aer, under Aer's own model of one of IBM's snapshots."""

import numpy as np
import qiskit
from qiskit_aer import AerSimulator
from qiskit_aer.noise import NoiseModel

from qbj.bundles.formats import circuit_text, qubit_numbers


def transpiled(circuit, backend, level, **options):
    placed = {"initial_layout": list(range(circuit.num_qubits)), "routing_method": "none"}
    return qiskit.transpile(circuit, backend, optimization_level=level, **placed, **options)


def with_shortest_czs(circuit, backend):
    """Has Qiskit shorten each CZ alone, in its coupler's direction, as the model assumes."""
    whole = qiskit.QuantumCircuit(backend.num_qubits)
    for step in circuit.data:
        qubits = tuple(circuit.find_bit(qubit).index for qubit in step.qubits)
        if step.name == "cz":
            alone = qiskit.QuantumCircuit(backend.num_qubits)
            alone.cz(*(qubits if qubits in backend.coupling_map.get_edges() else qubits[::-1]))
            whole.compose(transpiled(alone, backend, 1), inplace=True)
        else:
            whole.append(step.operation, qubits)
    return whole


def aer_chances(circuit, backend, point=None, level=0):
    """Returns the exact chance of each string, with idle time written out and uneven readout."""
    numbers = qubit_numbers(circuit.all_qubits())
    written = qiskit.qasm2.loads(circuit_text(circuit, point or {}, "qasm2", numbers))
    written.remove_final_measurements()
    written.barrier(*numbers.values())
    if level == 0:
        written = with_shortest_czs(written, backend)
    scheduled = transpiled(written, backend, level, scheduling_method="alap")
    used = {scheduled.qubits[number] for number in numbers.values()}
    scheduled.data = [step for step in scheduled.data if used.issuperset(step.qubits)]
    (measurement,) = circuit[-1]
    measured = [numbers[qubit] for qubit in measurement.qubits]
    scheduled.save_probabilities(measured[::-1])
    noise = NoiseModel.from_backend(backend, readout_error=False)
    result = AerSimulator(method="density_matrix", noise_model=noise).run(scheduled).result()
    misreading = np.eye(1)
    for figures in map(backend.properties().qubit_property, measured):
        zero, one = figures["prob_meas1_prep0"][0], figures["prob_meas0_prep1"][0]
        misreading = np.kron(misreading, [[1 - zero, one], [zero, 1 - one]])
    return misreading @ result.data()["probabilities"]


def standard_errors(score, ours, aers, shots):
    """Returns the difference in a score's mean, in standard errors of so many shots."""
    mean = ours @ score
    return (aers @ score - mean) / np.sqrt(ours @ (score - mean) ** 2 / shots)
