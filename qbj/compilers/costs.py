"""What routing costs on a processor, counted in CZs."""

from typing import NamedTuple

from qbj.devices.processors import Processor


class RoutingCosts(NamedTuple):
    """What each kind of step in `hit.routing` adds to the circuit's own CZs."""

    cz_swap: int
    move: int
    swap: int


def routing_costs(processor: Processor) -> RoutingCosts:
    merged = _cz_with_swap(processor)
    # Beside |0⟩ the CZ does nothing. A bare SWAP needs a second CZ to undo it.
    return RoutingCosts(cz_swap=merged - 1, move=merged, swap=merged + 1)


def _cz_with_swap(processor: Processor) -> int:
    """A CZ with a SWAP takes two native CZs, but only as many √iSWAPs as a CZ alone."""
    return 2 if processor.uses_cz else 1
