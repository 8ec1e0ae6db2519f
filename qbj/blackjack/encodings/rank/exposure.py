"""Estimates a design's error to first order, as a weight on each of the chip's error rates.

Between its gates a round is classical but for the qubit that each chain prepares, so a Bloch
vector for each control pattern is all the state there is. An error counts for more if it leaves a
legal string, which discarding cannot catch, and most if it changes a strategy bit unseen. The
estimate knows no angle or move, and of payoffs only which strategy bits `emphasis` expects.
"""

import functools
from collections import defaultdict
from typing import NamedTuple

import networkx as nx
import numpy as np

from qbj.blackjack.encodings.rank.design import (
    STRATEGY_MASK,
    Chain,
    Design,
    Patterns,
    echo_share,
    z_rotation,
)
from qbj.blackjack.encodings.rank.hardware import CouplerRates, Hardware, QubitRates
from qbj.blackjack.encodings.rank.timing import Link, Timed, opening_end, timed_links
from qbj.blackjack.gates.opening import OPENING_CZS

# What an error costs if it goes unseen, beside 1 for one that is caught. A wrong card helps the
# player as often as it hurts him, but a wrong strategy bit undoes his choice.
_WRONG_CARD = 1.3
_WRONG_STRATEGY = 3.0
# Typical weights for a qubit in a superposition that is not followed in detail: in J and J†, and
# inside a CNOT or a CZ of several native gates. They are for a nanosecond, and for a native gate.
_SUPERPOSED = QubitRates(0.35, 0.35, 0.0, 0.0, 0.0)
_SUPERPOSED_GATE = CouplerRates(0.8, 0.6, 0.15, 0.0)
# Depolarising both qubits changes both bits this often, which is one error and not two.
_BOTH_FLIPPED = 0.25
# The swap errors of one coupler add partly in amplitude.
_SWAP_BUILD_UP = 2.0
# An echoed qubit is 1 half of the time, and its decay shifts no odds.
_ECHOED_DECAY = 0.5


class _Sensitivity(NamedTuple):
    """How noise on a chain's qubit moves its odds, at each of its gates.

    Attributes:
        decay: The weight of one unit of amplitude damping; `dephasing` and `depolarizing` likewise.
        unlike: The chance that the qubit and its control differ, so that a swap matters.
        shifts: For each pattern, what a radian of controlled phase adds to the weighted error.
        tilts: On patterns with a certain outcome, the weighted amplitude that it adds instead.
    """

    decay: np.ndarray
    dephasing: np.ndarray
    depolarizing: np.ndarray
    unlike: np.ndarray
    shifts: np.ndarray
    tilts: np.ndarray


class _Harm(NamedTuple):
    """The weighted error if a classical qubit is flipped: where it is 1, and wherever."""

    decay: float
    flip: float


class DesignCosts:
    """Works out the costs of the designs of one deal, which share many chains."""

    def __init__(self, hardware: Hardware) -> None:
        self.hardware = hardware
        self.sensitivity = functools.cache(_sensitivity)
        self.harms = functools.cache(_harms)

    def pattern(self, design: Design) -> nx.Graph:
        """Returns a design's coupling pattern, with the costs that `cheapest_copy` asks for."""
        hardware = self.hardware
        exposure = _Exposure(design, self)
        pattern = nx.Graph()
        for site in sorted(design.layout):
            pattern.add_node(site, costs=exposure.qubits[site] @ hardware.qubit_rates, present=site)
        rates = np.moveaxis(hardware.coupler_rates, 0, -1)
        for pair, weights in sorted(exposure.couplers.items()):
            pattern.add_edge(*pair, costs=rates @ weights, uses=weights[0])
        return pattern


