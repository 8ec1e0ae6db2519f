"""A six-deck chart, and ways to write it down."""

UPS = ["2", "3", "4", "5", "6", "7", "8", "9", "10", "A"]

HARD = {
    8: "H H H H H H H H H H",
    9: "H Dh Dh Dh Dh H H H H H",
    10: "Dh Dh Dh Dh Dh Dh Dh Dh H H",
    11: "Dh Dh Dh Dh Dh Dh Dh Dh Dh H",
    12: "H H S S S H H H H H",
    13: "S S S S S H H H H H",
    14: "S S S S S H H H H H",
    15: "S S S S S H H H Rh H",
    16: "S S S S S H H Rh Rh Rh",
    17: "S S S S S S S S S S",
}
SOFT = {
    2: "H H H Dh Dh H H H H H",
    3: "H H H Dh Dh H H H H H",
    4: "H H Dh Dh Dh H H H H H",
    5: "H H Dh Dh Dh H H H H H",
    6: "H Dh Dh Dh Dh H H H H H",
    7: "S Ds Ds Ds Ds S S H H H",
    8: "S S S S S S S S S S",
}
PAIRS = {
    "2": "Ph Ph P P P P H H H H",
    "3": "Ph Ph P P P P H H H H",
    "4": "H H H Ph Ph H H H H H",
    "5": "Dh Dh Dh Dh Dh Dh Dh Dh H H",
    "6": "Ph P P P P H H H H H",
    "7": "P P P P P P H H H H",
    "8": "P P P P P P P P P P",
    "9": "P P P P P S P P S S",
    "10": "S S S S S S S S S S",
    "A": "P P P P P P P P P P",
}


def written(
    separator=",",
    hard=str,
    soft="A{}".format,
    pair="{0}{0}".format,
    corners=("hand", None, None),
    ups=UPS,
    codes=None,
):
    """Returns the chart's text. A corner of None leaves out that block's header."""
    lines = []
    for corner, label, rows in zip(corners, (hard, soft, pair), (HARD, SOFT, PAIRS), strict=True):
        if corner is not None:
            lines.append(separator.join([corner, *ups]))
        for key, row in rows.items():
            cells = dict(zip(UPS, row.split(), strict=True))
            ordered = [cells[{"11": "A", "T": "10", "K": "10"}.get(up, up)] for up in ups]
            lines.append(separator.join([label(key), *((codes or {}).get(c, c) for c in ordered)]))
    return "\n".join(lines) + "\n"
