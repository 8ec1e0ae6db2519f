"""A processor: its couplers, its native gates and its noise."""

import dataclasses
import functools
import os
import threading
from collections.abc import Collection, Mapping, Sequence
from typing import Any, TypeAlias

import cachetools
import cirq
import cirq_google
import networkx as nx
from cirq_google.engine import virtual_engine_factory

from qbj.circuits.dynamic import bare_operations
from qbj.circuits.measurements import is_dynamic
from qbj.devices.calibrated_noise import CalibratedNoise
from qbj.devices.calibration import Calibration, GateFigures, GateSite, LeftOut, QubitFigures
from qbj.devices.metrics import read_metrics
from qbj.devices.names import describe_noise
from qbj.devices.native import TWO_QUBIT_GATES, TypicalTimes, native_gates
from qbj.devices.noise_models import (
    GateDepolarizing,
    calibration_of,
    carried_calibration,
    follows_calibration,
    simplest_form,
)
from qbj.devices.rates import Coupler, CouplerErrors, QubitErrors, coupler_errors, qubit_errors
from qbj.devices.reported import CUT_OFF
from qbj.devices.sources import Source, read_named, read_object
from qbj.support.errors import InputError, probability, shown, unknown
from qbj.support.files import FilePath
from qbj.support.hashing import content_id
from qbj.support.progress import notice

DeviceLike: TypeAlias = FilePath | cirq.Device | cirq.GridDeviceMetadata | Any
"""Also a calibration, or one of Qiskit's objects, whose types qbj does not import."""

DEFAULT_LATENCY_NS = 500.0
"""No vendor publishes one. This is a guess, a little shorter than Willow's measurement."""

GOOGLE_PROCESSORS = ("willow_pink", "weber", "rainbow")


