import functools
import itertools

import cirq
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import qbj
from qbj.blackjack.questions.coop.bell import bell_circuit, direction
from qbj.compilers.general import compile_circuits
from qbj.devices.processors import load_processor

BEST = (6, 3, "5,6,6,10")
cards = st.integers(1, 10)


@functools.cache
def plain_values(rules, dealer):
    """Returns Bob's value of standing and of playing on, for whole hands on an infinite deck."""
    chances = [(card, count / sum(rules.deck)) for card, count in enumerate(rules.deck, 1)]

    def points(hand):
        totals = [sum(hand) + high * (rules.soft_ace - 1) for high in range(hand.count(1) + 1)]
        return max([total for total in totals if total <= rules.target], default=sum(hand))

    def drawing(value, hand):
        return sum(chance * value(tuple(sorted((*hand, card)))) for card, chance in chances)

    @functools.cache
    def against(ours, hand):
        theirs = points(hand)
        soft_stop = theirs == rules.dealer_stands and theirs > sum(hand) and rules.hit_soft
        if len(hand) < 2 or theirs < rules.dealer_stands or soft_stop:
            return drawing(functools.partial(against, ours), hand)
        return 1 if theirs > rules.target else np.sign(ours - theirs)

    def stand(hand):
        return -1 if sum(hand) > rules.target else against(points(hand), (dealer,))

    @functools.cache
    def best(hand):
        done = sum(hand) > rules.target or len(hand) - 2 == rules.max_hits
        return stand(hand) if done else max(stand(hand), drawing(best, hand))

    return stand, best


def played(result, hit_chance):
    """Returns Bob's expectation over every order of the shoe's first three cards."""
    stand, best = plain_values(result.rules, result.dealer)
    rows = {row.card: row for row in result.cards}
    hit_chance = functools.cache(hit_chance)
    values = [
        np.interp(
            hit_chance(rows[s], rows[t]), [0, 1], [stand((result.up, t)), best((result.up, t, hit))]
        )
        for s, t, hit in itertools.permutations(result.shoe, 3)
    ]
    return np.mean(values)


def assert_the_strategies_pay_what_is_claimed(result):
    def on_the_circuit(hers, his):
        if his.action != "measure":
            return his.action == "hit"
        state = result.bell_circuit(hers.card, his.card)[:-1].final_state_vector()
        return abs(state[0]) ** 2 + abs(state[3]) ** 2

    ranks = [row.card for row in result.cards]
    values = [
        played(result, lambda hers, his: hers.classical_bit in his.classical_hits_on),
        played(result, on_the_circuit),
        played(result, lambda hers, his: hers.gains[ranks.index(his.card)] > 0),
    ]
    assert values == pytest.approx([result.classical, result.hyperbit, result.unlimited], abs=1e-10)
    assert result.circuit == pytest.approx(result.hyperbit, abs=1e-10)
    assert 0 <= result.bound - result.hyperbit < 1e-10


@pytest.mark.parametrize(
    ("up", "dealer", "shoe", "values"),
    [
        ("9", "10", "A,A,8,10", [0.172327446, 0.176675492, 0.190898169]),
        ("6", "3", "5 6 6 k", [-0.088102050, -0.080525549, -0.057372788]),
        ("T", "q", "10, 6, 5, 2", [-0.077247429] * 3),
    ],
)
def test_known_games(cli, up, dealer, shoe, values):
    result = cli.json("coop", "--up", up, "--dealer", dealer, "--shoe", shoe)
    found = [result[name] for name in ("classical", "hyperbit", "unlimited", "circuit")]
    assert found == pytest.approx([*values, values[1]], abs=1e-9)
    assert result["dimensions"] == (2 if values[1] > values[0] else 1)


@pytest.mark.parametrize(
    ("game", "difference"),
    [
        ((9, 10, "A,A,8,10"), 0.008696089),
        ((7, 3, "A,5,6,9"), 0.007576496),
        ((1, 10, "A,8,9,10"), 0.005598233),
        ((8, 1, "A,A,4,10"), 0.003550483),
    ],
)
def test_the_authors_list(game, difference):
    # From advantageous_configs_4.txt in github.com/joelin0/quantum-blackjack, which lists the
    # difference in ΣC·S to about 1e-8. That is twice the difference in Bob's expectation.
    assert 2 * qbj.coop(*game).advantage == pytest.approx(difference, abs=2e-8)


@settings(max_examples=12)
@given(cards, st.sampled_from([1, 7]), st.lists(cards, min_size=3, max_size=7))
def test_any_game_against_a_plain_one(up, dealer, shoe):
    assert_the_strategies_pay_what_is_claimed(qbj.coop(up, dealer, shoe))


@pytest.mark.parametrize(
    ("game", "rules", "dimensions"),
    [
        (BEST, None, 2),
        (BEST, "blackjack", 2),
        ((10, 5, "A,2,3,4,5,5,7,10"), None, 3),
        ((1, 2, "A,A,2,3,3"), "snackjack", 1),
        ((1, 1, "A,A,2,3,3"), qbj.load_rules(max_hits=2, target=11, dealer_stands=8), 1),
    ],
)
def test_other_rules_and_dimensions(game, rules, dimensions):
    result = qbj.coop(*game, rules=rules)
    assert result.dimensions == dimensions
    assert_the_strategies_pay_what_is_claimed(result)


