import itertools

import cirq
import numpy as np
import pytest

import qbj
from qbj.blackjack.exact.payoffs import payoffs
from tests import reference

I, X, Y, Z = (reference.MOVES[name] for name in "IXYZ")  # noqa: E741
KRAUS = {
    "dephasing": lambda p: [np.sqrt(1 - p / 2) * I, np.sqrt(p / 2) * Z],
    "depolarizing": lambda p: [np.sqrt(1 - p) * I, *(np.sqrt(p / 3) * s for s in (X, Y, Z))],
    "amplitude-damping": lambda p: [np.diag([1, np.sqrt(1 - p)]), np.array([[0, p**0.5], [0, 0]])],
}


def noisy_chances(gamma, theta, move, early, late):
    j = reference.entangler(gamma, theta)
    both = [[np.kron(*pair) for pair in itertools.product(k, repeat=2)] for k in (early, late)]
    state = np.diag([0, 1, 0, 0])
    for step in ([j], both[0], [np.kron(move, I)], both[1], [j.conj().T]):
        state = sum(k @ state @ k.conj().T for k in step)
    return state.diagonal().real


def plain_expectations(rules, gamma, theta, early, late):
    noisy = np.array([noisy_chances(gamma, theta, move, early, late) for move in (I, X, Y, Z)])
    ideal = np.array([reference.bit_chances(gamma, theta, move) for move in (I, X, Y, Z)])
    totals = np.zeros(2)
    for row in payoffs(qbj.load_rules(rules)):
        table, declines = np.array(row.by_bits, dtype=float), [*map(float, row.declines.values())]
        real, believed = ([*(chances @ table), *declines] for chances in (noisy, ideal))
        habit = next(i for i, value in enumerate(believed) if value >= max(believed) - 1e-12)
        totals += float(row.played_weight) * np.array([max(real), real[habit]])
        totals += float(row.peeked_share)
    return totals


@pytest.mark.parametrize("rules", ["snackjack", "blackjack"])
@pytest.mark.parametrize("channel", KRAUS)
def test_against_plain_density_matrices_and_the_circuit(rules, channel):
    (point,) = qbj.decoherence(
        rules, channel=channel, p=0.4, p2=0.15, gamma=1.3, theta=1.1, simulate=True
    ).points
    expected = plain_expectations(rules, 1.3, 1.1, KRAUS[channel](0.4), KRAUS[channel](0.15))
    assert [point.adapted, point.unadapted] == pytest.approx(expected, abs=1e-12)
    simulated = [point.adapted_simulated, point.unadapted_simulated]
    assert simulated == pytest.approx(expected, abs=1e-12)
    assert point.adapted > point.unadapted or rules == "snackjack"


def test_any_move_under_noise():
    pauli, su2 = (
        qbj.decoherence(
            channel="amplitude damping", p=[0, 0.3], gamma=1, theta=0.7, moves=moves, simulate=True
        ).points
        for moves in ("pauli", "su2")
    )
    assert su2[0].adapted == pytest.approx(qbj.table(gamma=1, theta=0.7, moves="su2").expectation)
    assert su2[1].adapted > max(su2[1].unadapted, pauli[1].adapted) + 1e-3
    assert su2[1].adapted_simulated == pytest.approx(su2[1].adapted, abs=1e-12)
    assert su2[1].unadapted_simulated == pytest.approx(su2[1].unadapted, abs=1e-12)


def test_dephasing_leaves_the_classical_game_alone():
    frame = qbj.decoherence(gamma=0).to_dataframe()
    assert frame.p.tolist() == [step / 10 for step in range(11)]
    assert frame[["adapted", "unadapted"]].to_numpy() == pytest.approx(np.full((11, 2), -1 / 60))


@pytest.mark.parametrize(
    "own",
    [
        {"channel": cirq.bit_flip(0.2)},
        {"channel": cirq.bit_flip(0.2).on(cirq.q(0))},
        {"channel": cirq.X.with_probability(0.2)},
        {"channel": [0.8**0.5 * I, 0.2**0.5 * X]},
        {"channel": cirq.bit_flip, "p": 0.2},
    ],
)
def test_a_channel_of_ones_own(own):
    result = qbj.decoherence(**own, theta=1, simulate=True)
    flip = [0.8**0.5 * I, 0.2**0.5 * X]
    expected = plain_expectations("snackjack", np.pi / 2, 1, flip, flip)
    (point,) = result.points
    assert [point.adapted, point.unadapted_simulated] == pytest.approx(expected, abs=1e-12)
    assert result.plot().axes[0].lines[1].get_ydata() == pytest.approx([point.adapted])


def test_the_command(cli, tmp_path):
    flags = ["decoherence", "--channel", "Depolarising", "--p", "0:0.75:2"]
    result = cli.json(*flags, "--plot", tmp_path / "noise.svg")
    # At p = 3/4 the qubits are maximally mixed, so all four pairs of bits are equally likely.
    mixed = sum(row.weight * sum(row.by_bits) / 4 for row in payoffs(qbj.Rules()))
    assert [point["adapted"] for point in result["points"]] == pytest.approx([43 / 420, mixed])
    assert "adapts to the noise" in (tmp_path / "noise.svg").read_text()
    assert "+0.102381" in cli.text(*flags, "--simulate")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--p", "1.5"], "from 0 to 1, not '1.5'"),
        (["--p", "nan"], "from 0 to 1"),
        (["--p", "0:2:3"], "from 0 to 1, not '2'"),
        (["--p", "0:1"], "not a range"),
        (["--p", "0:1:1"], "from 2 to 10,001"),
        (["--p2", "-0.1"], "p2 must be a probability"),
        (["--channel", "dephase"], "Did you mean 'dephasing'"),
        (["--moves", "all"], "classical, pauli, su2"),
    ],
)
def test_bad_flags(cli, flags, cause):
    assert cause in cli.error("decoherence", *flags)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"channel": cirq.CZ}, "not a one-qubit channel"),
        ({"channel": None}, "not a one-qubit channel"),
        ({"channel": [I, X]}, "does not preserve probability"),
        ({"channel": cirq.bit_flip(0.1), "p": 0.2}, "fixed strength"),
        ({"p": []}, "number of values"),
    ],
)
def test_bad_channels(arguments, cause):
    with pytest.raises(qbj.InputError, match=cause):
        qbj.decoherence(**arguments)