@dataclasses.dataclass(frozen=True, eq=False)
class Processor:
    """Everything that compiling for a device and simulating it need.

    Attributes:
        device: The Cirq device, or None for a bare topology.
        calibration: What circuits are placed by, or None. It stays when the noise is changed.
        noise: Its noise model; `cirq.NO_NOISE` if it has none.
        noise_label: What to call the noise, if not what `describe_noise` says.
        unknown: The kinds of figure that `noise` leaves out, since the calibration lacks them.
            With any, the noise may guide a choice, but no figure may be reported from it.
        latency_ns: The wait between a measurement and a gate that depends on it.
    """

    name: str
    qubits: Mapping[cirq.Qid, QubitErrors]
    couplers: Mapping[Coupler, CouplerErrors]
    device: cirq.Device | None
    calibration: Calibration | None
    noise: cirq.NoiseModel
    noise_label: str | None = None
    unknown: tuple[str, ...] = ()
    latency_ns: float = DEFAULT_LATENCY_NS

    @functools.cached_property
    def noise_calibration(self) -> Calibration | None:
        """The calibration that the noise follows from, if there is one."""
        return calibration_of(self.noise)

    @functools.cached_property
    def times(self) -> TypicalTimes:
        return self.calibration.typical_times if self.calibration else TypicalTimes()

    @functools.cached_property
    def noise_name(self) -> str:
        """Says in a few words where the noise comes from. Models that differ get other words."""
        if self.noise_label is not None:
            return self.noise_label
        if isinstance(self.noise, GateDepolarizing):
            return f"depolarize {self.noise.p:.15g}"
        return describe_noise(self.noise)

    @property
    def predicts(self) -> bool:
        """Whether its noise follows from a calibration that lacks no figure."""
        return self.noise_calibration is not None and not self.unknown

    @property
    def has_users_noise(self) -> bool:
        """Whether the noise model was handed to qbj, and so may not do what was meant."""
        is_ours = self.noise is cirq.NO_NOISE or isinstance(self.noise, GateDepolarizing)
        return not is_ours and self.noise_label is None

    @functools.cached_property
    def graph(self) -> nx.Graph:
        """The largest connected part of the coupling graph."""
        whole = nx.Graph(sorted(self.couplers))
        largest = max(nx.connected_components(whole), key=len)
        return nx.Graph(pair for pair in sorted(self.couplers) if pair[0] in largest)

    @functools.cached_property
    def fingerprint(self) -> str:
        """A hash of all that the compiler sees of this processor."""
        entries = [*sorted(self.qubits.items()), *sorted(self.couplers.items()), self.times]
        return content_id(repr(entries))

    @functools.cached_property
    def usable_calibration(self) -> Calibration:
        """The figures of `graph` alone, all unknown on a bare topology, with the rest left out."""
        whole = self.calibration or Calibration(
            qubits=dict.fromkeys(self.qubits, QubitFigures()),
            gates={
                GateSite(type(each.gate), pair): GateFigures()
                for pair, each in self.couplers.items()
            },
            durations_ns={},
            noise_from=CalibratedNoise,
        )
        metadata = getattr(self.device, "metadata", None)
        pairs = sorted(
            tuple(sorted(pair)) for pair in getattr(metadata, "qubit_pairs", self.couplers)
        )
        unused = [
            *(LeftOut((qubit,), CUT_OFF) for qubit in sorted(whole.qubits.keys() - self.graph)),
            *(
                LeftOut(pair, CUT_OFF if pair in self.couplers else "no gate error")
                for pair in pairs
                if not self.graph.has_edge(*pair)
            ),
        ]
        kept = whole.restricted(self.graph)
        gates = {s: each for s, each in kept.gates.items() if self._has_site(s)}
        return dataclasses.replace(
            kept, gates=gates, name=self.name, left_out=(*whole.left_out, *unused)
        )

    def _has_site(self, site: GateSite) -> bool:
        return len(site.qubits) != 2 or self.graph.has_edge(*site.qubits)

    def coupler(self, a: cirq.Qid, b: cirq.Qid) -> CouplerErrors:
        return self.couplers[min(a, b), max(a, b)]

    @property
    def uses_cz(self) -> bool:
        """Whether CZ is native, which decides what each routing step costs."""
        return any(coupler.gate == cirq.CZ for coupler in self.couplers.values())

    def noise_on(self, qubits: Collection[cirq.Qid]) -> cirq.NoiseModel:
        """Returns a model that acts on `qubits` as `noise` does, and is quicker to apply."""
        calibration = self.noise_calibration
        return _noise_on(calibration, frozenset(qubits)) if calibration else self.noise

    def validate(self, circuit: cirq.AbstractCircuit) -> None:
        """Raises ValueError unless the device accepts every gate and its calibration covers it.

        A device also accepts gates that its noise model silently leaves perfect. Resets,
        classical control and loops are for whatever runs the circuit to refuse.
        """
        # Only a dynamic circuit's subcircuits are opened when it gets its noise.
        dynamic = is_dynamic(circuit)
        operations = list(bare_operations(circuit) if dynamic else circuit.all_operations())
        for op in operations:
            if isinstance(op.gate, cirq.PhasedXZGate | cirq.MeasurementGate | cirq.ResetChannel):
                covered = all(qubit in self.qubits for qubit in op.qubits)
            else:
                coupler = self.couplers.get((min(op.qubits), max(op.qubits)))
                covered = coupler is not None and coupler.errors_of(op.gate) is not None
            if not covered:
                raise ValueError(f"{op!r} is not a calibrated operation of {self.name}.")
        if self.device is not None and not dynamic:
            self.device.validate_circuit(circuit)
        elif self.device is not None:
            # Devices are slow to ask, and a loop's gates may stand in a circuit several times.
            for op in {id(op): op for op in operations}.values():
                if not isinstance(op.gate, cirq.ResetChannel):
                    self.device.validate_operation(op)


