"""Published figures, and a plain game that shares no code with the package."""

import itertools
from collections import Counter
from fractions import Fraction

import numpy as np
import scipy.linalg
import scipy.stats

# Mura and Wada, "Quantization of Blackjack", Tables 2 and 3.
# deal, stand, hit, e00, e10, cases, classical best, quantum best
_TABLES = """
A,A v 2 |   1/5    1/5   1/5    2/5  2 IX Z
A,A v 3 |  -2/5    1/5  -3/5   1/10  4 X  X
2,2 v A |  -3/5   -3/5    -1   -3/5  2 IX IXZ
2,2 v 3 |    -1   -2/5    -1   -2/5  4 X  XZ
3,3 v A | -8/15   -4/5  -1/5   -4/5 12 I  Y
3,3 v 2 | -1/30   -1/3   3/5   -1/5 12 I  Y
3,3 v 3 |  -2/5  -7/15     0   -2/5 12 I  Y
A,2 v A |  -4/5   -4/5  -4/5   -4/5  4 IX IXYZ
A,2 v 2 |   3/5    3/5   4/5    4/5  4 IX YZ
A,2 v 3 | -1/20  -1/20     0      0 16 IX YZ
A,3 v A |   2/5  -3/10   2/5  -3/10  8 I  IY
A,3 v 2 |     1    1/2     1    4/5 16 I  IY
A,3 v 3 |   4/5   1/30   4/5   1/10 24 I  IY
2,3 v A |  -4/5 -17/20  -4/5 -17/20 16 I  IY
2,3 v 2 |  -2/5   -2/5  -2/5  -3/10  8 IX Z
2,3 v 3 |  -4/5 -13/30  -4/5   -2/5 24 X  Z
"""
PAPER = {}
for _line in _TABLES.strip().splitlines():
    _deal, _rest = _line.split(" | ")
    *_payoffs, _cases, _classical, _quantum = _rest.split()
    PAPER[_deal] = {
        "payoffs": tuple(map(Fraction, _payoffs)),
        "cases": int(_cases),
        "classical": tuple(_classical),
        "pauli": tuple(_quantum),
    }
DEALS = list(PAPER)

X, Y, Z = np.array([[0, 1], [1, 0]]), np.array([[0, -1j], [1j, 0]]), np.diag([1, -1])
MOVES = {"I": np.eye(2), "X": X, "Y": Y, "Z": Z, "H": (X + Z) / np.sqrt(2)}


def entangler(gamma, theta):
    return scipy.linalg.expm(-0.5j * gamma * np.kron(X, np.sin(theta) * X + np.cos(theta) * Z))


def bit_chances(gamma, theta, move):
    j = entangler(gamma, theta)
    return np.abs(j.conj().T @ np.kron(move, np.eye(2)) @ j[:, 1]) ** 2


def _points(rules, hand):
    totals = [sum(hand) + high * (rules.soft_ace - 1) for high in range(hand.count(1) + 1)]
    return max([total for total in totals if total <= rules.target], default=sum(hand))


def payoff(rules, player, dealer):
    ours, theirs = _points(rules, player), _points(rules, dealer)
    natural = [sorted(hand) == [1, len(rules.deck)] for hand in (player, dealer)]
    if ours > rules.target:
        return -1
    if any(natural):
        return 0 if all(natural) else rules.natural_pays if natural[0] else -1
    return 1 if theirs > rules.target else int(np.sign(ours - theirs))


def hands_given_bits(rules, deal, bits):
    """Plays the one-hit round on every order of the cards that are left."""
    cards = [card for card, count in enumerate(rules.shoe, 1) for _ in range(count)]
    for card in (*deal.player, deal.up):
        cards.remove(card)
    orders, hands = set(itertools.permutations(cards)), Counter()
    for order in map(iter, orders):
        player = [*deal.player, *([next(order)] if bits[0] == "1" else [])]
        dealer = [deal.up, next(order)]
        while bits[1] == "1" and _points(rules, dealer) < rules.dealer_stands:
            dealer.append(next(order))
        hands[tuple(sorted(player)), tuple(sorted(dealer))] += Fraction(1, len(orders))
    return hands


def outcome_chances(rules, deal, gamma, theta, move):
    """The probability of each (bits, player, dealer)."""
    return {
        (bits, *hands): chance * float(share)
        for bits, chance in zip(
            ("00", "01", "10", "11"), bit_chances(gamma, theta, move), strict=True
        )
        for hands, share in hands_given_bits(rules, deal, bits).items()
    }


def assert_counts_follow(counts, chances):
    """A χ² test at p = 10⁻⁶. Cells that expect fewer than five shots are pooled."""
    shots = sum(counts.values())
    assert all(chances.get(key, 0) > 1e-12 for key, count in counts.items() if count)
    cells = [(counts.get(key, 0), shots * p) for key, p in chances.items() if shots * p >= 5]
    rest = shots - np.sum(cells, axis=0)
    observed, expected = np.array([*cells, rest] if rest[1] > 1e-3 else cells).T
    statistic = ((observed - expected) ** 2 / expected).sum()
    assert scipy.stats.chi2.sf(statistic, max(len(observed) - 1, 1)) > 1e-6
