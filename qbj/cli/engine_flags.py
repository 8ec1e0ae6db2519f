"""The flags that choose a calibration of the Quantum Engine's processor."""

from typing import Annotated

from typer import Option

Snapshot = Annotated[
    str | None, Option("--snapshot", metavar="ID", help="Pin the processor's snapshot.")
]
Config = Annotated[
    str | None, Option("--config", metavar="NAME", help="Pin the config within the snapshot.")
]
Recalibrated = Annotated[
    str | None,
    Option(
        "--recalibrated",
        metavar="continue|restart",
        help="After a recalibration: go on with the earlier circuits, or pay for a new run.",
    ),
]
