"""The flags that say where a run happens, and what is said of it afterwards."""

from pathlib import Path
from typing import Annotated

from typer import Option

from qbj.cli.parsing import whole
from qbj.support.progress import notice

Out = Annotated[Path | None, Option("--out", metavar="DIR", help="Keep and reuse records here.")]
Workers = Annotated[int, whole("--workers", help="Local processes.")]
Scheduler = Annotated[
    str | None, Option("--scheduler", metavar="tcp://HOST:PORT", help="Use Dask.")
]
Project = Annotated[str | None, Option("--project", metavar="ID", help="Use Google's engine.")]
Processor = Annotated[
    str | None, Option("--processor", metavar="ID", help="The engine's processor.")
]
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


def tell_of_run(computed: int, out: Path | None, used_seed: int | None, seed: int | None) -> None:
    if out is not None:
        notice(f"Computed {computed:,} tasks; the records are in {out}")
    if used_seed is not None and seed is None:
        notice(f"The seed was {used_seed}")
