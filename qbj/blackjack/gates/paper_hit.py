"""The Hit operator of the paper, with one qubit for each card."""

import dataclasses
from collections.abc import Collection, Iterator, Sequence

import cirq

from qbj.blackjack.gates.deck_gate import DeckGate
from qbj.blackjack.gates.hit_synthesis import as_operations, cz_pairs, synthesize_hit
from qbj.blackjack.gates.paper_conditions import DealerDraws, NewCard
from qbj.support.errors import InputError, shown, truth, whole_number


@dataclasses.dataclass(frozen=True)
class ClearCopy(DeckGate):
    """Flips the copy qubit that the control register points at. Acts on copy, then control."""

    @property
    def registers(self) -> dict[str, int]:
        return {"copy": self.cards, "control": self.control_size}

    def _decompose_(self, qubits: Sequence[cirq.Qid]) -> Iterator[cirq.Operation]:
        for copy, bits in zip(qubits, self._control_bits(), strict=False):
            yield cirq.ControlledOperation(qubits[self.cards :], cirq.X(copy), bits)

    def _circuit_diagram_info_(self, args: cirq.CircuitDiagramInfoArgs) -> tuple[str, ...]:
        return ("Clear",) * self.cards + ("@",) * self.control_size


@dataclasses.dataclass(frozen=True)
class Hit(DeckGate):
    """Draws a card from any deck into any hand: Figure 3 of Mura and Wada.

    The gate acts on the registers deck, copy, hand, control and strategy, in that order. The first
    three have a qubit for each card, which is 1 if the card is there. Hadamards put the control
    register in uniform superposition. Then each card's deck and hand qubits are swapped if the
    control register holds that card's value, its copy qubit is 1 and the strategy qubit is 1.

    One Hit can point at a card that is gone. `draw` repeats it until it does not.

    It has two decompositions. `cirq.decompose` gives the figure's controlled SWAPs, which need no
    other qubit and so suit every simulator, but take thousands of CZs. `synthesize` gives the
    form for hardware, with `cz_count` CZs and `ancillas` more qubits.

    Args:
        cards: The number of cards in the full deck.
        optional: Whether there is a strategy qubit. Without one, the card is always drawn.

    Raises:
        InputError: If `cards` is not a whole number from 1 to 4,096.

    Example:
        >>> import qbj
        >>> hit = qbj.Hit(8)
        >>> hit.num_qubits(), hit.ancillas, hit.cz_count
        (28, 4, 153)

    References:
        Mura and Wada, Quantization of Blackjack, https://arxiv.org/abs/2011.12342.
    """

    optional: bool = dataclasses.field(default=True, kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "optional", truth("optional", self.optional))

    @property
    def registers(self) -> dict[str, int]:
        """The size of each register, in the order of the gate's qubits."""
        sizes = dict.fromkeys(("deck", "copy", "hand"), self.cards)
        return sizes | {"control": self.control_size, "strategy": int(self.optional)}

    @property
    def ancillas(self) -> int:
        """The ancillas of `synthesize`: one for each control qubit, and one for the card."""
        return self.control_size + 1

    @property
    def cz_count(self) -> int:
        """The number of CZs in `synthesize`."""
        return len(cz_pairs(synthesize_hit(self)))

    def synthesize(
        self, qubits: Sequence[cirq.Qid], ancillas: Sequence[cirq.Qid] | None = None
    ) -> list[cirq.Operation]:
        """Returns the gate in its cheap form, by unary iteration over the control register.

        Args:
            qubits: The gate's qubits.
            ancillas: `self.ancillas` other qubits, which must start in |0⟩ and end in it. By
                default they are named `hit_ancilla_0`, `hit_ancilla_1` and so on.

        Returns:
            CZs and `PhasedXZ` gates that equal the gate on every input, up to one global phase.

        Raises:
            InputError: If the ancillas are too few or too many, or are not distinct other qubits.
            ValueError: If `qubits` does not fit the gate.

        Example:
            >>> import cirq, qbj
            >>> operations = qbj.Hit(8).synthesize(cirq.LineQubit.range(28))
            >>> sum(op.gate == cirq.CZ for op in operations)
            153
        """
        self.validate_args(qubits)
        if ancillas is None:
            ancillas = cirq.NamedQubit.range(self.ancillas, prefix="hit_ancilla_")
        wires = [*qubits, *ancillas]
        if len(ancillas) != self.ancillas or len(set(wires)) < len(wires):
            raise InputError(
                f"{self!r} needs {self.ancillas} ancillas, and no qubit may be given twice; "
                f"the ancillas were {shown(ancillas)}."
            )
        # The cards take the last ancilla one after another.
        wires += [wires[-1]] * (self.cards - 1)
        return as_operations(synthesize_hit(self), wires)

    def split(self, qubits: Sequence[cirq.Qid]) -> dict[str, tuple[cirq.Qid, ...]]:
        """Sorts the gate's qubits into its registers."""
        self.validate_args(qubits)
        rest = iter(qubits)
        return {name: tuple(next(rest) for _ in range(n)) for name, n in self.registers.items()}

    def draw(
        self,
        qubits: Sequence[cirq.Qid],
        *,
        key: str,
        gone: Collection[int] = (),
        earlier: Sequence[str] = (),
    ) -> list[cirq.Operation]:
        """Returns a whole draw: a loop of reset, Hit and measurement, then the copy's update.

        Only the control register is measured. The card that it ends on counts as gone, and its
        copy qubit is cleared, whatever the strategy qubit holds.

        Args:
            qubits: The gate's qubits.
            key: The key of the control register's measurement.
            gone: The cards, counted from 0, that were not in the deck at the start.
            earlier: The keys of all earlier draws from this deck.
        """
        return draw_if(None, self, qubits, key, gone, earlier)

    def _decompose_(self, qubits: Sequence[cirq.Qid]) -> Iterator[cirq.Operation]:
        deck, copy, hand, control, strategy = self.split(qubits).values()
        yield from cirq.H.on_each(control)
        for card, bits in enumerate(self._control_bits()):
            controls = (*control, copy[card], *strategy)
            values = bits + [1] * (1 + len(strategy))
            yield cirq.ControlledOperation(controls, cirq.SWAP(deck[card], hand[card]), values)

    def _circuit_diagram_info_(self, args: cirq.CircuitDiagramInfoArgs) -> tuple[str, ...]:
        return tuple(
            "@" if name in ("copy", "strategy") else "Hit"
            for name, size in self.registers.items()
            for _ in range(size)
        )

    def __repr__(self) -> str:
        return f"qbj.Hit({self.cards}{'' if self.optional else ', optional=False'})"


