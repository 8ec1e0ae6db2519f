"""A stand-in for the Quantum Engine's service, behind Cirq's own configs, stream and jobs."""

import functools
import http
import types
from unittest import mock

import cirq
import cirq_google
import numpy as np
from cirq_google.api import v2
from cirq_google.cloud import quantum
from cirq_google.engine import EngineException, util, virtual_engine_factory
from cirq_google.engine.stream_manager import StreamManager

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


class FarEnd:
    """The service's side of the calls that Cirq's `StreamManager` makes."""

    def __init__(self, service):
        self._service = service

    async def quantum_run_stream(self, requests, timeout=None):
        async def responses():
            async for request in requests:
                created = request.create_quantum_program_and_job
                if answer := self._service.answer(created.quantum_job.name):
                    yield quantum.QuantumRunStreamResponse(message_id=request.message_id, **answer)

        return responses()

    async def cancel_quantum_job(self, request):
        self._service.cancelled.append(request.name)


class Service:
    """One processor. Each job runs once, without noise, when the service takes it.

    Attributes:
        jobs: What each job was submitted with, by its program's and its own id.
        sent: How many jobs have been sent, taken or not.
        cancelled: The jobs that the client has asked to cancel.
        faults: What goes wrong with the job of each number: "refused", "failed", "slow", which
            never answers over the stream, or an exception that is raised once when it is awaited.
    """

    def __init__(self):
        self.snapshots = {"monday": small_metrics()}
        self.jobs, self.sent, self.cancelled, self.faults, self._posted = {}, 0, [], {}, {}
        self._simulator = cirq.Simulator(seed=1)
        self._context = types.SimpleNamespace(client=self, timeout=None)
        self.stream = StreamManager(FarEnd(self))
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
            raise EngineException("no such job", http.HTTPStatus.NOT_FOUND)
        return _status(job_id, self.jobs[program_id, job_id])

    async def get_job_results_async(self, project, program_id, job_id):
        job = self.jobs[program_id, job_id]
        if isinstance(job.fault, BaseException):
            fault, job.fault = job.fault, None
            raise fault
        return job.result

    def answer(self, job_id):
        """Takes or refuses a job that has come over the stream. Returns the response's fields."""
        program_id, job = self._posted.pop(job_id)
        if job.fault == "refused":
            return {"error": quantum.StreamError(message="quota")}
        results = self._simulator.run_sweep(job.circuit, job.sweep, job.shots)
        proto = v2.results_to_proto([results], v2.find_measurements(job.circuit))
        job.ones = [int(np.sum(result.records["round"])) for result in results]
        job.result = job.fault != "failed" and quantum.QuantumResult(result=util.pack_any(proto))
        self.jobs[program_id, job_id] = job
        if isinstance(job.fault, BaseException):  # Cirq then polls for the job.
            return {"error": quantum.StreamError(message="the stream broke")}
        if job.fault == "slow":
            return None
        return {"result": job.result} if job.result else {"job": _status(job_id, job)}

    def _config(self, device_config_revision=None, config_name=""):
        is_pinned = device_config_revision is not None
        snapshot = device_config_revision.id if is_pinned else [*self.snapshots][-1]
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
            device_config_revision=device_config_revision or cirq_google.engine.Run("current"),
        )

    def _submit(self, program, *, params, repetitions, program_id, job_id, **selector):
        """Does what Cirq's `Engine.run_sweep` does, which returns before the service answers."""
        assert selector.keys() == {"run_name", "snapshot_id", "device_config_name"}
        if selector["run_name"] and selector["snapshot_id"]:
            print("Cirq says here that it prefers the snapshot to the run.")
        small_device().validate_circuit(program)
        serializer = cirq_google.CIRCUIT_SERIALIZER
        self.sent += 1
        job = types.SimpleNamespace(
            circuit=serializer.deserialize(serializer.serialize(program)),
            sweep=params,
            shots=repetitions,
            selector=(selector["snapshot_id"], selector["device_config_name"]),
            fault=self.faults.pop(self.sent, None),
        )
        self._posted[job_id] = program_id, job

        async def send_again():
            raise EngineException("The quota is used up", http.HTTPStatus.TOO_MANY_REQUESTS)

        parts = quantum.QuantumProgram(name=program_id), quantum.QuantumJob(name=job_id)
        answer = self.stream.submit("projects/mine", *parts)
        return cirq_google.EngineJob(
            "mine", program_id, job_id, self._context, None, answer, send_again
        )


def _status(job_id, job):
    state = State.SUCCESS if job.result else State.FAILURE
    return quantum.QuantumJob(name=job_id, execution_status={"state": state})
