"""The paper's equation 13, derived from J with sympy."""

import functools

import sympy
from sympy.physics.matrices import msigma

GAMMA = sympy.Symbol("gamma")
"""The entangling intensity γ, in radians."""

THETA = sympy.Symbol("theta")
"""The game parameter θ, in radians."""

_PAULIS = {"I": sympy.eye(2), "X": msigma(1), "Y": msigma(2), "Z": msigma(3)}


def equation_13() -> dict[str, sympy.Expr]:
    """Returns the payoff of each of the moves I, X, Y and Z as a symbolic expression.

    Returns:
        An expression for each move's name. The symbols are `gamma`, `theta` and a deal's four
        payoffs `e00`, `stand`, `e10` and `hit`.

    Raises:
        Nothing: it takes no input.

    Example:
        Without entanglement, Y is a plain hit.

        >>> import qbj
        >>> qbj.equation_13()["Y"].subs(qbj.GAMMA, 0)
        hit
    """
    return dict(_derive())


@functools.cache
def _derive() -> dict[str, sympy.Expr]:
    # Conjugation needs real symbols, but Cirq resolves only plain ones: swap at the end.
    gamma, theta = sympy.symbols("g t", real=True)
    axis = sympy.sin(theta) * _PAULIS["X"] + sympy.cos(theta) * _PAULIS["Z"]
    generator = sympy.kronecker_product(_PAULIS["X"], axis)
    # The generator squares to the identity, so its exponential has two terms.
    j = sympy.cos(gamma / 2) * sympy.eye(4) - sympy.I * sympy.sin(gamma / 2) * generator
    payoffs = sympy.symbols("e00 stand e10 hit")
    expressions = {}
    for name, move in _PAULIS.items():
        final = j.H * sympy.kronecker_product(move, _PAULIS["I"]) * j[:, 1]
        amplitudes = [sympy.trigsimp(sympy.expand(amplitude)) for amplitude in final]
        value = sum(
            amplitude * sympy.conjugate(amplitude) * payoff
            for amplitude, payoff in zip(amplitudes, payoffs, strict=True)
        )
        expressions[name] = sympy.Add(value).subs({gamma: GAMMA, theta: THETA})
    return expressions
