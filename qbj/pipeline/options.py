"""The options of a run on a device, declared once for every function that takes them."""

import dataclasses
import functools
import inspect
import textwrap
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from qbj.support.errors import whole_number
from qbj.support.files import FilePath
from qbj.support.seeds import resolve_seed

if TYPE_CHECKING:  # A function that may run on a device must not wait for Cirq until it does.
    import cirq

    from qbj.compilers.transforming import Transformer
    from qbj.devices.processors import DeviceLike
    from qbj.mitigation.methods import MitigationLike

MAX_WORKERS = 256

Function = TypeVar("Function", bound=Callable[..., Any])


def _option(doc: str, default: Any = None) -> Any:
    return dataclasses.field(default=default, metadata={"doc": doc})


@dataclasses.dataclass(frozen=True, kw_only=True)
class RunOptions:
    """Where and how to run, as the user gave it. `open_pipeline` checks it."""

    device: "DeviceLike | None" = _option(
        "`willow_pink` (the default), `weber`, `rainbow`, `line:N`, `grid:RxC`, a Cirq device with "
        "`cirq.GridDeviceMetadata`, or any file or object that `load_calibration` takes."
    )
    noise: "cirq.NoiseModel | None" = _option("A noise model in place of the device's own.")
    depolarize: float | None = _option(
        "The error rate of each two-qubit gate, on a device with no noise of its own."
    )
    noise_scale: float | None = _option("Multiplies every error rate, on the same circuits.")
    latency: float | None = _option(
        "The wait in nanoseconds between a measurement and a gate that depends on it; by default, "
        "500. Every qubit decays meanwhile."
    )
    transformer: "Transformer | None" = _option(
        "A Cirq transformer, applied to each compiled circuit."
    )
    shots: int | None = _option(
        "Shots for each circuit at each point; None gives exact noisy probabilities."
    )
    seed: int | None = _option("Makes a run with shots repeat exactly.")
    mitigation: "MitigationLike | None" = _option("A list of `Mitigation` methods.")
    measure_readout: bool = _option(
        "Whether to measure the readout errors with further circuits, in place of trusting the "
        "calibration. A sampler's are measured anyway, if they are needed and not known. "
        "Needs `shots`.",
        False,
    )
    out: FilePath | None = _option(
        "A folder of records. Only what it lacks is computed, and all its shots are used."
    )
    recompile: bool = _option(
        "Whether to compile anew, although `out` holds circuits for this run.", False
    )
    dry_run: bool = _option(
        "Whether only to return a `RunCost` of what is missing, running and writing nothing.", False
    )
    workers: int = _option("The number of local processes.", 1)
    scheduler: str | None = _option(
        "The address of a Dask scheduler, such as `tcp://127.0.0.1:8786`."
    )
    sampler: "cirq.Sampler | None" = _option(
        "Runs the circuits in place of the noise model, which then serves only as the "
        "calibration. Needs `shots`."
    )
    sampler_name: str | None = _option(
        "Tells samplers apart in the records. Needed to add to a folder's shots of the same "
        "class, unless qbj can see the sampler's noise."
    )
    project: str | None = _option(
        "A Google Cloud project, to run on its Quantum Engine. Needs `shots`."
    )
    processor: str | None = _option(
        "That engine's processor, whose own device and calibration are used."
    )
    snapshot: str | None = _option(
        "The id of the processor's snapshot to run under; by default, the current one."
    )
    config: str | None = _option(
        "The name of the config within that snapshot; by default, the processor's own."
    )
    recalibrated: str | None = _option(
        "What to do if the shots in `out` are of an earlier calibration: `continue` with its "
        "circuits, or `restart` and pay for every shot again."
    )

    def __post_init__(self) -> None:
        # These two may be given with no device, and then nothing else would look at them.
        resolve_seed(self.seed)
        object.__setattr__(self, "workers", whole_number("workers", self.workers, 1, MAX_WORKERS))

    @property
    def is_on_engine(self) -> bool:
        return self.project is not None or self.processor is not None

    @property
    def wants_device(self) -> bool:
        """Whether any option is given that means nothing without a device."""
        fields = (f for f in dataclasses.fields(self) if f.name not in ("seed", "workers"))
        return any(getattr(self, field.name) is not field.default for field in fields)


_FIELDS = {field.name: field for field in dataclasses.fields(RunOptions)}

EVERY_OPTION = tuple(_FIELDS)
RAW_OPTIONS = tuple(name for name in _FIELDS if name != "mitigation")
"""For a game whose score is never corrected."""
MODEL_OPTIONS = ("device", "noise", "depolarize", "noise_scale", "transformer")
"""For a game that needs the exact probabilities of a noise model, and keeps no records."""


def signature_with(function: Callable[..., Any], options: Mapping[str, Any]) -> inspect.Signature:
    """Returns a function's signature with some options, given by their types, for its `**`."""
    own, kind = inspect.signature(function), inspect.Parameter.KEYWORD_ONLY
    added = [
        inspect.Parameter(name, kind, default=_FIELDS[name].default, annotation=annotation)
        for name, annotation in options.items()
    ]
    return own.replace(parameters=[*list(own.parameters.values())[:-1], *added])


def takes_options(*names: str) -> Callable[[Function], Function]:
    """Puts some run options in place of a function's `**options`, in its signature and its Args."""

    def decorate(function: Function) -> Function:
        fields = [_FIELDS[name] for name in names]
        signature = signature_with(function, {field.name: field.type for field in fields})

        @functools.wraps(function)
        def checked(*args: Any, **kwargs: Any) -> Any:
            for name in kwargs.keys() - signature.parameters.keys():
                raise TypeError(
                    f"{function.__name__}() got an unexpected keyword argument {name!r}"
                )
            return function(*args, **kwargs)

        described = "".join(
            textwrap.fill(
                f"{f.name}: {f.metadata['doc']}",
                96,
                initial_indent="\n    ",
                subsequent_indent=" " * 8,
            )
            for f in fields
        )
        doc = inspect.getdoc(function) or ""
        checked.__doc__ = doc.replace("\n\nReturns:", f"{described}\n\nReturns:")
        checked.__signature__ = signature  # type: ignore[attr-defined]
        return cast(Function, checked)

    return decorate
