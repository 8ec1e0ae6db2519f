"""`qbj explore`: a page on which to play the game and turn its angles."""

import contextlib
import dataclasses
import html
from collections.abc import Sequence
from typing import Any

from qbj.blackjack.exact.rule_files import RulesLike, load_rules
from qbj.blackjack.exact.rules import Rules
from qbj.blackjack.explore.assembly import assemble
from qbj.blackjack.explore.tables import page_tables
from qbj.devices.processors import DeviceLike
from qbj.pipeline.options import RunOptions, takes_options
from qbj.pipeline.wiring import open_pipeline
from qbj.support.display import short_repr
from qbj.support.documents import OMITTED, as_json, field_values
from qbj.support.errors import InputError
from qbj.support.files import FilePath, prepare_outputs, write_file
from qbj.support.seeds import resolve_seed

MAX_DEVICES = 8


@dataclasses.dataclass(frozen=True, repr=False)
class Page:
    """One HTML document that needs no other file and no network. A notebook shows it inline.

    Attributes:
        devices: The devices whose noise it holds, beside the ideal game.
        encoding: `rank` if it deals hands. With `strategy` it only explores, and its devices run
            the two strategy qubits alone.
        html: The document.
    """

    rules: Rules
    devices: tuple[str, ...]
    encoding: str
    html: str = dataclasses.field(metadata=OMITTED)

    def save(self, path: FilePath) -> None:
        """Writes the page to a file."""
        write_file(path, self.html)

    def to_dict(self) -> dict[str, Any]:
        """Returns the document that `qbj explore --json` prints."""
        return as_json(field_values(self), float)

    def __repr__(self) -> str:
        return short_repr("Page", field_values(self))

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and keys apart from the notebook's.
        return (
            '<iframe title="Quantum blackjack" style="width: 100%; height: 54rem; border: 0" '
            'sandbox="allow-scripts allow-popups allow-popups-to-escape-sandbox" '
            f'srcdoc="{html.escape(self.html)}"></iframe>'
        )


@takes_options("noise", "depolarize", "noise_scale")
def explore(
    rules: RulesLike = "snackjack",
    *,
    out: FilePath | None = None,
    device: DeviceLike | Sequence[DeviceLike] | None = None,
    seed: int | None = None,
    **options: Any,
) -> Page:
    """Makes a web page on which to play hands and move γ and θ, ideally and on devices' models.

    Args:
        rules: A preset's name, a TOML file or a `Rules`. A game that is too large to play in the
            page can still be explored.
        out: A file to write the page to.
        device: Any device that `compare` takes, or a list of up to 8; by default, `willow_pink`.
        seed: Makes the page deal the same hands whenever it is opened.

    Returns:
        The page.

    Raises:
        InputError: If an argument is not understood, or `out` cannot be written.

    Example:
        >>> page = qbj.explore(qbj.Rules(deck=(0, 0, 8)), device="line:4", depolarize=0.01)
        >>> page.save("table.html")
        >>> page.devices
        ('line:4',)
    """
    rules, seed = load_rules(rules), None if seed is None else resolve_seed(seed)
    devices = list(device) if isinstance(device, list | tuple) else [device]
    if not 1 <= len(devices) <= MAX_DEVICES:
        raise InputError(f"A page holds 1 to {MAX_DEVICES} devices, not {len(devices):,}.")
    prepare_outputs(out)
    with contextlib.ExitStack() as stack:
        pipelines = [
            stack.enter_context(open_pipeline(RunOptions(device=each, **options)))
            for each in devices
        ]
        tables = page_tables(rules, pipelines)
    names = tuple(machine["name"] for machine in tables["machines"][1:])
    # A number in a script has 53 bits, and the page's generator takes 32.
    document = assemble(tables | {"seed": None if seed is None else seed % 2**32})
    page = Page(rules, names, tables["encoding"], document)
    if out is not None:
        page.save(out)
    return page
