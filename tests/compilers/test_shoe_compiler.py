"""The shoe's registers, their places on a chip, and what does not fit."""

import itertools

import cirq
import numpy as np
import pytest
from cirq_google import CIRCUIT_SERIALIZER
from cirq_google.engine import engine_validator, virtual_engine_factory

import qbj
from qbj.blackjack.encodings.shoe.compiler import compile_shoe
from qbj.blackjack.encodings.shoe.frames import draw_steps
from qbj.blackjack.encodings.shoe.register import NO_CARD, SPARE, fit_register
from qbj.devices.processors import load_processor
from tests.devices.snapshots import snapshot

DECK = (1,) * 9 + (4,)


def chances_by_value(register, control):
    """Runs a register on Cirq's simulator; `control` is None for the hole card."""
    line = cirq.LineQubit.range(register.width)
    fitted = [
        cirq.CZ(*line[at : at + 2]) if matrix is None else cirq.MatrixGate(matrix).on(line[at])
        for at, matrix in register.steps()
    ]
    before = [] if control is None else [cirq.inverse(fitted), cirq.Z(line[0]) ** control]
    state = cirq.Circuit(before, fitted).final_state_vector(dtype=np.complex128)
    return np.bincount(np.subtract(register.values, SPARE), abs(state) ** 2, 12)


@pytest.mark.parametrize(
    "shoe",
    [
        (0, 5),
        (2, 2, 4),
        (3, 0, 1, 7, 2),
        pytest.param(DECK, marks=pytest.mark.slow),
        pytest.param((21, 24, 17, 24, 20, 23, 0, 19, 1, 81), marks=pytest.mark.slow),
    ],
)
def test_a_register_draws_with_the_shoes_odds_or_shows_no_card(shoe):
    odds = np.pad(shoe, (2, 10 - len(shoe))) / sum(shoe)
    register = fit_register(shoe, controlled=True)
    assert register.values.count(NO_CARD) == 1
    assert chances_by_value(register, 0)[NO_CARD - SPARE] == pytest.approx(1)
    np.testing.assert_allclose(chances_by_value(register, 1), odds, atol=1e-9)
    hole = fit_register(shoe, controlled=False)
    np.testing.assert_allclose(chances_by_value(hole, None), odds, atol=1e-9)


def test_frames_keep_the_odds_and_cancel_coherent_errors():
    willow, register = load_processor("willow_pink"), fit_register(DECK, controlled=False)

    def shift(steps, line, drifts):
        circuit = cirq.Circuit()
        for at, matrix in steps:
            if matrix is None:
                errors = willow.coupler(*line[at : at + 2]).errors_of(cirq.CZ)
                drift = cirq.FSimGate(errors.swap_angle, errors.phase_angle)
                circuit += [gate(*line[at : at + 2]) for gate in [cirq.CZ, *[drift] * drifts]]
            else:
                circuit += cirq.MatrixGate(matrix).on(line[at])
        state = circuit.final_state_vector(qubit_order=line, dtype=np.complex128)
        chances = np.bincount(np.subtract(register.values, SPARE), abs(state) ** 2)[2:]
        return np.linalg.norm(chances - np.divide(DECK, 13))

    lines = [[cirq.GridQubit(row, column) for column in range(5, 9)] for row in range(3, 10)]
    framed = [(draw_steps(register, line, willow), line) for line in lines]
    assert max(shift(*each, drifts=False) for each in framed) < 1e-9
    plain = sum(shift(register.steps(), line, drifts=True) for line in lines)
    assert sum(shift(*each, drifts=True) for each in framed) < 0.6 * plain


@pytest.mark.slow
def test_the_headline_figures_of_six_decks():
    weak, full = qbj.compare("blackjack", encoding="shoe", gamma=[0.4, "pi/2"]).points
    assert (weak.control, weak.mitigated - weak.ideal) == pytest.approx(
        (-0.00205, 0.00020), abs=1e-5
    )
    assert (full.noisy, full.mitigated, full.tvd, full.discarded) == pytest.approx(
        (0.31668, 0.35256, 0.09174, 0.08241), abs=1e-5
    )


@pytest.mark.slow
@pytest.mark.parametrize("device", ["line:20", "weber"])
def test_other_shapes_and_gates_play_the_same_game(device):
    options = {"encoding": "shoe", "gamma": 0.8, "theta": 1.1, "device": device}
    (point,) = qbj.compare("snackjack-ethier", **options).points
    assert point.routed == pytest.approx(point.ideal, abs=1e-6)


@pytest.mark.slow
def test_blackjack_fits_willow_and_passes_the_engines_checks():
    circuit = compile_shoe(DECK, (5, 5), load_processor("willow_pink")).circuit
    assert sum(op.gate == cirq.CZ for op in circuit.all_operations()) <= 90
    assert cirq.parameter_names(circuit) >= {"gamma", "theta"}
    sweep = cirq.Zip(*(cirq.Points(name, [0.3]) for name in cirq.parameter_names(circuit)))
    # These are the noiseless virtual engine's checks. Its simulator cannot hold 51 qubits.
    virtual_engine_factory.create_device_from_processor_id("willow_pink").validate_circuit(circuit)
    engine_validator.create_engine_validator()([circuit], [sweep], 10_000)
    engine_validator.create_program_validator()([circuit], [sweep], 10_000, CIRCUIT_SERIALIZER)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("device", "advice"),
    [("grid:6x6", "max_hits=1 fits"), ("rainbow", "Even max_hits=1, with at least 31, does not")],
)
def test_a_small_device_is_told_what_would_fit(device, advice):
    with pytest.raises(qbj.InputError, match=f"at least 48 qubits.*{advice}"):
        qbj.compile("T,6 v T", rules="blackjack", encoding="shoe", device=device)


@pytest.mark.slow
def test_blackjack_fits_around_the_faults_of_heavy_hex():
    # Dead couplers are not the processor's, and `compile_shoe` checks each gate against that.
    circuit = compile_shoe(DECK, (5, 5), load_processor(snapshot("torino"))).circuit
    assert sum(op.gate == cirq.CZ for op in circuit.all_operations()) <= 100


def all_coupled(count, bad=()):
    figures = {"t1_us": 1e6, "t2_us": 1e6, "one_error": 0.01, "pauli_error": 0, "duration_ns": 10}
    gate = {"pauli_error": 0.003, "duration_ns": 100}
    return {
        "qubits": [
            figures | {"qubit": n, "zero_error": 0.2 if n in bad else 0.01} for n in range(count)
        ],
        "couplers": [gate | {"qubits": pair} for pair in itertools.combinations(range(count), 2)],
    }


@pytest.mark.parametrize(("encoding", "count"), [("rank", 20), ("shoe", 20), ("shoe", 11)])
def test_qubits_that_are_all_coupled(encoding, count):
    options = {"encoding": encoding, "device": all_coupled(count, bad={0, 1})}
    compiled = qbj.compile("A,3 v A", **options)
    is_roomy = count > len(compiled.circuit.all_qubits()) + 1
    assert not is_roomy or compiled.circuit.all_qubits().isdisjoint(cirq.LineQubit.range(2))
    point = {"gamma": 0.8, "theta": 1.1}
    ideal, routed = (
        each.readout.expectation(qbj.SparseSimulator(seed=1).run(each.circuit, point, 20_000))
        for each in (qbj.circuit("A,3 v A", encoding=encoding), compiled)
    )
    assert routed == pytest.approx(ideal, abs=0.025)
