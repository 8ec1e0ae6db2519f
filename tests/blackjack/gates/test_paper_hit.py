import re
from collections import Counter
from pathlib import Path

import cirq
import numpy as np
import pytest

import qbj
from qbj.blackjack.gates.paper_hit import ClearCopy
from qbj.simulators import backend
from tests.reference import assert_counts_follow

# Equation 18 of Mura and Wada, in the order of the cards A A 2 2 3 3 3 3.
PAPER_VALUES = ["000", "001", "010", "100", "110", "101", "011", "111"]


def line(gate):
    return cirq.LineQubit.range(gate.num_qubits())


def test_the_papers_worked_example():
    """Equations 19 to 22: he holds A and 2, she shows a 3, and he plays H."""
    hit, player, deck = qbj.Hit(), "10100000", "01010111"
    qubits = line(hit)
    start = int(deck + deck + player + "000" + "0", 2)
    circuit = cirq.Circuit(cirq.H(qubits[-1]), hit.on(*qubits))
    expected = {}
    for card, value in enumerate(PAPER_VALUES):
        moved = int(deck[card]) << 7 - card
        left, hand = f"{int(deck, 2) ^ moved:08b}", f"{int(player, 2) ^ moved:08b}"
        expected[int(deck + deck + player + value + "0", 2)] = 1 / 4
        expected[int(left + deck + hand + value + "1", 2)] = 1 / 4
    found = qbj.SparseSimulator().simulate(circuit, initial_state=start).amplitudes
    assert found == pytest.approx(expected)

    states = {f"{index:028b}": abs(amplitude) ** 2 for index, amplitude in found.items()}
    repeats = {bits[24:27] for bits in states if bits[-1] == "1" and bits[16:24] == player}
    assert repeats == {"000", "010", "110"}
    assert sum(p for bits, p in states.items() if bits[24:27] in repeats) == pytest.approx(3 / 8)


@pytest.mark.parametrize("hit", [qbj.Hit(3), qbj.Hit(4), qbj.Hit(4, optional=False)], ids=repr)
def test_a_small_hit_agrees_with_qsim(hit):
    qubits, rng = line(hit), np.random.default_rng(1)
    circuit = cirq.Circuit([cirq.ry(rng.uniform(0, 3))(q) for q in qubits], hit.on(*qubits))
    sparse = qbj.SparseSimulator().simulate(circuit).final_state_vector
    np.testing.assert_allclose(sparse, backend.final_state(circuit, qubits), atol=1e-6)


@pytest.mark.parametrize("gate", [qbj.Hit(1), qbj.Hit(2, optional=False), ClearCopy(3)], ids=str)
def test_protocols(gate):
    cirq.testing.assert_decompose_is_consistent_with_unitary(gate)
    resolvers = [qbj.json_resolver, *cirq.DEFAULT_RESOLVERS]
    assert cirq.read_json(json_text=cirq.to_json(gate), resolvers=resolvers) == gate


def test_a_hit_is_a_value():
    equality = cirq.testing.EqualsTester()
    equality.add_equality_group(qbj.Hit(), qbj.Hit(8, optional=True))
    for other in (qbj.Hit(7), qbj.Hit(optional=False), ClearCopy()):
        equality.add_equality_group(other)
    cirq.testing.assert_equivalent_repr(qbj.Hit(5, optional=False), setup_code="import qbj")


def test_draws_deal_every_order_of_a_deck_equally_often():
    hit, keys = qbj.Hit(5, optional=False), ["a", "b", "c"]
    deck, copy, _, control, _ = hit.split(line(hit)).values()
    circuit = cirq.Circuit(cirq.X(register[i]) for register in (deck, copy) for i in (0, 2, 3, 4))
    hands = [cirq.NamedQubit.range(5, prefix=key) for key in keys]
    for turn, hand in enumerate(hands):
        circuit += hit.draw(
            [*deck, *copy, *hand, *control], key=keys[turn], gone=[1], earlier=keys[:turn]
        )
    circuit += cirq.measure(*(qubit for hand in hands for qubit in hand), key="hands")
    bits = qbj.SparseSimulator(seed=1).run(circuit, repetitions=10_000).records["hands"]
    assert (bits.reshape(-1, 3, 5).sum(axis=2) == 1).all()
    dealt = Counter(map(tuple, bits.reshape(-1, 3, 5).argmax(axis=2).tolist()))
    assert all(len(set(cards) - {1}) == 3 for cards in dealt) and len(dealt) == 24
    assert_counts_follow(dealt, dict.fromkeys(dealt, 1 / 24))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"gone": [0], "earlier": ["a"]}, "for ever"),
        ({"gone": [2]}, "from 0 to 1"),
        ({"earlier": ["k"]}, "different keys"),
        ({"earlier": "a"}, "different keys"),
    ],
)
def test_impossible_draws_are_refused(options, message):
    with pytest.raises(qbj.InputError, match=message):
        qbj.Hit(2).draw(line(qbj.Hit(2)), key="k", **options)


@pytest.mark.parametrize("cards", [0, 2.5, True, 10**6])
def test_bad_deck_sizes_are_refused(cards):
    with pytest.raises(qbj.InputError, match="cards must be"):
        qbj.Hit(cards)


def test_the_manuals_examples_print_what_they_say(capsys):
    page = (Path(__file__).parents[3] / "docs/methods/paper-circuit.md").read_text("utf-8")
    code = "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"print\(.*# (.*)", code) != []