class _Exposure:
    """The weights of one design: `QubitRates` for each site and `CouplerRates` for each pair."""

    def __init__(self, design: Design, costs: DesignCosts) -> None:
        self._design = design
        self._costs = costs
        self._hardware = hardware = costs.hardware
        self.qubits = {site: np.zeros(len(QubitRates._fields)) for site in design.layout}
        self.couplers: dict[tuple[int, int], np.ndarray] = defaultdict(
            lambda: np.zeros(len(CouplerRates._fields))
        )
        self._gates_on: dict[tuple[int, int, int], list[int]] = defaultdict(list)
        timed = timed_links(
            design, lambda link: hardware.swap_gates if link.swaps else hardware.cz_gates
        )
        # For each site: the harm of its content if that is classical, and since which layer.
        self._harm = {site: self._harm_after(-1, site) for site in design.coupler}
        self._since = dict.fromkeys(design.coupler, opening_end(design, timed))
        self._add_opening()
        for each in timed:
            self._add_link(each)
        self._add_phase_errors()
        for site, mask in design.layout.items():
            self._wait(site, 0)
            ones = design.patterns.chances @ design.patterns.read(mask)
            self.qubits[site] += QubitRates(0.0, 0.0, 0.0, 1 - ones, ones)

    def _add_opening(self) -> None:
        gates = OPENING_CZS * self._hardware.cz_gates
        # The move and the rotations on both sides of it take moments of their own.
        duration = gates * self._hardware.layer_ns + 2 * self._hardware.one_qubit_ns
        for site in self._design.coupler:
            self.qubits[site] += _WRONG_STRATEGY * duration * np.array(_SUPERPOSED)
            self.qubits[site][2] += _WRONG_STRATEGY * gates / 2
        self._coupler(*self._design.coupler)[:] += (
            _WRONG_STRATEGY * gates * np.array(_SUPERPOSED_GATE)
        )

    def _add_link(self, timed: Timed) -> None:
        start, end, link = timed
        chain = self._design.chains[link.chain]
        self._wait(link.control, end)
        control = self._harm.get(link.control) or self._harm_after(link.chain, link.control)
        if link.gate < 0 or (not chain.uses_sycamore and end - start > 1):
            self._add_whole_gates(link, end - start)
        if link.gate < 0:
            self._wait(link.target, end)
            self._harm[link.target] = self._harm_after(link.chain, link.target)
        else:
            self._add_chain_gates(timed, control)
        if link.swaps:
            self._harm.pop(link.control, None)
        self._harm[link.target if link.swaps else link.control] = self._harm_after_use(link)
        if chain.ends_with(link.gate + link.gates):
            site = link.control if link.swaps else link.target
            self._harm[site] = self._harm_after(link.chain, site)

    def _add_whole_gates(self, link: Link, gates: int) -> None:
        """Adds the native gates of a CNOT, or all but one of those of a chain's CZ."""
        more = gates - (link.gate >= 0)
        self._coupler(link.target, link.control)[:] += more * np.array(_SUPERPOSED_GATE)
        site = link.target if link.gate < 0 else link.control
        self.qubits[site] += more * self._hardware.layer_ns * np.array(_SUPERPOSED)

    def _add_chain_gates(self, timed: Timed, control: _Harm) -> None:
        start, end, link = timed
        own = self._costs.sensitivity(self._design.chains[link.chain])
        layers = end - self._since.get(link.target, start) - (link.gates - 1)
        pair = min(link.target, link.control), max(link.target, link.control)
        for gate in range(link.gate, link.gate + link.gates):
            site = link.target if gate == link.gate else link.control
            duration = self._hardware.layer_ns * (layers if gate == link.gate else 1)
            weights = duration * own.decay[gate], duration * own.dephasing[gate]
            self.qubits[site][:3] += (*weights, 4 / 3 * own.depolarizing[gate])
            depolarized = own.depolarizing[gate] + control.flip / 2 - _BOTH_FLIPPED / 2
            self.couplers[pair][:2] += depolarized, _SWAP_BUILD_UP * own.unlike[gate] * control.flip
            self._gates_on[link.chain, *pair].append(gate)
        self._since[link.target] = end

    def _add_phase_errors(self) -> None:
        """A coupler's phase error never changes, so its effects in a chain add with signs."""
        for (chain, a, b), gates in self._gates_on.items():
            own = self._costs.sensitivity(self._design.chains[chain])
            tilt, shift = own.tilts[gates].sum(axis=0), own.shifts[gates].sum(axis=0)
            self.couplers[a, b][2:] += (tilt**2).sum(), abs(shift).sum()

    def _wait(self, site: int, until: int) -> None:
        """Lets a classical qubit decay. One that needs no gate starts just before its first use."""
        if site not in self._since:
            self._since[site] = min(until, -1)
            stage = next(n for n, chain in enumerate(self._design.chains) if chain.start == site)
            self._harm[site] = self._harm_after(stage, site)
        duration = (until - self._since[site]) * self._hardware.layer_ns
        self.qubits[site][0] += duration * self._harm[site].decay
        self._since[site] = until

    def _harm_after_use(self, link: Link) -> _Harm:
        """The harm of a link's control, once the link's chain has read it."""
        layout, harms = self._after(link.chain)
        return harms.get(link.mask) or harms[layout[link.control]]

    def _harm_after(self, chain: int, site: int) -> _Harm:
        layout, harms = self._after(chain)
        return harms[layout[site]]

    def _after(self, chain: int) -> tuple[dict[int, int], dict[int, _Harm]]:
        """Each site's mask once a chain is done, and the harm of each mask."""
        chains = self._design.chains
        later = chains[chain + 1] if chain + 1 < len(chains) else self._design
        return later.layout, self._costs.harms(later.patterns, tuple(sorted(later.layout.values())))

    def _coupler(self, a: int, b: int) -> np.ndarray:
        return self.couplers[min(a, b), max(a, b)]


