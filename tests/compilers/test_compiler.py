import json
import os
from collections import Counter
from types import SimpleNamespace

import cirq
import cirq_google
import networkx as nx
import numpy as np
import pytest
from cirq_google.engine import virtual_engine_factory

import qbj
from qbj.blackjack.encodings.rank import compiler
from qbj.blackjack.exact.deals import deal_weights, parse_deal
from qbj.compilers.one_qubit import phased_xz
from qbj.compilers.writer import NativeWriter
from qbj.devices.native import count_two_qubit_gates
from qbj.devices.processors import GOOGLE_PROCESSORS, load_processor
from tests import reference
from tests.processes import run_python

ANGLES = {"gamma": 1.1, "theta": 0.7}
SMALL_DEAL = "2,2 v A"


def assert_plays_the_exact_game(compiled, rules, deal):
    """Checks a circuit compiled with the move H."""
    (measurement,) = compiled.circuit[-1].operations
    state = cirq.Simulator(dtype=np.complex128).simulate(
        compiled.circuit[:-1], ANGLES, qubit_order=measurement.qubits
    )
    chances, hands = Counter(), {}
    for bits, outcome in compiled.readout.legal.items():
        assert bits[:2] == outcome.strategy_bits
        cards = outcome.player, outcome.dealer
        assert hands.setdefault(bits[2:], cards) == cards  # Card qubits alone decide the hands.
        chances[bits[:2], *cards] += abs(state.final_state_vector[int(bits, 2)]) ** 2
    expected = reference.outcome_chances(
        rules, parse_deal(rules, deal), *ANGLES.values(), reference.MOVES["H"]
    )
    assert chances == pytest.approx(expected, abs=1e-7)


@pytest.fixture(scope="module")
def engine():
    return virtual_engine_factory.create_noiseless_virtual_engine_from_latest_templates()


@pytest.mark.parametrize("device", GOOGLE_PROCESSORS)
def test_every_deal_fits_the_device_and_plays_the_exact_game(device, engine):
    qbj.compare(device=device, gamma=0)
    processor = engine.get_processor(device)
    for deal in reference.DEALS:
        compiled = qbj.compile(deal, device=device, strategy="H")
        assert cirq.parameter_names(compiled.circuit) == {"gamma", "theta"}
        processor.get_device().validate_circuit(compiled.circuit)
        (result,) = processor.get_sampler().run_sweep(compiled.circuit, ANGLES, repetitions=20)
        assert None not in compiled.readout.outcomes(result)
        assert_plays_the_exact_game(compiled, qbj.Rules(), deal)


@pytest.mark.parametrize(
    ("device", "rules", "deal"),
    [
        ("line:8", qbj.Rules(), "A,2 v 3"),
        ("grid:2x4", qbj.Rules(), "A,2 v 3"),
        (
            "grid:4x4",
            qbj.Rules(deck=(2, 2, 2, 3), target=9, soft_ace=5, dealer_stands=7),
            "3,4 v 4",
        ),
    ],
)
def test_bare_topologies_and_other_decks(device, rules, deal):
    compiled = qbj.compile(deal, device=device, rules=rules, strategy="H")
    pairs = [op.qubits for op in compiled.circuit[:-1].all_operations() if len(op.qubits) == 2]
    assert all(a.is_adjacent(b) for a, b in pairs)
    assert_plays_the_exact_game(compiled, rules, deal)


@pytest.mark.parametrize("graph", [nx.star_graph(8), nx.cycle_graph(8), nx.complete_graph(8)])
def test_a_file_of_edges(tmp_path, graph):
    nx.write_edgelist(graph, tmp_path / "edges.txt", data=False)
    compiled = qbj.compile("A,A v 3", device=tmp_path / "edges.txt", strategy="H")
    pairs = [op.qubits for op in compiled.circuit[:-1].all_operations() if len(op.qubits) == 2]
    assert all(graph.has_edge(a.x, b.x) for a, b in pairs)
    assert_plays_the_exact_game(compiled, qbj.Rules(), "A,A v 3")


@pytest.mark.parametrize("device", [cirq_google.Sycamore23, cirq_google.Sycamore23.metadata])
def test_any_grid_device(device):
    compiled = qbj.compile(SMALL_DEAL, device=device, strategy="H")
    cirq_google.Sycamore23.validate_circuit(compiled.circuit)
    assert_plays_the_exact_game(compiled, qbj.Rules(), SMALL_DEAL)