@functools.lru_cache(maxsize=32)
def _noise_on(calibration: Calibration, qubits: frozenset[cirq.Qid]) -> cirq.NoiseModel:
    """Circuits on the same qubits get one model, and so share whatever is kept for it."""
    return calibration.restricted(qubits).noise_model()


@functools.lru_cache(maxsize=16)
def with_latency(processor: Processor, nanos: float) -> Processor:
    return dataclasses.replace(processor, latency_ns=nanos)


def load_processor(
    device: DeviceLike, noise: cirq.NoiseModel | None = None, depolarize: float | None = None
) -> Processor:
    """Returns the processor for a name, a shape, a file, a calibration or a vendor's device.

    Args:
        device: The device.
        noise: A model that replaces the device's own.
        depolarize: The error rate of each two-qubit gate, for a device with no noise of its own.
    """
    # A file or a model may have changed since the last call. These are built from fixed figures.
    is_plain = noise is None or noise is cirq.NO_NOISE
    is_fixed = is_plain or type(noise) is cirq.ConstantQubitNoiseModel or follows_calibration(noise)
    if is_fixed and isinstance(device, str) and not os.path.exists(device):
        return _load_once(device, noise, depolarize)[0]
    return _load_processor(device, noise, depolarize)


@cachetools.cached(
    cachetools.LRUCache(16),
    key=lambda device, noise, depolarize: (device, id(noise), repr(depolarize)),
    lock=threading.Lock(),
)
def _load_once(
    device: str, noise: cirq.NoiseModel | None, depolarize: float | None
) -> tuple[Processor, cirq.NoiseModel | None]:
    # The entry holds on to the model, so no other object can come to have its id.
    return _load_processor(device, noise, depolarize), noise


def _load_processor(
    device: DeviceLike, noise: cirq.NoiseModel | None, depolarize: float | None
) -> Processor:
    if noise is not None and not isinstance(noise, cirq.NoiseModel):
        raise InputError(f"noise must be a cirq.NoiseModel, not {shown(noise)}.")
    noise = None if noise is None else simplest_form(noise)
    google_name = str(device).strip().lower().replace("-", "_") if isinstance(device, str) else ""
    if google_name in GOOGLE_PROCESSORS:
        own = _google_processor(google_name)
    else:
        if isinstance(device, str | os.PathLike):
            source = read_named(name := os.fspath(device))
        else:
            source = read_object(device, name := type(device).__name__)
        if source is None:
            also = "line:N, grid:RxC, or a file of a calibration or of edges"
            raise unknown("device", name, GOOGLE_PROCESSORS, also)
        if not (isinstance(source, Calibration) and source.entries):
            return _bare(name, source, _added_noise(noise, depolarize))
        own = _own_processor(source)
    if depolarize is not None:
        _added_noise(own.noise, depolarize)
    return own if noise is None else _with_noise(own, noise)


def _added_noise(noise: cirq.NoiseModel | None, depolarize: float | None) -> cirq.NoiseModel:
    if depolarize is None:
        return noise or cirq.NO_NOISE
    if noise is not None:
        raise InputError(
            f"depolarize={shown(depolarize)} is for a device with no noise of its own, "
            "such as grid:5x5 or line:12."
        )
    return GateDepolarizing(probability("depolarize", depolarize))


def _bare(name: str, source: Source, noise: cirq.NoiseModel) -> Processor:
    """Returns the processor of a device that brings no figures."""
    if isinstance(source, nx.Graph):
        return _assemble(name, source.edges, [cirq.CZ], None, noise)
    if isinstance(source, Calibration):
        kinds = {site.kind for site in source.gates}
        gates = [gate for gate in TWO_QUBIT_GATES if type(gate) in kinds]
        return _assemble(source.name, source.couplers, gates, None, noise)
    return processor_from_device(name, source, noise)


@functools.lru_cache(maxsize=8)
def _own_processor(calibration: Calibration) -> Processor:
    return processor_from_calibration(calibration.name or "device", calibration)


