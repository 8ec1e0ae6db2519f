"""A stand-in for the Quantum Engine's service, behind Cirq's own configs, samplers and jobs."""

import functools
import http
import types
from unittest import mock

import cirq
import cirq_google
import numpy as np
from cirq_google.api import v2
from cirq_google.cloud import quantum
from cirq_google.engine import util, virtual_engine_factory

State = quantum.ExecutionStatus.State

QUBITS = cirq.GridQubit.rect(2, 3)
PAIRS = [(a, b) for a in QUBITS for b in QUBITS if a < b and a.is_adjacent(b)]


@functools.cache
def small_device():
    """Six qubits with Willow's gates."""
    spec = v2.device_pb2.DeviceSpecification()
    spec.CopyFrom(virtual_engine_factory.create_device_from_processor_id("willow_pink").to_proto())
    spec.valid_qubits[:] = map(v2.qubit_to_proto_id, QUBITS)
    (couplers,) = spec.valid_targets
    del couplers.targets[:]
    for pair in PAIRS:
        couplers.targets.add().ids.extend(map(v2.qubit_to_proto_id, pair))
    return cirq_google.GridDevice.from_proto(spec)


def small_metrics(scale=1.0):
    """Today's metrics, with errors that grow along `QUBITS`."""
    singles = {"zero_error": 0.004, "one_error": 0.01, "sq_rb_pauli_error": 0.0004}
    return {
        name: {(qubit,): [scale * error * (1 + i / 5)] for i, qubit in enumerate(QUBITS)}
        for name, error in singles.items()
    } | {"cz_inferred_gate_error_pauli": {pair: [scale * 0.003] for pair in PAIRS}}


class Service:
    """One processor. Each job runs once, without noise, when it is submitted.

    Attributes:
        jobs: What each job was submitted with, by its program's and its own id.
        events: "submit" and "fetch", in the order that they came.
        faults: What goes wrong with the job of each number: "refused", "failed", or an exception
            that is raised once when it is fetched.
    """

    def __init__(self):
        self.snapshots = {"monday": small_metrics()}
        self.jobs, self.events, self.faults = {}, [], {}
        self._simulator = cirq.Simulator(seed=1)
        self._context = types.SimpleNamespace(client=self, timeout=None)
        self.processor = mock.create_autospec(cirq_google.EngineProcessor, instance=True)
        self.processor.configure_mock(project_id="mine", processor_id="chip")
        self.processor.get_config.side_effect = self._config
        self.processor.run_sweep = self._submit
        self.processor.engine.return_value = self
        del self.processor.get_current_calibration

    @property
    def paid(self):
        return sum(len(job.sweep) * job.shots for job in self.jobs.values() if job.result)

    def get_processor(self, name):
        return {"chip": self.processor}[name]

    def get_program(self, program_id):
        return cirq_google.EngineProgram("mine", program_id, self._context)

    async def get_job_async(self, project, program_id, job_id, return_run_context):
        if (program_id, job_id) not in self.jobs:
            raise cirq_google.engine.EngineException("no such job", http.HTTPStatus.NOT_FOUND)
        state = State.SUCCESS if self.jobs[program_id, job_id].result else State.FAILURE
        return quantum.QuantumJob(name=job_id, execution_status={"state": state})

    async def get_job_results_async(self, project, program_id, job_id):
        job = self.jobs[program_id, job_id]
        if job.fault:
            fault, job.fault = job.fault, None
            raise fault
        self.events.append("fetch")
        return job.result

    def _config(self, device_config_revision=None, config_name=""):
        snapshot = device_config_revision.id if device_config_revision else [*self.snapshots][-1]
        if snapshot not in self.snapshots or config_name not in ("", "default", "other"):
            return None
        calibration = cirq_google.Calibration(metrics=self.snapshots[snapshot])
        proto = quantum.QuantumProcessorConfig(
            name=f"projects/mine/processors/chip/configSnapshots/{snapshot}/configs/"
            + (config_name or "default"),
            device_specification=util.pack_any(small_device().to_proto()),
            characterization=util.pack_any(calibration.to_proto()),
        )
        return cirq_google.engine.ProcessorConfig(
            quantum_processor_config=proto,
            processor=self.processor,
            device_config_revision=device_config_revision,
        )

    def _submit(self, program, *, params, repetitions, program_id, job_id, **selector):
        fault = self.faults.pop(self.events.count("submit") + 1, None)
        self.events.append("submit")
        if fault == "refused":
            raise cirq_google.engine.EngineException("quota", http.HTTPStatus.TOO_MANY_REQUESTS)
        assert selector.keys() == {"run_name", "snapshot_id", "device_config_name"}
        small_device().validate_circuit(program)
        serializer = cirq_google.CIRCUIT_SERIALIZER
        circuit = serializer.deserialize(serializer.serialize(program))
        results = self._simulator.run_sweep(circuit, params, repetitions)
        proto = v2.results_to_proto([results], v2.find_measurements(circuit))
        self.jobs[program_id, job_id] = types.SimpleNamespace(
            circuit=circuit,
            sweep=params,
            shots=repetitions,
            selector=(selector["snapshot_id"], selector["device_config_name"]),
            ones=[int(np.sum(result.records["round"])) for result in results],
            fault=fault,
            result=fault != "failed" and quantum.QuantumResult(result=util.pack_any(proto)),
        )
        return self.get_program(program_id).get_job(job_id)
