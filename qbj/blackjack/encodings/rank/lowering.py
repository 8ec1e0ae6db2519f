"""From a design on numbered sites to a scheduled circuit on a processor's qubits."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import cirq
import cirq_google
import numpy as np
from scipy.spatial.transform import Rotation

from qbj.blackjack.encodings.rank.design import Chain, Design
from qbj.blackjack.encodings.rank.timing import Link, opening_end, timed_links
from qbj.blackjack.gates.opening import opening_moments
from qbj.compilers.one_qubit import NEGLIGIBLE, phased_xz
from qbj.compilers.scheduling import put_ahead
from qbj.compilers.writer import Template, cz_template
from qbj.devices.native import native_count
from qbj.devices.processors import Processor

_H, _S, _X, _Z = (cirq.unitary(gate) for gate in (cirq.H, cirq.S, cirq.X, cirq.Z))


def lower(
    design: Design,
    qubits: Mapping[int, cirq.Qid],
    processor: Processor,
    echo_shares: Sequence[float],
) -> cirq.Circuit:
    """Returns a design's native circuit, without its measurement, given each chain's echo.

    A link's closing rotations follow it at once, so that no qubit waits in superposition.
    """

    def native_gate(link: Link) -> cirq.Gate:
        coupler = processor.coupler(qubits[link.target], qubits[link.control])
        return coupler.swap_gate if link.swaps else coupler.gate

    unitaries = [_unitaries(chain) for chain in design.chains]
    unstarted = {chain.start: own[0] for chain, own in zip(design.chains, unitaries, strict=True)}
    starts = zip(design.chains, echo_shares, strict=True)
    stepless = {chain.start: share for chain, share in starts if not chain.steps}
    layers = _Layers()
    echoes = _Echoes(layers, qubits)
    timed = timed_links(design, lambda link: native_count(native_gate(link), link.swaps))
    patterns = design.patterns
    flipped = [mask for mask in (0b01, 0b10) if patterns.held(mask)[0] != patterns.read(mask)[0]]
    for mask in flipped:
        layers.rotate(opening_end(design, timed), qubits[design.coupler[mask - 1]], _X)
    for layer, end, link in timed:
        pair = qubits[link.target], qubits[link.control]
        for site in (link.target, link.control):
            if site in unstarted:
                layers.rotate(layer, qubits[site], unstarted.pop(site))
                if site in stepless:
                    echoes.begin(site, layer, stepless[site])
        is_bare = link.gate >= 0 and design.chains[link.chain].uses_sycamore
        echoes.before(link, layer, is_bare)
        gate = native_gate(link)
        rotations = unitaries[link.chain][link.gate + 1 : link.gate + 1 + link.gates]
        for where, matrix in _sycamores(rotations) if is_bare else _exact(link, gate, rotations):
            if matrix is None:
                layers.two_qubit[layer].append((cirq_google.SYC if is_bare else gate).on(*pair))
                layer += 1
            else:
                layers.rotate(layer, pair[where[0]], matrix)
        echoes.after(link, end, is_bare)
        chain = design.chains[link.chain]
        if chain.ends_with(link.gate + link.gates):
            echoes.begin(link.control if link.swaps else link.target, end, echo_shares[link.chain])
    echoes.finish()
    for site, mask in design.layout.items():
        if mask in flipped:
            layers.rotate(0, qubits[site], _X)
    for site, matrix in unstarted.items():
        layers.rotate(0, qubits[site], matrix)
    pair = qubits[design.coupler[0]], qubits[design.coupler[1]]
    opening = opening_moments(*pair, processor)
    return cirq.Circuit.from_moments(*put_ahead(opening, layers.moments(), pair))


class _Layers:
    """Gates by layer. A layer is a moment of one-qubit gates, then one of two-qubit gates."""

    def __init__(self) -> None:
        self.one_qubit: dict[int, dict[cirq.Qid, np.ndarray]] = defaultdict(dict)
        self.two_qubit: dict[int, list[cirq.Operation]] = defaultdict(list)

    def rotate(self, layer: int, qubit: cirq.Qid, matrix: np.ndarray) -> None:
        self.one_qubit[layer][qubit] = matrix @ self.one_qubit[layer].get(qubit, np.eye(2))

    def moments(self) -> list[cirq.Moment]:
        """Returns the moments, without the Z rotations that would only precede the measurement."""
        moments = []
        needed_later: set[cirq.Qid] = set()
        for layer in sorted({*self.one_qubit, *self.two_qubit}, reverse=True):
            moments.append(cirq.Moment(self.two_qubit[layer]))
            needed_later |= moments[-1].qubits
            gates = [
                phased_xz(matrix).on(qubit)
                for qubit, matrix in sorted(self.one_qubit[layer].items())
                if abs(matrix[0, 1]) > NEGLIGIBLE
                or (qubit in needed_later and abs(matrix[0, 0] - matrix[1, 1]) > NEGLIGIBLE)
            ]
            moments.append(cirq.Moment(gates))
            needed_later |= moments[-1].qubits
        return [moment for moment in reversed(moments) if moment.operations]


class _Echoes:
    """Holds finished card qubits flipped for the first part of their lives; see `echoes`."""

    def __init__(self, layers: _Layers, qubits: Mapping[int, cirq.Qid]) -> None:
        self._layers = layers
        self._qubits = qubits
        self._until: dict[int, int] = {}

    def begin(self, site: int, layer: int, share: float) -> None:
        if length := round(-layer * share):
            self._layers.rotate(layer, self._qubits[site], _X)
            self._until[site] = layer + length

    def before(self, link: Link, layer: int, is_bare: bool) -> None:
        for site in (link.target, link.control):
            if self._until.get(site, 1) <= layer:
                self._end(site)
        if link.control in self._until and is_bare:
            # A bare Sycamore gate would turn the other way, so the echo pauses.
            self._layers.rotate(layer, self._qubits[link.control], _X)
        elif link.control in self._until:
            # With its control flipped, a gate needs one more Z on its target, and a CNOT an X.
            self._layers.rotate(layer, self._qubits[link.target], _X if link.gate < 0 else _Z)

    def after(self, link: Link, layer: int, is_bare: bool) -> None:
        if link.control in self._until and is_bare:
            site = link.target if link.swaps else link.control
            self._layers.rotate(layer, self._qubits[site], _X)
        if link.swaps and link.control in self._until:
            self._until[link.target] = self._until.pop(link.control)
        for site in self._until.keys() & {link.target, link.control}:
            self._until[site] = max(self._until[site], layer)

    def finish(self) -> None:
        for site in list(self._until):
            self._end(site)

    def _end(self, site: int) -> None:
        self._layers.rotate(self._until.pop(site), self._qubits[site], _X)


def _exact(link: Link, gate: cirq.Gate, rotations: np.ndarray) -> Template:
    """Writes a link with a whole CZ. Qubit 0 is its target."""
    cz = cz_template(gate, link.swaps)
    if link.gate < 0:
        return (((0,), _H), *cz, ((0,), _X @ _H if link.flips else _H))
    return (*cz, ((int(link.swaps),), rotations[0]))


def _sycamores(rotations: np.ndarray) -> Template:
    """Writes bare Sycamore gates. Each swaps the qubits, and adds a phase that S takes back."""
    return tuple(
        entry
        for number, rotation in enumerate(rotations)
        for entry in (((0, 1), None), ((1 - number,), rotation @ _S))
    )


def _unitaries(chain: Chain) -> np.ndarray:
    x, y, z, w = Rotation.from_matrix(chain.bloch_rotations).as_quat().T
    return np.array([[w - 1j * z, -y - 1j * x], [y - 1j * x, w + 1j * z]]).transpose(2, 0, 1)
