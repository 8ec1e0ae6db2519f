"""The EWL protocol for any two-player game with two choices a side."""

import cirq
import numpy as np
from numpy.typing import ArrayLike

from qbj.circuits.measurements import KEY
from qbj.games.channels import ChannelLike, channel_gate, kraus_operators
from qbj.games.moves import move_gate, move_matrix
from qbj.games.protocol import QUBITS, protocol_circuit
from qbj.support.errors import InputError, choice, shown
from qbj.theory.ewl import Protocol
from qbj.theory.moves import MoveLike, as_numbers, is_complete, su2_matrix
from qbj.theory.su2 import best_coefficients

_BITS = ("00", "01", "10", "11")


class EwlGame:
    """A game quantised as in Eisert, Wilkens and Lewenstein: J†(S ⊗ D)J on a start state.

    A move is `I`, `X`, `Y`, `Z`, `H`, a 2×2 unitary, four numbers (a, b, c, d) or a one-qubit gate.

    Args:
        entangler: J, as a 4×4 unitary or a two-qubit gate. The first player's qubit comes first.
        start: Two bits such as `"00"`, or four amplitudes.
        payoffs: What the bits 00, 01, 10 and 11 pay, as four numbers or a 2×2 table.
        after_entangler: A one-qubit channel, or its Kraus operators, for both qubits after J.
        after_moves: The same after the moves.

    Raises:
        InputError: If J is not unitary, the state not normalised, or a channel not a channel.

    Example:
        >>> game = qbj.EwlGame(cirq.IdentityGate(2), start="00", payoffs=[3, 0, 5, 1])
        >>> game.payoff("X", "I")
        5.0
    """

    def __init__(
        self,
        entangler: ArrayLike | cirq.Gate,
        start: str | ArrayLike,
        payoffs: ArrayLike,
        *,
        after_entangler: ChannelLike | None = None,
        after_moves: ChannelLike | None = None,
    ) -> None:
        given = after_entangler, after_moves
        self._channels = [None if channel is None else channel_gate(channel) for channel in given]
        early, late = (kraus_operators(gate or cirq.I) for gate in self._channels)
        self._protocol = Protocol(_read_entangler(entangler), _read_start(start), (early, late))
        self._payoffs = _read_payoffs(payoffs)

    def probabilities(self, first: MoveLike, second: MoveLike = "I") -> np.ndarray:
        """Returns the chances of the bits 00, 01, 10 and 11 after the two players' moves."""
        return self._protocol.probabilities(move_matrix(first), move_matrix(second))

    def payoff(self, first: MoveLike, second: MoveLike = "I") -> float:
        """Returns the expected payoff of the two players' moves."""
        return float(self.probabilities(first, second) @ self._payoffs)

    def best_reply(self, second: MoveLike = "I") -> cirq.Gate:
        """Returns the first player's best one-qubit move against the second player's move."""
        forms = self._protocol.forms(move_matrix(second))
        return move_gate(su2_matrix(best_coefficients(forms, self._payoffs)))

    def circuit(self, first: MoveLike, second: MoveLike = "I") -> cirq.Circuit:
        """Returns the protocol from |00⟩, ending with one measurement, the first player first."""
        entangler = cirq.MatrixGate(self._protocol.entangler, name="J", unitary_check=False)
        moves = move_matrix(first), move_matrix(second)
        circuit = protocol_circuit(self._prepare(), entangler.on(*QUBITS), moves, self._channels)
        return circuit + cirq.Moment(cirq.measure(*QUBITS, key=KEY))

    def _as_table(self) -> tuple[np.ndarray, float]:
        """Returns the payoffs and the γ at which `ewl` plays this game, or says why none do."""
        entangler, yy = self._protocol.entangler, np.kron(*[cirq.unitary(cirq.Y)] * 2)
        # J's two terms are cos(γ/2) and −i sin(γ/2), up to a common phase.
        cos, sin = np.trace(entangler) / 4, 1j * np.trace(yy @ entangler) / 4
        gamma = float(np.arctan2(2 * (sin * cos.conj()).real, abs(cos) ** 2 - abs(sin) ** 2))
        ours = np.cos(gamma / 2) * np.eye(4) - 1j * np.sin(gamma / 2) * yy
        obstacles = {
            "it has a channel": any(self._channels),
            "it does not start in 00": not np.isclose(abs(self._protocol.start[0]), 1),
            "its entangler is not exp(−iγ/2 · Y ⊗ Y)": not cirq.allclose_up_to_global_phase(
                entangler, ours
            ),
        }
        if found := [text for text, applies in obstacles.items() if applies]:
            raise InputError(
                f"ewl cannot solve this EwlGame: {', and '.join(found)}. Its own methods payoff "
                "and best_reply take any game."
            )
        return self._payoffs, gamma

    def _prepare(self) -> cirq.OP_TREE:
        start = self._protocol.start
        if np.count_nonzero(start) == 1:
            bits = _BITS[abs(start).argmax()]
            return [cirq.X(qubit) for qubit, bit in zip(QUBITS, bits, strict=True) if bit == "1"]
        # The first column of Q is the start state, up to a phase.
        unitary = np.linalg.qr(start[:, None], mode="complete").Q
        return cirq.MatrixGate(unitary, name="start").on(*QUBITS)


def _read_entangler(entangler: object) -> np.ndarray:
    matrix = as_numbers(cirq.unitary(entangler, entangler))
    if matrix.shape != (4, 4):
        raise InputError(
            f"{shown(entangler)} is not an entangler. Accepted: a 4×4 unitary, or a two-qubit "
            "gate with no symbols."
        )
    if not is_complete(matrix[None]):
        raise InputError(f"The entangler {shown(matrix.tolist())} is not unitary: J†J must be I.")
    return matrix


def _read_start(start: object) -> np.ndarray:
    if isinstance(start, str):
        return np.eye(4)[_BITS.index(choice("start state", start, _BITS))]
    state = as_numbers(start)
    if state.shape != (4,) or not is_complete(state[None, :, None]):
        raise InputError(
            f"{shown(start)} is not a start state. Accepted: {', '.join(_BITS)} as text, "
            "or four amplitudes of norm 1."
        )
    return state


def _read_payoffs(payoffs: object) -> np.ndarray:
    table = as_numbers(payoffs)
    if table.shape not in ((4,), (2, 2)) or table.imag.any() or not np.isfinite(table).all():
        raise InputError(
            f"{shown(payoffs)} is not a payoff table. Accepted: four finite real numbers, for the "
            f"bits {', '.join(_BITS)}."
        )
    return table.real.ravel()