def draw_if(
    wanted: DealerDraws | None,
    hit: Hit,
    qubits: Sequence[cirq.Qid],
    key: str,
    gone: Collection[int],
    earlier: Sequence[str],
) -> list[cirq.Operation]:
    """`Hit.draw`, skipped unless `wanted` holds. Cirq cannot skip the measurement: it reads 0."""
    registers = hit.split(qubits)
    missing = {whole_number("Each card in gone", card, 0, hit.cards - 1) for card in gone}
    left = tuple(value for card, value in enumerate(hit.control_values) if card not in missing)
    if isinstance(earlier, str) or len({key, *earlier}) <= len(earlier):
        raise InputError(
            f"earlier must list different keys, without {key!r}; not {shown(earlier)}."
        )
    if len(earlier) >= len(left):
        raise InputError(
            f"The draw {key!r} would repeat for ever: of {hit.cards} cards, {len(missing)} are "
            f"gone and {len(earlier)} drawn earlier. Use a larger deck or fewer draws."
        )
    control, guard = registers["control"], [] if wanted is None else [wanted]
    attempt = cirq.FrozenCircuit.from_moments(
        cirq.reset_each(*control),
        hit.on(*qubits).with_classical_controls(*guard),
        cirq.measure(control, key=key),
    )
    keys = tuple(map(cirq.MeasurementKey, (key, *earlier)))
    clear = ClearCopy(hit.cards).on(*registers["copy"], *control)
    return [
        cirq.CircuitOperation(attempt, repeat_until=NewCard(keys, hit.control_size, left, wanted)),
        clear.with_classical_controls(*guard),
    ]
