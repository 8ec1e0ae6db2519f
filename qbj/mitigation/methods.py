"""Lists of mitigation methods: reading them from arguments, and what they need together."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeAlias

import cirq

from qbj.mitigation.base import Mitigation
from qbj.mitigation.extrapolation import Extrapolation
from qbj.mitigation.postselection import Postselection
from qbj.mitigation.readout_correction import ReadoutCorrection
from qbj.support.errors import InputError, listed, shown, truth

MitigationLike: TypeAlias = Mitigation | Iterable[Mitigation]


def read_mitigation(
    mitigation: MitigationLike | None,
    correct_readout: bool = True,
    discard_illegal: bool = True,
    extrapolate: bool = False,
) -> tuple[Mitigation, ...]:
    """Returns the methods that are listed or, if there is no list, those that the flags turn on."""
    correct_readout = truth("correct_readout", correct_readout)
    discard_illegal = truth("discard_illegal", discard_illegal)
    extrapolate = truth("extrapolate", extrapolate)
    if mitigation is None:
        flags = [
            (correct_readout, ReadoutCorrection()),
            (discard_illegal, Postselection()),
            (extrapolate, Extrapolation()),
        ]
        return tuple(method for is_on, method in flags if is_on)
    if not correct_readout or not discard_illegal or extrapolate:
        raise InputError(
            "mitigation lists every method, so leave out correct_readout, discard_illegal and "
            "extrapolate."
        )
    methods = tuple(listed("mitigation", mitigation, "[qbj.Postselection()]"))
    if not all(isinstance(method, Mitigation) for method in methods):
        raise InputError(
            "mitigation must list instances of qbj.Mitigation, such as "
            f"[qbj.ReadoutCorrection(), qbj.Postselection()]; not {shown(mitigation)}."
        )
    if sum(isinstance(method, Extrapolation) for method in methods) > 1:
        raise InputError("Extrapolate once, with all the factors: qbj.Extrapolation((1, 3, 5)).")
    return methods


def needs_readout_errors(method: Mitigation) -> bool:
    """Whether a method may look at readout errors, which only its `adjust` is shown."""
    return type(method).adjust not in (Mitigation.adjust, Postselection.adjust)


def variants_of(
    methods: Sequence[Mitigation],
) -> Mapping[str, Callable[[cirq.Circuit], cirq.AbstractCircuit]]:
    """Returns a transformer for each further circuit that some methods need."""
    variants: dict[str, Callable[[cirq.Circuit], cirq.AbstractCircuit]] = {}
    for method in methods:
        for name, transformer in method.variants().items():
            if not (name and isinstance(name, str) and callable(transformer)):
                raise InputError(
                    f"{type(method).__name__}.variants must map names to transformers."
                )
            if variants.setdefault(name, transformer) != transformer:
                raise InputError(f"Two mitigation methods call different circuits {name!r}.")
    return variants
