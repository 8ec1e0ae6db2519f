"""Reads results as Qiskit, IBM's downloads and Braket give them, as data and without their code."""

import base64
import io
import math
import zlib
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from qbj.circuits.bits import as_strings, count_rows
from qbj.support.errors import InputError, shown

MAX_UNPACKED_BYTES = 200_000_000

_REGISTER = "c"  # What the exported files call their bits.
_MAX_BITS = 4_000


class VendorCounts(NamedTuple):
    """One circuit's counts, by bit string in its vendor's own `bit_order`."""

    counts: Mapping[str, int]
    bit_order: str


class VendorReader:
    """Reads the results in one file or object, which share a limit on what they unpack to."""

    def __init__(self, source: str) -> None:
        self._source, self._room = source, MAX_UNPACKED_BYTES

    def results_of(self, job: Any) -> list[Any] | None:
        """Returns a job's result for each circuit, or None if it is no vendor's job."""
        if type(job).__name__ == "PrimitiveResult":
            return list(job)
        job = _unwrapped(job)
        found = job.get("pub_results", job.get("results")) if isinstance(job, Mapping) else None
        return found if isinstance(found, list) else None

    def shots_of(self, result: Any) -> VendorCounts | None:
        """Returns one circuit's shots, or None if they are in no vendor's form."""
        try:
            return self._shots(_unwrapped(result))
        except InputError:
            raise
        except (ValueError, TypeError, KeyError, AttributeError, zlib.error) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
            raise InputError(f"A result in {self._source} cannot be read: {cause}.") from None

    def _shots(self, result: Any) -> VendorCounts | None:
        if _has(result, "num_bits"):
            return VendorCounts(self._bit_array(result), "qiskit")
        if _has(result, "measuredQubits") or _has(result, "measured_qubits"):
            return VendorCounts(_braket_counts(_get(result, "measurements")), "cirq")
        is_pub = type(result).__name__.endswith("PubResult") or isinstance(result, Mapping)
        if not (is_pub and _has(result, "data")):
            return None
        data = _unwrapped(_get(result, "data"))
        registers = dict((data.get("fields", data) if isinstance(data, Mapping) else data).items())
        if "counts" in registers:  # From `backend.run`, which simulators still have.
            width = result.get("header", {}).get("memory_slots")
            return VendorCounts(_hex_counts(registers["counts"], width), "qiskit")
        if len(registers) != 1:
            raise ValueError(
                f"it has the registers {shown(list(registers))} in place of {_REGISTER} alone. Run "
                "the exported circuits with a sampler, and add no measurement"
            )
        return VendorCounts(self._bit_array(_unwrapped(*registers.values())), "qiskit")

    def _bit_array(self, value: Any) -> dict[str, int]:
        width = _width(_get(value, "num_bits"))
        if _has(value, "samples"):
            return _hex_counts(Counter(value["samples"]), width)
        packed = _unwrapped(_get(value, "array"))
        array = self._unpacked(packed) if isinstance(packed, str) else np.asarray(packed)
        if array.dtype != np.uint8 or array.ndim < 2 or array.shape[-1] != -(-width // 8):
            raise ValueError(f"its array does not hold shots of {width} bits")
        if math.prod(array.shape[:-2]) != 1:
            raise ValueError("it holds several sets of parameters, and an exported file has none")
        rows = np.ascontiguousarray(array).view(f"V{array.shape[-1]}").ravel()
        distinct, counts = np.unique(rows, return_counts=True)
        bits = np.unpackbits(distinct.view(np.uint8).reshape(-1, array.shape[-1]), axis=1)
        found: Counter[str] = Counter()
        for string, count in zip(as_strings(bits[:, -width:]), counts.tolist(), strict=True):
            found[string] += count
        return found

    def _unpacked(self, text: str) -> np.ndarray:
        """Reads Base64 of zlib of `numpy.save`. Only bytes are taken, so no pickle can run."""
        data = zlib.decompressobj().decompress(base64.b64decode(text), self._room + 1)
        self._room -= len(data)
        if self._room < 0:
            raise InputError(
                f"{self._source} unpacks to over {MAX_UNPACKED_BYTES / 1e6:g} MB, the limit."
            )
        file = io.BytesIO(data)
        np.lib.format.read_magic(file)
        shape, is_transposed, kind = np.lib.format.read_array_header_1_0(file)
        if kind != np.uint8:
            raise ValueError(f"its array holds {kind.name} in place of bits")
        flat = np.frombuffer(data, np.uint8, offset=file.tell())
        return flat.reshape(shape, order="F" if is_transposed else "C")


def _unwrapped(value: Any) -> Any:
    """Takes a value out of the wrapping in which IBM's JSON names its class."""
    return value["__value__"] if isinstance(value, Mapping) and "__value__" in value else value


def _has(value: Any, name: str) -> bool:
    return name in value if isinstance(value, Mapping) else hasattr(value, name)


def _get(value: Any, name: str) -> Any:
    return value[name] if isinstance(value, Mapping) else getattr(value, name)


def _width(value: Any) -> int:
    if not (isinstance(value, int | np.integer) and 0 < value <= _MAX_BITS):
        raise ValueError(f"{shown(value)} is not a number of bits")
    return int(value)


def _hex_counts(counts: Mapping[str, int], width: Any) -> dict[str, int]:
    found: Counter[str] = Counter()
    for sample, count in counts.items():
        if not 0 <= (number := int(sample, 16)) < 2 ** _width(width):
            raise ValueError(f"{shown(sample)} is no outcome of {width} bits")
        found[f"{number:0{width}b}"] += count
    return found


def _braket_counts(measurements: Any) -> dict[str, int]:
    if measurements is None:
        raise ValueError("it has probabilities in place of the shots that standard errors need")
    bits = np.asarray(measurements).astype(float)  # The local simulator writes each bit as text.
    if bits.ndim != 2 or not bits.size or not np.isin(bits, (0, 1)).all():
        raise ValueError("its measurements are not a list of bits for each shot")
    return count_rows(bits)
