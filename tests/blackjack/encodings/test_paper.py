import itertools
import json
from collections import Counter

import cirq
import numpy as np
import pytest
import sympy

import qbj
from qbj.blackjack.exact.deals import parse_deal
from qbj.blackjack.exact.payoffs import deal_payoffs
from qbj.blackjack.gates.paper_conditions import DealerDraws, NewCard
from tests import reference

SNACKJACK = qbj.Rules()
ONE_DECK = qbj.load_rules(
    "blackjack",
    decks=1,
    max_hits=1,
    peek=False,
    double="none",
    split_hands=1,
    surrender=False,
    insurance=False,
)
ANGLES = {"gamma": 1.1, "theta": 0.7}


def hands(outcomes):
    return {(end.strategy_bits, end.player, end.dealer): n for end, n in outcomes.items()}


def exact(deal, move, rules=SNACKJACK, angles=ANGLES):
    return reference.outcome_chances(
        rules, parse_deal(rules, deal), *angles.values(), reference.MOVES[move]
    )


@pytest.mark.parametrize("deal", reference.DEALS)
def test_every_deal_and_move_has_the_exact_games_hands(deal):
    for move in reference.MOVES:
        found = qbj.sample(deal, shots=5_000, strategy=move, encoding="paper", seed=1, **ANGLES)
        assert found.qubits == 37
        reference.assert_counts_follow(hands(found.outcomes), exact(deal, move))
        assert all(
            end.payoff == reference.payoff(SNACKJACK, end.player, end.dealer)
            for end in found.outcomes
        )


@pytest.mark.parametrize("encoding", ["strategy", "rank", "paper"])
def test_without_ewl_the_game_is_classical(encoding):
    deal, options = "2,3 v 3", {"encoding": encoding, "ewl": False}
    assert not cirq.is_parameterized(qbj.circuit(deal, **options).circuit)
    for strategy, move in (("H", "H"), ("best", "X")):
        found = qbj.sample(deal, shots=5_000, strategy=strategy, seed=1, **options)
        reference.assert_counts_follow(
            hands(found.outcomes), exact(deal, move, angles={"g": 0, "t": 0})
        )


def test_other_shoes_with_spare_control_values():
    rules = qbj.Rules(deck=(3, 0, 4, 2), target=9, soft_ace=5, dealer_stands=7)
    found = qbj.sample(
        "A,4 v 3", shots=20_000, rules=rules, strategy="H", encoding="paper", seed=1, **ANGLES
    )
    assert found.qubits == 4 * 9 + 4 + 2
    reference.assert_counts_follow(hands(found.outcomes), exact("A,4 v 3", "H", rules))


def test_only_the_control_register_is_measured_during_play():
    circuit = qbj.circuit("3,3 v 2", encoding="paper").circuit
    assert cirq.parameter_names(circuit) == {"gamma", "theta"}
    registers = Counter(
        qubit.name.rpartition("_")[0] or qubit.name + "!" for qubit in circuit.all_qubits()
    )
    assert registers == {
        "deck": 8,
        "copy": 8,
        "player": 8,
        "dealer": 8,
        "control": 3,
        "player!": 1,
        "dealer!": 1,
    }
    loops = [op for op in circuit[:-1].all_operations() if cirq.is_measurement(op)]
    inside = [
        op for loop in loops for op in loop.circuit.all_operations() if cirq.is_measurement(op)
    ]
    assert [cirq.measurement_key_name(op) for op in inside] == ["hit", "hole", "draw1", "draw2"]
    assert {op.qubits for op in inside} == {tuple(cirq.NamedQubit.range(3, prefix="control_"))}


def test_the_first_draw_is_repeated_three_times_in_eight():
    circuit = qbj.circuit("A,2 v 3", encoding="paper", strategy="H", ewl=False).circuit
    first = qbj.SparseSimulator(seed=1).run(circuit, repetitions=20_000).records["hit"][:, 0]
    repeated = np.isin(first @ [4, 2, 1], [0b000, 0b010, 0b110])
    reference.assert_counts_follow(Counter(repeated.tolist()), {True: 3 / 8, False: 5 / 8})


def test_the_strategy_qubits_stay_in_superposition_until_the_end():
    circuit = qbj.circuit("3,3 v 2", encoding="paper", strategy="H").circuit
    state = qbj.SparseSimulator(seed=1).simulate(circuit[:-1], ANGLES).amplitudes
    chances = reference.bit_chances(*ANGLES.values(), reference.MOVES["H"])
    assert sorted(abs(a) ** 2 for a in state.values()) == pytest.approx(sorted(chances)[1:])