def test_an_optimum_that_the_pair_cannot_reach_is_announced(monkeypatch, caplog):
    # No game is known to need four dimensions, so the pair is given two instead.
    for module in ("qbj.blackjack.questions.coop.one_bit", "qbj.blackjack.questions.coop.play"):
        monkeypatch.setattr(f"{module}.PAIR_DIMENSIONS", 2)
    result = qbj.coop(7, 6, "2,3,5,5,6,7,9,10")
    assert "needs 3 dimensions" in caplog.text
    assert result.classical < result.circuit < result.hyperbit - 1e-10


@settings(max_examples=20)
@given(st.integers(0, 1000), st.integers(1, 3))
def test_a_bell_pair_measures_the_dot_product(seed, dimensions):
    vectors = np.random.default_rng(seed).normal(size=(2, dimensions))
    x, y = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    state = bell_circuit(direction(x), direction(y))[:-1].final_state_vector(dtype=np.complex128)
    assert abs(state) ** 2 @ [1, -1, -1, 1] == pytest.approx(x @ y, abs=1e-12)


@pytest.mark.parametrize(("device", "survives"), [("willow_pink", True), ("rainbow", False)])
def test_on_a_device(device, survives):
    result, processor = qbj.coop(*BEST, device=device), load_processor(device)
    circuits = {
        (hers.card, his.card): result.bell_circuit(hers.card, his.card)
        for hers, his in itertools.product(result.cards, repeat=2)
    }
    compiled = dict(zip(circuits, compile_circuits([*circuits.values()], processor), strict=True))

    def under_noise(hers, his):
        if his.action != "measure":
            return his.action == "hit"
        circuit = compiled[hers.card, his.card]
        ideal = abs(circuit[:-1].final_state_vector()[[0, 3]]) ** 2
        assert ideal.sum() == pytest.approx(np.cos((hers.alpha - his.beta) / 2) ** 2, abs=1e-6)
        noisy = circuit.with_noise(processor.noise).all_operations()
        before = itertools.takewhile(lambda op: not cirq.is_measurement(op), noisy)
        state = cirq.DensityMatrixSimulator().simulate(cirq.Circuit(before)).final_density_matrix
        return state.diagonal().real[[0, 3]].sum()

    assert result.noisy == pytest.approx(played(result, under_noise), abs=1e-6)
    assert result.noisy < result.hyperbit - 1e-3
    assert result.survives is survives


def test_depolarising_noise_shrinks_every_correlation(cli):
    flags = ["coop", "--up", 6, "--dealer", 3, "--shoe", BEST[2], "--device", "line:2"]
    clean, noisy = cli.json(*flags), cli.json(*flags, "--depolarize", 0.15)
    at_stake = sum(
        hers["gains"][t] * np.cos(hers["alpha"] - his["beta"]) / 2
        for hers, (t, his) in itertools.product(clean["cards"], enumerate(clean["cards"]))
        if his["action"] == "measure"
    )
    assert clean["noisy"] == pytest.approx(clean["hyperbit"], abs=1e-9)
    assert noisy["noisy"] == pytest.approx(clean["hyperbit"] - 0.15 * 16 / 15 * at_stake)
    assert "advantage survives" in cli.text(*flags)
    assert "does not survive" in cli.text(*flags, "--depolarize", 0.15)


def test_no_advantage_cannot_survive():
    assert qbj.coop(10, 10, "2,5,6,10", device="line:2").survives is False


def test_the_search():
    games = qbj.search_coop().games
    assert len({(game.up, game.dealer, game.shoe) for game in games}) == len(games) == 71_500
    assert (games[0].up, games[0].dealer, games[0].shoe) == (6, 3, (5, 6, 6, 10))
    # The best in the authors' list, all of whose shoes hold an ace.
    with_ace = next(game for game in games if 1 in game.shoe)
    assert (with_ace.up, with_ace.dealer, with_ace.shoe) == (9, 10, (1, 1, 8, 10))
    assert np.diff([game.advantage for game in games]).max() < 1e-10
    assert max(game.bound - game.hyperbit for game in games) < 1e-10
    for game in (*games[:600:100], *games[::9000]):
        alone = qbj.coop(game.up, game.dealer, game.shoe)
        expected = pytest.approx([alone.classical, alone.circuit, alone.unlimited], abs=1e-10)
        assert [game.classical, game.hyperbit, game.unlimited] == expected


def test_a_search_that_finds_nothing_still_plots():
    search = qbj.search_coop(3, rules="snackjack")
    assert search.to_dataframe().advantage.tolist() == [0] * 90
    assert "0 of the 90" in search.plot().axes[0].get_title()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--shoe", "A,8"], "too few cards: 2"),
        (["--shoe", ""], "too few cards: 0"),
        (["--shoe", "A,8,11"], "'11' is not a card"),
        (["--up", "B"], "'B' is not a card"),
        (["--rules", "snackjack"], "no card '9'"),
        (["--device", "willow"], "Did you mean 'willow_pink'"),
        (["--depolarize", "0.1"], "no noise of its own"),
        (["--device", "line:2", "--depolarize", "2"], "from 0 to 1"),
    ],
)
def test_bad_input(cli, flags, cause):
    assert cause in cli.error("coop", "--up", "9", "--dealer", "10", "--shoe", "A,A,8,10", *flags)
