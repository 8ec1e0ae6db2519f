"""What the round compiler reads from a processor: its graph, its error rates and its prices."""

import dataclasses
import functools
from typing import NamedTuple

import cirq
import cirq_google
import networkx as nx
import numpy as np

from qbj.compilers.placement import coupler_table, neighbour_table
from qbj.compilers.thinning import thinned
from qbj.devices.native import native_count
from qbj.devices.processors import Processor
from qbj.devices.rates import CouplerErrors

# About this many qubits are 1 during a layer, and a card qubit lives for this many layers.
_TYPICAL_ONES = 1.0
_TYPICAL_LIFE = 4
# Placement finds qubits and couplers that are about this good, as a quantile of the chip's.
_TYPICAL_QUANTILE = 0.3
# Of a densely coupled chip, a lattice of this many qubits is used. It holds the largest round.
_LATTICE_SITES = 31


class Prices(NamedTuple):
    """What the search minimises, in units of one native gate's error.

    Attributes:
        steps: The native gates in each kind of step.
        layer: A layer of gates, during which every 1 decays.
        qubit: One more qubit to read.
        one: A qubit that is always 1 in place of always 0.
    """

    steps: tuple[int, ...]
    layer: float
    qubit: float
    one: float


class QubitRates(NamedTuple):
    """The sources of error on a qubit: per nanosecond, per one-qubit gate, and per reading."""

    decay: float
    dephasing: float
    depolarizing: float
    zero_readout: float
    one_readout: float


class CouplerRates(NamedTuple):
    """The sources of error in a native gate. The angles are those of its coherent error."""

    depolarizing: float
    swap_angle_squared: float
    phase_angle_squared: float
    phase_angle: float


class Hardware:
    """A processor as numbered sites and arrays.

    Attributes:
        processor: The processor, or a lattice in it if it is densely coupled. If every coupler can
            do Sycamore and none CZ, all now use it.
        uses_sycamore: Whether that is so.
        cz_gates: The native gates in a CZ.
        swap_gates: Those in a CZ with a SWAP.
        layer_ns: The duration of a moment of one-qubit gates and one of two-qubit gates.
        qubit_rates: `QubitRates` for each site, shape (rates, sites).
        coupler_rates: `CouplerRates`, each laid out like `neighbours`.
    """

    def __init__(self, processor: Processor) -> None:
        processor = thinned(processor, _LATTICE_SITES)
        self.uses_sycamore = not processor.uses_cz and all(
            coupler.errors_of(cirq_google.SYC) for coupler in processor.couplers.values()
        )
        self.processor = _with_sycamore(processor) if self.uses_sycamore else processor
        self.qubits = list(processor.graph)
        self.graph = nx.convert_node_labels_to_integers(processor.graph)
        self.neighbours = neighbour_table(processor.graph)
        gate = next(iter(self.processor.couplers.values())).gate
        self.cz_gates = native_count(gate, swap=False)
        self.swap_gates = native_count(gate, swap=True)
        self.one_qubit_ns = processor.times.one_qubit_ns
        self.layer_ns = self.one_qubit_ns + processor.times.native_ns[gate]
        self.qubit_rates = np.array([self._qubit_rates(qubit) for qubit in self.qubits]).T
        self.coupler_rates = coupler_table(
            self.processor, lambda a, b: _coupler_rates(self.processor.coupler(a, b))
        )
        self.has_phase_error = bool(CouplerRates(*self.coupler_rates.max(axis=(1, 2))).phase_angle)

    @functools.cached_property
    def roomiest_coupler(self) -> tuple[int, int]:
        """The coupler with the most sites nearby, where the search begins."""

        def room(site: int) -> float:
            distances = nx.single_source_shortest_path_length(self.graph, site, cutoff=4)
            return sum(0.5**distance for distance in distances.values())

        rooms = {site: room(site) for site in self.graph}
        return max(sorted(self.graph.edges), key=lambda edge: rooms[edge[0]] + rooms[edge[1]])

    def prices(self, fits_sycamore: bool) -> Prices:
        """Returns the prices, for chains of bare Sycamore gates or of exact CZs."""
        qubit = QubitRates(*np.quantile(self.qubit_rates, _TYPICAL_QUANTILE, axis=1).tolist())
        couplers = self.coupler_rates[:, self.neighbours >= 0]
        coupler = CouplerRates(*np.quantile(couplers, _TYPICAL_QUANTILE, axis=1).tolist())
        decay = self.layer_ns * qubit.decay
        # A gate also keeps its target in superposition for a layer.
        superposed = self.layer_ns * (qubit.decay + qubit.dephasing) / 3
        gate = coupler.depolarizing + coupler.swap_angle_squared + qubit.depolarizing + superposed
        touch = self.cz_gates
        return Prices(
            steps=(touch, 1 if fits_sycamore else self.swap_gates, 2 * touch, 3 * touch),
            layer=round(_TYPICAL_ONES * decay / gate, 3),
            qubit=round(qubit.zero_readout / gate, 3),
            one=round((qubit.one_readout - qubit.zero_readout + _TYPICAL_LIFE * decay) / gate, 3),
        )

    def _qubit_rates(self, qubit: cirq.Qid) -> QubitRates:
        errors = self.processor.qubits[qubit]
        # A gate's calibrated error includes the decoherence while it runs.
        decoherence = self.one_qubit_ns * (errors.decay_per_ns + errors.dephasing_per_ns) / 2
        return QubitRates(
            decay=errors.decay_per_ns,
            dephasing=errors.dephasing_per_ns,
            depolarizing=max(0.0, errors.gate - decoherence),
            zero_readout=errors.zero_readout,
            one_readout=errors.one_readout,
        )


def _with_sycamore(processor: Processor) -> Processor:
    gate = cirq_google.SYC
    couplers = {
        pair: dataclasses.replace(errors, gate=gate, swap_gate=gate)
        for pair, errors in processor.couplers.items()
    }
    return dataclasses.replace(processor, couplers=couplers)


def _coupler_rates(coupler: CouplerErrors) -> CouplerRates:
    errors = coupler.errors_of(coupler.gate)
    assert errors is not None
    return CouplerRates(
        errors.depolarizing, errors.swap_angle**2, errors.phase_angle**2, abs(errors.phase_angle)
    )