@pytest.mark.parametrize("device", GOOGLE_PROCESSORS)
def test_the_move_is_one_gate_between_j_and_its_inverse(device):
    circuits = [qbj.compile("3,3 v 2", device=device, strategy=move).circuit for move in "IXYZH"]
    (at,) = {i for other in circuits for i, moment in enumerate(other) if moment != circuits[0][i]}
    symbolic = [op for op in circuits[0].all_operations() if cirq.is_parameterized(op)]
    homes = {name: op.qubits[0] for op in symbolic for name in cirq.parameter_names(op)}
    pair = homes["gamma"], homes["theta"]
    for circuit, move in zip(circuits, reference.MOVES.values(), strict=True):
        gate = circuit[at].operation_at(pair[0]).gate
        assert isinstance(gate, cirq.PhasedXZGate)
        cirq.testing.assert_allclose_up_to_global_phase(cirq.unitary(gate), move, atol=1e-9)

    end = max(i for i, moment in enumerate(circuits[0]) if cirq.is_parameterized(moment))
    head = circuits[0][: end + 1, pair]
    assert head.all_qubits() == set(pair)
    entangled = cirq.resolve_parameters(circuits[0][:at, pair], ANGLES)
    cirq.testing.assert_allclose_up_to_global_phase(
        entangled.final_state_vector(qubit_order=pair),
        reference.entangler(*ANGLES.values())[:, 1],
        atol=1e-7,
    )


def test_gate_counts_on_willow():
    weights = deal_weights(qbj.Rules())
    gates = {deal: qbj.compile(deal).two_qubit_gates for deal in weights}
    assert sum(weights[deal] * gates[deal] for deal in weights) <= 30
    assert max(gates.values()) <= 60


@pytest.mark.parametrize("gate", [cirq.CZ, cirq_google.SYC, cirq.SQRT_ISWAP, cirq.SQRT_ISWAP_INV])
@pytest.mark.parametrize("swap", [False, True])
def test_native_forms_of_cz(gate, swap):
    a, b = cirq.LineQubit.range(2)
    coupler = SimpleNamespace(gate=gate, swap_gate=gate)
    writer = NativeWriter(SimpleNamespace(coupler=lambda *_: coupler))
    writer.cz(b, a, swap)
    circuit = cirq.Circuit(writer.finish())
    wanted = cirq.Circuit(cirq.CZ(a, b), [cirq.SWAP(a, b)] * swap)
    cirq.testing.assert_allclose_up_to_global_phase(
        circuit.unitary(), wanted.unitary(), rtol=0, atol=1e-9
    )
    count = {(cirq.CZ, False): 1, (cirq_google.SYC, True): 3}.get((gate, swap), 2)
    assert count_two_qubit_gates(circuit) == count


def test_gates_that_would_get_no_noise_are_refused():
    processor = load_processor("weber")
    a, b = next(iter(processor.couplers))
    wrapped = cirq.CircuitOperation(cirq.FrozenCircuit(processor.coupler(a, b).gate(a, b)))
    for op in [cirq.CZ(a, b), cirq.X(a), wrapped]:
        processor.device.validate_circuit(cirq.Circuit(op))
        with pytest.raises(ValueError, match="not a calibrated operation"):
            processor.validate(cirq.Circuit(op))


def test_the_cache_is_used(tmp_path, monkeypatch):
    monkeypatch.setenv("QBJ_CACHE_DIR", str(tmp_path))
    builds, build = [], compiler._build
    monkeypatch.setattr(compiler, "_build", lambda *given: builds.append(1) or build(*given))
    first = qbj.compile(SMALL_DEAL)
    assert (qbj.compile(SMALL_DEAL), len(builds)) == (first, 1)


def test_compiling_goes_on_without_a_cache(tmp_path, monkeypatch, caplog):
    expected = qbj.compile(SMALL_DEAL)
    (tmp_path / "file").touch()
    monkeypatch.setenv("QBJ_CACHE_DIR", str(tmp_path / "file"))
    assert qbj.compile(SMALL_DEAL) == expected
    assert "not being kept" in caplog.text


@pytest.mark.slow
def test_another_computer_compiles_the_same_circuits(tmp_path):
    # These stand in for an old processor, in OpenBLAS, numba and glibc's sines, with one core.
    other = {
        "OPENBLAS_CORETYPE": "Nehalem",
        "NUMBA_CPU_NAME": "generic",
        "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA",
        "NUMBA_NUM_THREADS": "1",
        "PYTHONHASHSEED": "123",
        "QBJ_CACHE_DIR": str(tmp_path),
    }
    jobs = [
        {"deal": "A,2 v 3"},
        {"deal": "A,3 v A", "device": "rainbow"},
        {"deal": "T,6 v T", "rules": "blackjack", "encoding": "shoe"},
    ]
    program = (
        f"import json, qbj\nfor job in {jobs}: print(json.dumps(qbj.compile(**job).to_dict()))"
    )
    theirs = run_python("-c", program, env=os.environ | other).stdout.splitlines()
    assert theirs == [json.dumps(qbj.compile(**job).to_dict()) for job in jobs]


def test_rounding_error_does_not_change_a_gate():
    rng = np.random.default_rng(0)
    edges = [cirq.unitary(gate) for gate in cirq.SingleQubitCliffordGate.all_single_qubit_cliffords]
    for matrix in [*edges, *(cirq.testing.random_unitary(2, random_state=n) for n in range(20))]:
        gate = phased_xz(matrix)
        cirq.testing.assert_allclose_up_to_global_phase(cirq.unitary(gate), matrix, atol=1e-9)
        for real, imaginary in rng.normal(scale=1e-15, size=(5, 2, 2, 2)):
            nearby = np.exp(1j * rng.random()) * matrix + real + 1j * imaginary
            assert repr(phased_xz(nearby)) == repr(gate)