@pytest.mark.parametrize(("deal", "move"), [("T,6 v T", "H"), ("A,5 v 2", "X")])
def test_fifty_two_cards_agree_with_the_exact_payoffs(deal, move):
    found = qbj.sample(
        deal, shots=2_500, rules=ONE_DECK, strategy=move, encoding="paper", seed=1, **ANGLES
    )
    values = np.array(deal_payoffs(ONE_DECK, found.deal).by_bits, dtype=float)
    chances = reference.bit_chances(*ANGLES.values(), reference.MOVES[move])
    assert found.qubits == 216
    assert found.mean == pytest.approx(chances @ values, abs=4 * found.stderr)
    classical = qbj.sample(
        deal, shots=10**8, rules=ONE_DECK, strategy=move, encoding="strategy", seed=1, **ANGLES
    )
    for summary in (lambda end: end.player, lambda end: (sum(end.dealer), len(end.dealer))):
        seen, expected = Counter(), Counter()
        for end, count in found.outcomes.items():
            seen[summary(end)] += count
        for end, count in classical.outcomes.items():
            expected[summary(end)] += count / 10**8
        reference.assert_counts_follow(seen, expected)


def test_the_json_needs_cirq_alone_and_plays_the_same_game():
    round_ = qbj.circuit("3,3 v 2", encoding="paper", strategy="H")
    portable = cirq.read_json(json_text=json.dumps(round_.to_dict()["circuit"]))
    result = qbj.SparseSimulator(seed=1).run(portable, ANGLES, 5_000)
    reference.assert_counts_follow(hands(round_.readout.outcomes(result)), exact("3,3 v 2", "H"))
    # Alone, a shot goes through Cirq's own loops and conditions.
    bits = qbj.SparseSimulator(seed=1).simulate(portable, ANGLES).measurements["round"]
    assert round_.readout.decode("".join(map(str, bits))) is not None
    resolvers = [qbj.json_resolver, *cirq.DEFAULT_RESOLVERS]
    assert (
        cirq.read_json(json_text=cirq.to_json(round_.circuit), resolvers=resolvers)
        == round_.circuit
    )


def test_a_round_can_be_nested_under_other_keys():
    round_ = qbj.circuit("3,3 v 2", encoding="paper", strategy="X", ewl=False)
    renamed = cirq.CircuitOperation(round_.circuit.freeze(), measurement_key_map={"hole": "down"})
    result = qbj.SparseSimulator(seed=1).run(cirq.Circuit(renamed), repetitions=2_000)
    assert "down" in result.records
    reference.assert_counts_follow(hands(round_.readout.outcomes(result)), exact("3,3 v 2", "X"))


@pytest.mark.parametrize(
    "rules",
    [
        SNACKJACK.replace(hit_soft=True),
        SNACKJACK.replace(hit_soft=True, dealer_stands=7),
        SNACKJACK.replace(soft_ace=1, hit_soft=True),
        SNACKJACK.replace(soft_ace=3, target=9, dealer_stands=8),
        ONE_DECK,
        ONE_DECK.replace(hit_soft=True),
    ],
)
def test_the_conditions_mean_the_same_in_sympy(rules):
    keys = tuple(map(cirq.MeasurementKey, "abcd"))
    cards = (1, 2, 3, 0) if rules.target < 21 else (1, 2, 5, 10)
    for up in (1, 2):
        wanted = DealerDraws(keys[1:], 2, cards, up, rules)
        for condition in (
            DealerDraws(keys[:1], 2, cards, up, rules),
            wanted,
            NewCard(keys, 2, (0, 1, 2), wanted),
        ):
            formula = sympy.lambdify(
                [sympy.IndexedBase(str(key)) for key in condition.keys],
                condition.to_sympy(),
                "math",
            )
            for draws in itertools.product(
                [(0, 0), (0, 1), (1, 0), (1, 1)], repeat=len(condition.keys)
            ):
                store = cirq.ClassicalDataDictionaryStore()
                for key, bits in zip(condition.keys, draws, strict=True):
                    store.record_measurement(key, bits, cirq.LineQubit.range(2))
                if all(cards[2 * high + low] for high, low in draws[-3:]):
                    assert bool(formula(*draws)) == condition.resolve(store)


def test_the_readout_accepts_just_what_can_happen():
    readout, legal = qbj.circuit("A,3 v 2", encoding="paper").readout, set()
    for bits, owners in itertools.product(
        ("00", "01", "10", "11"), itertools.product("-pd", repeat=5)
    ):
        cards = "p{}d{}p{}{}{}".format(*owners)
        string = bits + "".join(str(int(card == hand)) for hand in "pd" for card in cards)
        if end := readout.decode(string):
            legal.add((end.strategy_bits, end.player, end.dealer))
    assert legal == set(exact("A,3 v 2", "H"))
    assert readout.decode("00" + "10001000" + "10100000") is None  # One ace in both hands.
    assert readout.decode("00" + "01001000" + "00110000") is None  # Not the ace that was dealt.
    with pytest.raises(qbj.InputError, match="18 bits"):
        readout.decode("01")
