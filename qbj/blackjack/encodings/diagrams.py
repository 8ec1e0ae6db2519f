"""Diagrams of a round, as text and as SVG."""

import logging
import re
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import cirq
from cirq.contrib.svg.svg import tdd_to_svg

from qbj.blackjack.encodings.paper.circuit import PaperReadout
from qbj.blackjack.encodings.paper.diagram import Panel, drawn, paper_panels
from qbj.readouts.base import Readout

_FONT = 'font-family="Arial, sans-serif"'


def to_text(circuit: cirq.Circuit, readout: Readout | None = None, width: int | None = None) -> str:
    """Draws a round. Lines longer than `width` are continued below, between two gates."""
    blocks: list[str] = []
    for title, drawer, notes in _panels(circuit, readout):
        blocks += [title, *_strips(drawer.render(horizontal_spacing=3), width), "\n".join(notes)]
    return "\n\n".join(filter(None, blocks))


def to_svg(circuit: cirq.Circuit, readout: Readout | None = None) -> str:
    # Cirq measures its labels in Arial, and Matplotlib warns for each one where that is missing.
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
    parts, width, height = [], 0.0, 0.0
    for title, drawer, notes in _panels(circuit, readout):
        for line, size in [(title, 22), *((note, 14) for note in notes)] if title else []:
            height += 2 * size
            font = f'font-size="{size}px" {_FONT}'
            parts.append(f'<text x="10" y="{height - size / 2}" {font}>{escape(line)}</text>')
        # Cirq names its font in a way that strict viewers reject, and then they draw no text.
        picture = re.sub('font-family="[^"]*"', _FONT, tdd_to_svg(drawer))
        extent = ElementTree.fromstring(picture).attrib
        parts.append(f'<g transform="translate(0 {height})">{picture}</g>')
        width, height = max(width, float(extent["width"])), height + float(extent["height"])
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}">'
        f'<rect width="100%" height="100%" fill="white" />{"".join(parts)}</svg>'
    )


def _panels(circuit: cirq.Circuit, readout: Readout | None) -> list[Panel]:
    """Follows the paper's figures for its encoding, and otherwise the final measurement's order."""
    if isinstance(readout, PaperReadout):
        return paper_panels(circuit, readout.rules)
    measured = [qubit for op in circuit[-1] for qubit in op.qubits]
    order = cirq.QubitOrder.explicit(measured, fallback=cirq.QubitOrder.DEFAULT)
    return [Panel("", drawn(circuit, order), ())]


def _strips(diagram: str, width: int | None) -> Iterator[str]:
    """Cuts a diagram where only wires cross, and repeats their names on each part."""
    length = max(map(len, diagram.splitlines()))
    lines = [line.ljust(length) for line in diagram.splitlines()]
    wires = zip(*(line for line in lines if line.rstrip().endswith(("─", "═"))), strict=True)
    gaps = [x for x, column in enumerate(wires) if set(column) <= {"─", "═"}]
    margin = start = gaps[0]
    while start < length:
        reach = start + (width or length) - margin
        later = [x for x in (*gaps, length) if x > start + 3] or [length]
        end = max((x for x in later if x <= reach), default=later[0])
        end = length if end >= length - 3 else end
        yield "\n".join((line[:margin] + line[start:end]).rstrip() for line in lines)
        start = end
