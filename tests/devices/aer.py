"""A compiled circuit on Qiskit Aer, under Aer's own model of one of IBM's snapshots."""

import numpy as np
import qiskit
from qiskit_aer import AerSimulator
from qiskit_aer.noise import NoiseModel

from qbj.bundles.formats import circuit_text, qubit_numbers


def aer_chances(circuit, backend, shots, point=None, level=0):
    """Returns the share of each string, with idle time written out and uneven readout."""
    numbers = qubit_numbers(circuit.all_qubits())
    written = qiskit.qasm2.loads(circuit_text(circuit, point or {}, "qasm2", numbers))
    scheduled = qiskit.transpile(
        written,
        backend,
        initial_layout=list(range(written.num_qubits)),
        routing_method="none",
        optimization_level=level,
        scheduling_method="alap",
    )
    used = {scheduled.qubits[number] for number in numbers.values()}
    scheduled.data = [step for step in scheduled.data if used.issuperset(step.qubits)]
    noise = NoiseModel.from_backend(backend, readout_error=False)
    for number in numbers.values():
        figures = backend.properties().qubit_property(number)
        zero, one = figures["prob_meas1_prep0"][0], figures["prob_meas0_prep1"][0]
        noise.add_readout_error([[1 - zero, zero], [one, 1 - one]], [number])
    simulator = AerSimulator(method="density_matrix", noise_model=noise, seed_simulator=1)
    shares = np.zeros(2**written.num_clbits)
    for bits, count in simulator.run(scheduled, shots=shots).result().get_counts().items():
        shares[int(bits[::-1], 2)] = count / shots
    return shares


def within_errors(score, exact, sampled, shots):
    """Returns how many standard errors the sampled mean of a score is from the exact one."""
    mean = exact @ score
    return (sampled @ score - mean) / np.sqrt(exact @ (score - mean) ** 2 / shots)
