"""The parts of the round compiler, each against a plain version."""

import itertools
import random

import cirq
import cirq_google
import networkx as nx
import numpy as np
import pytest

import qbj
from qbj.blackjack.encodings.rank import compiler
from qbj.blackjack.encodings.rank.design import SYCAMORE_PHASE, TOUCH, Chain, ChainStep, Patterns
from qbj.blackjack.encodings.rank.emphasis import emphasized
from qbj.blackjack.encodings.rank.exposure import _sensitivity
from qbj.blackjack.exact.deals import parse_deal
from qbj.blackjack.exact.endings import endings
from qbj.compilers.placement import cheapest_copy, neighbour_table
from qbj.devices.processors import load_processor


def test_sycamore_is_a_swap_and_a_controlled_phase():
    a, b = cirq.LineQubit.range(2)
    phase = cirq.CZ(a, b) ** (SYCAMORE_PHASE / np.pi)
    plain = cirq.Circuit(phase, (cirq.S**-1).on_each(a, b), cirq.SWAP(a, b))
    assert plain.unitary() == pytest.approx(cirq.unitary(cirq_google.SYC))


def test_a_controlled_draw_takes_fewer_sycamore_gates_than_its_czs_would():
    compiled = qbj.compile("A,3 v A", device="rainbow")
    gates = [op.gate for op in compiled.circuit[:-1].all_operations() if len(op.qubits) == 2]
    assert set(gates) == {cirq_google.SYC}
    assert len(gates) < 2 * qbj.compile("A,3 v A").two_qubit_gates


@pytest.mark.parametrize("shape", [nx.path_graph(4), nx.cycle_graph(4), nx.star_graph(3)])
def test_placement_finds_what_trying_every_copy_finds(shape):
    chip = nx.convert_node_labels_to_integers(nx.grid_2d_graph(3, 3))
    neighbours, rng = neighbour_table(chip), random.Random(1)
    errors = {frozenset(edge): rng.random() for edge in chip.edges}
    table = [[errors.get(frozenset((a, b)), 0) for b in row] for a, row in enumerate(neighbours)]
    copies = [
        spots
        for spots in itertools.permutations(chip, 4)
        if all(chip.has_edge(spots[a], spots[b]) for a, b in shape.edges)
    ]
    pattern = shape.copy()
    for node in pattern:
        costs = np.array([rng.random() for _ in chip])
        pattern.add_node(node, costs=costs, present=copies[0][node])
    for edge in pattern.edges:
        pattern.add_edge(*edge, costs=np.array(table), uses=1)

    def cost(spots):
        on_qubits = sum(pattern.nodes[node]["costs"][spots[node]] for node in pattern)
        return on_qubits + sum(errors[frozenset((spots[a], spots[b]))] for a, b in pattern.edges)

    total, spots = cheapest_copy(pattern, neighbours)
    assert (total, cost(spots)) == pytest.approx([min(map(cost, copies))] * 2)


@pytest.mark.parametrize(
    ("field", "channel", "scale"),
    [("decay", cirq.amplitude_damp, 1), ("dephasing", cirq.phase_flip, 2)],
)
def test_the_estimate_is_the_first_order_error_of_a_chain(field, channel, scale):
    patterns = Patterns(np.arange(4), np.array([0.4, 0.3, 0.2, 0.1]))
    steps = tuple(ChainStep(TOUCH, mask, -1, mask) for mask in (1, 2, 1))
    toffoli = Chain({1: 1, 2: 2}, 0, steps, patterns, np.array([1, 1, 1, -1]))
    rate, qubit = 1e-5, cirq.LineQubit(0)
    paulis = [cirq.unitary(pauli) for pauli in (cirq.X, cirq.Y, cirq.Z)]

    def wrong(noisy_gate, pattern):
        vector = np.array([0.0, 0.0, 1.0])
        for gate, rotation in enumerate(toffoli.bloch_rotations):
            vector = rotation @ vector
            if gate == noisy_gate:
                state = (np.eye(2) + np.tensordot(vector, paulis, 1)) / 2
                state = sum(k @ state @ k.conj().T for k in cirq.kraus(channel(rate).on(qubit)))
                vector = np.array([np.trace(pauli @ state).real for pauli in paulis])
            if gate < len(steps) and pattern & steps[gate].mask:
                vector = vector * [-1, -1, 1]
        return abs(vector[2] - toffoli.heights[pattern]) / 2

    plain = [patterns.chances @ [wrong(gate, x) for x in range(4)] / rate for gate in range(3)]
    assert scale * getattr(_sensitivity(toffoli), field) == pytest.approx(plain, rel=1e-3)


def test_emphasis_favours_good_play_and_keeps_each_draws_odds():
    rules = qbj.Rules()
    deal = parse_deal(rules, "3,3 v 2")
    plain = endings(rules, deal)
    scaled = zip(emphasized(rules, deal, plain), plain, strict=True)
    weights = {(new.bits, float(new.chance / old.chance)) for new, old in scaled}
    assert weights == {("00", 0.65), ("01", 0.25), ("10", 0.05), ("11", 0.05)}


@pytest.mark.slow
def test_an_interrupted_compile_keeps_its_finished_deals(tmp_path, monkeypatch):
    monkeypatch.setenv("QBJ_CACHE_DIR", str(tmp_path))
    rules, processor = qbj.Rules(), load_processor("line:6")
    deals = [parse_deal(rules, text) for text in ("A,2 v A", "A,3 v A", "2,2 v 3")]
    builds, build = [], compiler._build

    wanted = {deal: tuple(endings(rules, deal)) for deal in deals}
    tuned = [tuple(compiler.emphasized(rules, deal, wanted[deal])) for deal in deals]

    def interrupted(deals, _description):
        yield next(iter(deals))
        raise KeyboardInterrupt

    monkeypatch.setattr(compiler, "_build", lambda *given: builds.append(given[0]) or build(*given))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(compiler, "track", interrupted)
        compiler.compile_endings(wanted, processor, rules)
    assert list(compiler.compile_endings(wanted, processor, rules)) == deals
    assert builds.count(tuned[0]) == 1
