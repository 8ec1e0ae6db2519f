import cirq
import numpy as np
import pytest
from cirq_google.engine import virtual_engine_factory

import qbj
from qbj.blackjack.encodings.paper import compiler as hit_compiler


def inputs(hit, count, seed=1):
    """A superposition of random basis states; most of them could not occur in a game."""
    rng = np.random.default_rng(seed)
    indices = {int(index) for index in rng.integers(2 ** hit.num_qubits(), size=count)}
    amplitudes = cirq.testing.random_superposition(len(indices), random_state=seed)
    return dict(zip(sorted(indices), amplitudes, strict=True))


def assert_acts_as_hit(hit, circuit, before, after, state):
    """`before` and `after` list the gate's qubits, then ancillas that must be 0."""
    simulator, spare = qbj.SparseSimulator(), len(before) - hit.num_qubits()
    ideal = cirq.Circuit(hit.on(*cirq.LineQubit.range(hit.num_qubits())))
    expected = simulator.simulate(ideal, initial_state=state).amplitudes
    padded = {index << spare: amplitude for index, amplitude in state.items()}
    found = simulator.simulate(circuit, qubit_order=before, initial_state=padded).amplitudes
    overlap = 0
    for index, amplitude in expected.items():
        bits = dict(zip(after, f"{index << spare:0{len(after)}b}", strict=True))
        overlap += amplitude.conjugate() * found.get(int("".join(map(bits.get, before)), 2), 0)
    assert abs(overlap) == pytest.approx(1, abs=1e-9)


def assert_compiled_is_hit(compiled, state):
    before, after = (sum(ends, ()) for ends in zip(*compiled.registers.values(), strict=True))
    assert sorted(before) == sorted(after) == sorted(compiled.circuit.all_qubits())
    assert_acts_as_hit(compiled.gate, compiled.circuit, before, after, state)


@pytest.mark.parametrize("cards", [1, 2, 3, 5, 6, 8, 11])
@pytest.mark.parametrize("optional", [True, False])
def test_the_cheap_form_is_exact_with_phases(cards, optional):
    hit = qbj.Hit(cards, optional=optional)
    qubits = cirq.LineQubit.range(hit.num_qubits() + hit.ancillas)
    operations = hit.synthesize(qubits[: hit.num_qubits()], qubits[hit.num_qubits() :])
    assert sum(len(op.qubits) > 1 for op in operations) == hit.cz_count
    circuit = cirq.Circuit.from_moments(*operations)
    assert_acts_as_hit(hit, circuit, qubits, qubits, inputs(hit, 60))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("device", "most", "states"), [("willow_pink", 190, 40), ("weber", 360, 1)]
)
def test_one_hit_on_googles_processors(device, most, states):
    compiled = qbj.compile_hit(device=device)
    assert compiled.two_qubit_gates_unrouted <= 153
    assert compiled.two_qubit_gates <= most
    virtual_engine_factory.create_device_from_processor_id(device).validate_circuit(
        compiled.circuit
    )
    # Equation 19, with the strategy qubit in superposition.
    start = int("01010111" * 2 + "10100000" + "000" + "0", 2)
    assert_compiled_is_hit(
        compiled, {start: 0.6, start + 1: 0.8j} if states == 1 else inputs(compiled.gate, states)
    )


@pytest.mark.parametrize(
    ("device", "deck"),
    [("line:15", "1,2"), ("grid:3x5", "2,1"), ("rainbow", "2,2"), ("grid:4x8", "2,2,4")],
)
def test_crowded_devices(device, deck, monkeypatch):
    monkeypatch.setattr(hit_compiler, "_WIDEST", 50)
    compiled = qbj.compile_hit(device=device, rules=qbj.Rules(deck=deck))
    assert_compiled_is_hit(compiled, inputs(compiled.gate, 30 if device != "rainbow" else 6))


@pytest.mark.parametrize("ancillas", [[7], [7, 7], [0, 7], [7, 8, 9]])
def test_wrong_ancillas_are_refused(ancillas):
    with pytest.raises(qbj.InputError, match="needs 2 ancillas"):
        qbj.Hit(2, optional=False).synthesize(
            [cirq.q(i) for i in range(7)], [cirq.q(i) for i in ancillas]
        )


@pytest.mark.parametrize("device", ["rainbow", "line:31"])
def test_a_small_device_says_so(device):
    with pytest.raises(qbj.InputError, match=r"too small.*needs 32 qubits"):
        qbj.compile_hit(device=device)
