"""Baccarat, quantised as the paper does blackjack: solved exactly, and played on Willow's model.

The player's bit says whether he takes a third card. The banker follows her rule if her bit is 1,
and otherwise stands. He picks his move knowing his own total, and that nobody has an 8 or a 9.
"""

import itertools
import math

import cirq
import numpy as np
import pandas as pd
import scipy.optimize
import sympy
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

import qbj
from experiments._study import Findings, run

DECKS = (1, 6, 8, math.inf)
# A ten or a face is worth 0.
DECK = {0: 16} | dict.fromkeys(range(1, 10), 4)
# An 8 or a 9 ends the round at once, and favours neither side.
TOTALS = range(8)
# For each total of hers, the third cards of his against which she draws.
SHE_DRAWS_AGAINST = {
    **dict.fromkeys((0, 1, 2), range(10)),
    3: (0, 1, 2, 3, 4, 5, 6, 7, 9),
    4: range(2, 8),
    5: range(4, 8),
    6: range(6, 8),
    7: (),
}
# Each move as the exponents of Z^z X^x.
MOVES = {"I": (0, 0), "X": (1, 0), "Y": (1, 1), "Z": (0, 1)}
# The paper's J at θ = π/2.
ENTANGLER = cirq.XX ** (qbj.GAMMA / np.pi)


def payoff(his: int, hers: int, his_card: int | None, her_card: int | None) -> int:
    """Settles two totals. A card is None if its owner's bit is 0; she takes hers by her rule."""
    if her_card is not None and (
        hers <= 5 if his_card is None else his_card in SHE_DRAWS_AGAINST[hers]
    ):
        hers += her_card
    return int(np.sign((his + (his_card or 0)) % 10 - hers % 10))


def deal_chances(decks: float) -> np.ndarray:
    """Returns the chance of his total, her total, his third card and hers, without replacement."""
    cards = np.indices((10,) * 6, sparse=True)
    counts, chances = np.array(list(DECK.values())), np.ones(())
    for turn, card in enumerate(cards):
        gone = sum(card == earlier for earlier in cards[:turn])
        chances = chances * (counts[card] - gone / decks).clip(0) / (52 - turn / decks)
    totals = np.zeros((10,) * 4)
    np.add.at(totals, ((cards[0] + cards[1]) % 10, (cards[2] + cards[3]) % 10, *cards[4:]), chances)
    return totals[: len(TOTALS), : len(TOTALS)]


def shares_by_bits(decks: float) -> np.ndarray:
    """Returns what each total of his adds to the edge after the bits 00, 01, 10 and 11."""
    chances, shares = deal_chances(decks), np.zeros((len(TOTALS), 4))
    for (his, hers, his_card, her_card), chance in np.ndenumerate(chances):
        drawn = itertools.product((None, his_card), (None, her_card))
        shares[his] += [chance * payoff(his, hers, *cards) for cards in drawn]
    return shares


def move_values(shares: np.ndarray, gamma: float) -> np.ndarray:
    """Returns what each move adds to the edge on each total, shape (totals, moves)."""
    entangler = cirq.unitary(cirq.resolve_parameters(ENTANGLER, {"gamma": gamma}))
    games = (qbj.EwlGame(entangler, start="01", payoffs=own) for own in shares)
    return np.array([[game.payoff(move) for move in MOVES] for game in games])


def best_moves(shares: np.ndarray, gamma: float) -> list[str]:
    """Returns his best move on each total; of tied moves, the first."""
    return [list(MOVES)[index] for index in move_values(shares, gamma).round(12).argmax(axis=1)]


def edge(shares: np.ndarray, gamma: float) -> float:
    return move_values(shares, gamma).max(axis=1).sum()


def solve(decks: float) -> dict:
    shares = shares_by_bits(decks)
    return {
        "decks": decks,
        "classical": edge(shares, 0),
        "quantum": edge(shares, np.pi / 2),
        "break_even_gamma": scipy.optimize.brentq(lambda gamma: edge(shares, gamma), 0, np.pi / 2),
        "classical_moves": "".join(best_moves(shares, 0)),
        "quantum_moves": "".join(best_moves(shares, np.pi / 2)),
    }


