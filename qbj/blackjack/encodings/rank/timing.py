"""A design's two-qubit gates, and the layer in which each runs."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from qbj.blackjack.encodings.rank.design import BRIDGE, RECODE, WALK, Chain, Design, stages


class Link(NamedTuple):
    """A step's CZ or one of its CNOTs.

    Attributes:
        target: The site of the chain's own qubit, or of a CNOT's target.
        control: The other site.
        mask: What the control holds.
        chain: The number of its chain.
        gate: The number of its first gate in the chain, or −1 for a CNOT.
        gates: How many of the chain's gates it has.
        swaps: Whether the two qubits trade places.
        flips: Whether an X follows the CNOT, so that its target's likelier value is 0.
    """

    target: int
    control: int
    mask: int
    chain: int
    gate: int = -1
    gates: int = 0
    swaps: bool = False
    flips: bool = False


class Timed(NamedTuple):
    """A link, its first layer, and the layer after its last. Layer 0 is the measurement."""

    start: int
    end: int
    link: Link


def timed_links(design: Design, exact_length: Callable[[Link], int]) -> list[Timed]:
    """Runs each link as late as it can, since a qubit in |0⟩ cannot decay; the earliest is first.

    Args:
        design: The design.
        exact_length: Gives the native gates in a link that is not made of bare Sycamore gates.
    """
    links = [link for number, chain in enumerate(design.chains) for link in _links(chain, number)]
    # Layers are counted backwards here. A site's busy layers are the bits of a number.
    busy: dict[int, int] = defaultdict(int)
    changed: dict[int, int] = defaultdict(int)
    timed = []
    for link in reversed(links):
        is_bare = link.gate >= 0 and design.chains[link.chain].uses_sycamore
        length = link.gates if is_bare else exact_length(link)
        # Links that only read a control commute, so one may fill a gap between the others.
        control = busy[link.control].bit_length() if link.swaps else changed[link.control]
        layer = max(busy[link.target].bit_length(), control)
        while busy[link.control] >> layer & (1 << length) - 1:
            layer += 1
        for site in (link.target, link.control):
            busy[site] |= (1 << length) - 1 << layer
        changed[link.target] = layer + length
        if link.swaps:
            changed[link.control] = layer + length
        timed.append(Timed(-layer - length, -layer, link))
    return sorted(timed)


def opening_end(design: Design, timed: list[Timed]) -> int:
    """The first layer in which a strategy qubit is needed."""
    needs = (start for start, _, link in timed if {link.target, link.control} & {*design.coupler})
    return min(needs, default=0)


def _links(chain: Chain, number: int) -> list[Link]:
    links = []
    gate = 0
    for step, (at, masks) in zip(
        chain.steps, stages(chain.start, chain.steps, chain.layout), strict=False
    ):
        own = Link(
            at, step.near, step.mask, number, gate, chain.gates_in(step), swaps=step.kind == WALK
        )
        gate += own.gates
        if step.kind not in (RECODE, BRIDGE):
            links.append(own)
            continue
        held = (
            chain.patterns.held(mask)[0] for mask in (masks[step.near], masks[step.far], step.mask)
        )
        cnot = Link(
            step.near, step.far, masks[step.far], number, flips=sum(map(int, held)) % 2 == 1
        )
        links += [cnot, own, cnot] if step.kind == BRIDGE else [cnot, own]
    return links
