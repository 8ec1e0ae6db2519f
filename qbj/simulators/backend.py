"""Runs state vectors on qsim, or on Cirq's simulator where qsim has no build."""

import functools
import warnings
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

import cirq
import numpy as np
import threadpoolctl

from qbj.support.errors import InputError
from qbj.support.memory import free_bytes
from qbj.support.progress import notice_once

try:
    import qsimcirq
except ImportError:
    qsimcirq = None  # type: ignore[assignment]

# The state, Cirq's copy of it, and the result taken from that.
_COPIES = 3


def has_qsim() -> bool:
    if qsimcirq is None:
        notice_once("qsim is not installed here, so Cirq and NumPy simulate instead, more slowly.")
    return qsimcirq is not None


def simulator(seed: int | None = None) -> Any:
    # Both take 32-bit seeds only.
    short = None if seed is None else seed % 2**31
    return qsimcirq.QSimSimulator(seed=short) if has_qsim() else cirq.Simulator(seed=short)


def one_blas_thread() -> AbstractContextManager[object]:
    """For products of thin matrices, where more threads gain nothing and spin while they wait."""
    return _thread_pools().limit(limits=1, user_api="blas")


@functools.cache
def _thread_pools() -> threadpoolctl.ThreadpoolController:
    return threadpoolctl.ThreadpoolController()


def require_state(entries: int, work: str) -> None:
    """Refuses a state of 8-byte entries that does not fit: qsim would crash the process."""
    require_bytes(
        _COPIES * 8 * entries,
        f"The circuit is too large for memory: {work}",
        "Use fewer qubits: in blackjack, a smaller deck or --encoding strategy.",
    )


def require_memory(qubits: int) -> None:
    require_state(2**qubits, f"simulating {qubits} qubits")


def require_bytes(needed: int, work: str, advice: str) -> None:
    """Refuses work that needs more memory than is free."""
    free = free_bytes()
    if needed > free:
        raise InputError(
            f"{work} needs {needed / 2**30:,.1f} GiB, and {free / 2**30:,.1f} GiB is free. {advice}"
        )


def final_state(circuit: cirq.Circuit, qubits: Sequence[cirq.Qid]) -> np.ndarray:
    """Returns the big-endian state that a circuit makes from |0…0⟩, up to a positive factor."""
    require_memory(len(qubits))
    used = circuit.all_qubits()
    idle = [cirq.I(qubit) for qubit in qubits if qubit not in used]
    result = simulator().simulate(circuit + cirq.Circuit(idle), qubit_order=qubits)
    with warnings.catch_warnings():
        # In single precision, a long circuit's state drifts from norm 1.
        warnings.filterwarnings("ignore", message=".*norm.*")
        return result.final_state_vector


def evolved(
    state: np.ndarray, gates: Sequence[cirq.Operation], qubits: Sequence[cirq.Qid]
) -> np.ndarray:
    """Applies any matrices to a big-endian complex64 vector on qsim, and does not normalise it."""
    circuit = cirq.Circuit(gates)
    circuit.append(cirq.I.on_each(sorted(set(qubits) - circuit.all_qubits())))
    _, vector, _ = simulator().simulate_into_1d_array(circuit, None, qubits, state)
    return vector