def round_circuit(draw: qbj.Draw, total: int) -> cirq.Circuit:
    """J, his move on one total, J†, and a Hit for each side that its strategy qubit controls."""
    player, banker = cirq.NamedQubit("player"), cirq.NamedQubit("banker")
    his, hers = (cirq.NamedQubit.range(draw.width, prefix=name) for name in ("his", "hers"))
    x, z = sympy.symbols(f"x{total} z{total}")
    return cirq.Circuit(
        cirq.X(banker),
        ENTANGLER(player, banker),
        cirq.PhasedXZGate(x_exponent=x, z_exponent=z, axis_phase_exponent=0).on(player),
        ENTANGLER(player, banker) ** -1,
        draw(player, *his),
        draw(banker, *hers),
        cirq.measure(player, banker, *his, *hers),
    )


def third_card_game() -> qbj.Game:
    """The rounds with no 8 or 9, from an infinite deck: a case for each pair of totals.

    A shot is illegal unless each register shows a card just if its owner's bit is 1.
    """
    draw, chances = qbj.Draw(DECK), deal_chances(math.inf).sum(axis=(2, 3))
    shown = [(int(card is not None), code, card) for code, card in draw.cards.items()]
    cases = []
    for his in TOTALS:
        circuit = round_circuit(draw, his)
        for hers in TOTALS:
            payoffs = {
                f"{his_bit}{her_bit}{his_code}{her_code}": payoff(his, hers, his_card, her_card)
                for his_bit, his_code, his_card in shown
                for her_bit, her_code, her_card in shown
            }
            weight = chances[his, hers] / chances.sum()
            cases.append(qbj.Case(f"{his} v {hers}", weight, circuit, payoffs))
    return qbj.Game("baccarat", cases)


def on_willow(gammas: np.ndarray) -> pd.DataFrame:
    shares, points = shares_by_bits(math.inf), []
    for gamma in gammas:
        point = {"gamma": gamma}
        for total, move in enumerate(best_moves(shares, gamma)):
            point[f"x{total}"], point[f"z{total}"] = MOVES[move]
        points.append(point)
    mitigation = [qbj.ReadoutCorrection(), qbj.Postselection()]
    result = qbj.play(third_card_game(), params=points, device="willow_pink", mitigation=mitigation)
    # The figures are for the whole game, in which the other rounds add nothing.
    on_chip = deal_chances(math.inf).sum()
    figures = ["ideal", "routed", "noisy", "tvd", "discarded", "mitigated"]
    table = result.to_dataframe()[figures] * on_chip
    table.insert(0, "gamma", gammas)
    table.insert(1, "exact", [edge(shares, gamma) for gamma in gammas])
    return table.assign(on_chip=on_chip, max_two_qubit_gates=result.max_two_qubit_gates)


def draw_curves(device: pd.DataFrame, break_even: float) -> Figure:
    figure = Figure(figsize=(7, 4.6), layout="constrained")
    axes = figure.add_subplot()
    shares, fine = shares_by_bits(math.inf), np.linspace(0, np.pi / 2, 101)
    axes.axhline(0, color="0.8")
    axes.plot(fine, [edge(shares, gamma) for gamma in fine], color="black", label="ideal")
    axes.plot(device.gamma, device.noisy, "o-", label=f"raw, tvd up to {device.tvd.max():.2f}")
    label = f"mitigated, up to {device.discarded.max():.0%} discarded"
    axes.plot(device.gamma, device.mitigated, "x:", label=label)
    label = f"the house loses its edge, γ = {break_even:.3f}"
    axes.axvline(break_even, color="0.4", linestyle="--", linewidth=1, label=label)
    axes.set(xlabel="entanglement γ, at θ = π/2", ylabel="the player's expectation")
    axes.set_title("Baccarat from an infinite deck, on a model of willow_pink")
    axes.yaxis.set_major_formatter(PercentFormatter(1.0))
    qbj.angle_ticks(axes.xaxis, fine)
    axes.legend(loc="upper left", framealpha=1)
    return figure


def study(quick: bool) -> Findings:
    exact = pd.DataFrame(map(solve, DECKS))
    device = on_willow(np.linspace(0, np.pi / 2, 3 if quick else 9))
    figure = draw_curves(device, exact.break_even_gamma.iloc[-1])
    return Findings({"baccarat": figure}, {"exact": exact, "device": device})


if __name__ == "__main__":
    run(study)
