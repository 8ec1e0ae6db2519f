"""A chart's colours, for images and for the terminal."""

_COLORS = {
    "H": "#f4a6a0",
    "S": "#fbe88a",
    "D": "#9fd8a3",
    "P": "#9cc7f0",
    "R": "#d9d9d9",
    "I": "#fbe88a",
    "X": "#f4a6a0",
    "Y": "#cdb4f0",
    "Z": "#f7b267",
}


def code_color(code: str) -> str:
    """Returns the background for a code, to go under black text."""
    return _COLORS[code[0]]
