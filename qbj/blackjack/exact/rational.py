"""The value of an action as a fraction, at the angles where it is one."""

import math
from fractions import Fraction

from qbj.blackjack.exact.payoffs import DealPayoffs
from qbj.support.angles import pi_fraction


def rational_value(row: DealPayoffs, action: str, gamma: float, theta: float) -> Fraction | None:
    """Evaluates equation 13 in fractions, or returns None where that cannot be done."""
    value = ({"I": row.stand, "X": row.hit} | row.declines).get(action)
    if action in ("Y", "Z"):
        entangled, across = _sine_squared(gamma), _sine_squared(theta)
        if entangled is None or across is None:
            return None
        own, other, stopped = (
            (row.hit, row.stand, row.e00) if action == "Y" else (row.stand, row.hit, row.e10)
        )
        value = (1 - entangled) * own + entangled * ((1 - across) * other + across * stopped)
    return value if isinstance(value, Fraction) else None


def _sine_squared(angle: float) -> Fraction | None:
    # By Niven's theorem, these are the only rational multiples of π with a rational sin².
    multiple = pi_fraction(angle)
    if multiple is None or multiple.denominator not in (1, 2, 3, 4, 6):
        return None
    return Fraction(round(4 * math.sin(angle) ** 2), 4)