def _with_noise(own: Processor, noise: cirq.NoiseModel) -> Processor:
    """A calibrated processor keeps its circuits, unless the model brings another calibration."""
    assert own.calibration is not None
    theirs = carried_calibration(noise)
    if theirs is not None and theirs.entries != own.calibration.entries:
        if own.device is None:
            return _assemble(own.name, own.couplers, TWO_QUBIT_GATES, None, noise)
        return processor_from_device(own.name, own.device, noise)
    if follows_calibration(noise):
        return own
    return dataclasses.replace(own, noise=noise, noise_label=None, unknown=())


def processor_from_device(name: str, device: object, noise: cirq.NoiseModel) -> Processor:
    metadata = getattr(device, "metadata", device)
    if not isinstance(metadata, cirq.GridDeviceMetadata):
        raise InputError(
            f"{shown(device)} is not a device. Accepted: a name, or a cirq.Device whose metadata "
            "is a cirq.GridDeviceMetadata."
        )
    real = device if isinstance(device, cirq.Device) else None
    return _assemble(name, metadata.qubit_pairs, native_gates(metadata), real, noise)


def processor_from_calibration(
    name: str, calibration: Calibration, device: cirq.Device | None = None
) -> Processor:
    """Returns the processor of a machine's own figures, some kinds of which may be unknown."""
    metadata = getattr(device, "metadata", None)
    pairs = calibration.couplers
    gates = TWO_QUBIT_GATES if metadata is None else native_gates(metadata)
    usable = pairs if metadata is None else pairs & metadata.qubit_pairs
    noise, typical = calibration.noise_model(), calibration.with_typical_figures()
    placed = _assemble(name, usable, gates, device, noise, typical)
    return dataclasses.replace(
        placed, calibration=calibration, noise_label=placed.noise_name, unknown=calibration.unknown
    )


def calibrated_processor(
    name: str, device: cirq_google.GridDevice, metrics: cirq_google.Calibration
) -> Processor:
    """Returns a processor with a calibration's figures, and gives notice of any that it lacks."""
    calibration = read_metrics(name, metrics, device)
    if calibration.unknown:
        notice(
            f"The calibration of {name} gives no {', '.join(calibration.unknown)}, so it predicts "
            f"nothing. Its metrics are: {', '.join(sorted(metrics))}."
        )
    if gaps := [part.qubits[0] for part in calibration.left_out]:
        listed = ", ".join(map(str, gaps[:8])) + (", ..." if len(gaps) > 8 else "")
        notice(
            f"The calibration of {name} has gaps for {len(gaps)} of its qubits ({listed}), which "
            "are not used."
        )
    return processor_from_calibration(name, calibration, device)


@functools.cache
def _google_processor(name: str) -> Processor:
    properties = virtual_engine_factory.load_device_noise_properties(name)
    device = virtual_engine_factory.create_device_from_processor_id(name)
    noise = cirq_google.NoiseModelFromGoogleNoiseProperties(properties)
    return dataclasses.replace(
        processor_from_device(name, device, noise), noise_label="calibration"
    )


def _assemble(
    name: str,
    pairs: Collection[Collection[cirq.Qid]],
    gates: Sequence[cirq.Gate],
    device: cirq.Device | None,
    noise: cirq.NoiseModel,
    calibration: Calibration | None = None,
) -> Processor:
    calibration = calibration or carried_calibration(noise)
    listed = sorted((min(pair), max(pair)) for pair in pairs) if gates else []
    couplers = {pair: each for pair in listed if (each := coupler_errors(calibration, pair, gates))}
    if not couplers:
        raise InputError(
            f"The device {name!r} has no usable coupler. It needs PhasedXZ, and CZ, Sycamore or "
            "√iSWAP gates that its noise model is calibrated for."
        )
    coupled = sorted({qubit for pair in couplers for qubit in pair})
    qubits = {qubit: qubit_errors(calibration, qubit) for qubit in coupled}
    return Processor(name, qubits, couplers, device, calibration, noise)
