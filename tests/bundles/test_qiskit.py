"""A real client: Qiskit Aer runs the files with noise, and must agree with qbj's own simulation."""

import json

import cirq
import pytest

import qbj
from qbj.devices.noise_models import GateDepolarizing

qiskit = pytest.importorskip("qiskit")
aer = pytest.importorskip("qiskit_aer")

CZ_ERROR = 0.01
SHOTS = 4_000
SMALL = qbj.load_rules("snackjack", deck=(0, 3, 5))


def misreads(number):
    """Each qubit has errors of its own, so that a mix-up of qubits or bits would show."""
    return 0.01 + 0.01 * (number % 3), 0.04 + 0.03 * (number % 4)


class ChipNoise(GateDepolarizing):
    def noisy_moment(self, moment, system_qubits):
        measured = [qubit for op in moment if cirq.is_measurement(op) for qubit in op.qubits]
        if not measured:
            return super().noisy_moment(moment, system_qubits)
        errors = [(qubit, *misreads(qubit.x)) for qubit in measured]
        flips = (cirq.generalized_amplitude_damp(b / (a + b), a + b).on(q) for q, a, b in errors)
        return [cirq.Moment(flips), moment]


def aer_backend(coupling):
    noise = aer.noise.NoiseModel()
    # Qiskit's parameter counts the identity among the 16 Paulis.
    noise.add_all_qubit_quantum_error(aer.noise.depolarizing_error(CZ_ERROR * 16 / 15, 2), "cz")
    for number in coupling.physical_qubits:
        up, down = misreads(number)
        noise.add_readout_error([[1 - up, up], [down, 1 - down]], [number])
    return aer.AerSimulator(noise_model=noise, method="density_matrix", max_parallel_threads=1)


@pytest.mark.slow
@pytest.mark.parametrize(("form", "encoding"), [("qasm2", "rank"), ("qasm3", "strategy")])
def test_aer_on_a_heavy_hex_graph_gives_what_qbj_simulates(tmp_path, form, encoding):
    coupling = qiskit.transpiler.CouplingMap.from_heavy_hex(3)
    edges = tmp_path / "heavy-hex.txt"
    edges.write_text("".join(f"{a} {b}\n" for a, b in coupling.get_edges()))
    options = {"device": edges, "gamma": "pi/2", "encoding": encoding}
    folder = tmp_path / "run"
    bundle = qbj.export_circuits(SMALL, out=folder, shots=SHOTS, format=form, **options)

    load = qiskit.qasm2.load if form == "qasm2" else qiskit.qasm3.load
    backend, counts = aer_backend(coupling), {}
    for seed, each in enumerate(bundle.circuits):
        written = load(folder / each.file)
        circuit = qiskit.transpile(
            written,
            coupling_map=coupling,
            basis_gates=["rz", "sx", "x", "cz"],
            initial_layout=list(range(written.num_qubits)),
            routing_method="none",
            optimization_level=3,
        )
        assert circuit.count_ops().get("cz") == written.count_ops().get("cz")
        # Aer gives shot i the seed + i, so neighbouring seeds would share their shots.
        job = backend.run(circuit, shots=each.shots, seed_simulator=seed * 10 * SHOTS)
        counts[each.file] = job.result().get_counts()
    (tmp_path / "counts.json").write_text(json.dumps(counts))

    with pytest.raises(qbj.InputError, match="--bit-order qiskit"):
        qbj.import_counts(folder, tmp_path / "counts.json", bit_order="cirq")
    qbj.import_counts(folder, tmp_path / "counts.json", bit_order="qiskit", name="Aer")
    (run,) = qbj.report(folder).runs
    (measured,) = run.points
    (simulated,) = qbj.compare(SMALL, noise=ChipNoise(CZ_ERROR), **options).points
    assert (run.sampler, run.shots) == ("Aer", SHOTS)
    tolerance = 3 * measured.stderr
    for figure in ("noisy", "mitigated", "control", "discarded"):
        assert getattr(measured, figure) == pytest.approx(getattr(simulated, figure), abs=tolerance)
    # The agreement means something only if the noise and its correction are larger.
    assert abs(simulated.mitigated - simulated.noisy) > 2 * tolerance