def _harms(patterns: Patterns, masks: tuple[int, ...]) -> dict[int, _Harm]:
    """Returns the harm of each mask's qubit. Later chains go on from any legal pattern."""
    held = np.array([patterns.held(mask) for mask in masks])
    places = 1 << np.arange(len(masks))
    strings = places @ held
    is_unseen = ((strings ^ places[:, None])[:, :, None] == strings).any(axis=2)
    unseen = np.where(np.array(masks) & STRATEGY_MASK, _WRONG_STRATEGY, _WRONG_CARD)
    weights = np.where(is_unseen, unseen[:, None], 1.0) * patterns.chances
    decays = (weights * held).sum(axis=1)
    for row, ones in enumerate((held @ patterns.chances).tolist()):
        if echo_share(ones) and not masks[row] & STRATEGY_MASK:
            decays[row] = _ECHOED_DECAY
    harms = map(_Harm, decays.tolist(), weights.sum(axis=1).tolist())
    return dict(zip(masks, harms, strict=True))


def _sensitivity(chain: Chain) -> _Sensitivity:
    rotations, controls = chain.bloch_rotations, chain.controls().T
    states = chain.bloch_vectors(rotations)[:-1]
    # A frame carries a vector from just before a gate to the end of the chain.
    frames = np.empty((*controls.shape, 3, 3))
    frame = np.broadcast_to(np.eye(3), frames.shape[1:])
    for gate in reversed(range(len(controls))):
        frame = frame @ rotations[gate + 1]
        frame = np.where(controls[gate, :, None, None], frame @ z_rotation(chain.phase), frame)
        frames[gate] = frame
    heights = chain.heights
    is_certain = abs(heights) > 1 - 1e-9
    weights = chain.patterns.chances * np.where(is_certain, 1.0, _WRONG_CARD)
    axes = frames[:, :, 2]
    across = (axes[..., :2] * states[..., :2]).sum(axis=2)
    turned = axes[..., 1] * states[..., 0] - axes[..., 0] * states[..., 1]
    return _Sensitivity(
        decay=abs(axes[..., 2] * (1 - states[..., 2]) - across / 2) @ weights / 2,
        dephasing=abs(across) @ weights / 2,
        depolarizing=np.full(len(controls), abs(heights) @ weights / 2),
        unlike=(1 - np.where(controls, -1, 1) * states[..., 2]) @ chain.patterns.chances / 2,
        shifts=controls * turned * weights / 2,
        tilts=frames[:, :, :2, 2] * (controls * is_certain * np.sqrt(weights) / 2)[..., None],
    )
