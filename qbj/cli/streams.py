"""Output that survives where it is sent: a narrow encoding, a full disk, a closed pipe."""

import codecs
import contextlib
import io
import os
import sys
import unicodedata
from collections.abc import Iterator

from qbj.support.errors import InputError
from qbj.support.files import cause_of

_HANDLER = "qbj.spelled"
_WIRE = "─"

_SIGNS = dict.fromkeys("─━−–—", "-") | dict.fromkeys("│┃║", "|") | {"═": "="}
_SIGNS |= {"×": "x", "·": "*", "⟩": ">", "⟨": "<", "≈": "~", "’": "'", "‘": "'"}
_WORDS = {"†": "^-1", "±": "+/-", "≤": "<=", "≥": ">=", "≠": "!=", "→": "->", "√": "sqrt"}
_WORDS |= {"²": "^2", "°": "deg", "⊗": "(x)"}
_IN_DIAGRAMS = {"†": "'", "⊗": "x", "√": "v", "²": "2"}


def encodable(text: str) -> str:
    """Returns text as stdout will write it, so that columns can be laid out for that."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text if text.isascii() else text.encode(encoding, _HANDLER).decode(encoding)


@contextlib.contextmanager
def guarded() -> Iterator[None]:
    """Spells what the streams cannot encode, and makes a failure of the system an InputError."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=_HANDLER)
    try:
        try:
            yield
        finally:
            _flush()
    except BrokenPipeError:
        sys.exit(1)  # The reader, such as `head`, has seen enough.
    except OSError as error:
        target = "write the output" if error.filename is None else f"use {str(error.filename)!r}"
        raise InputError(f"Cannot {target}: {cause_of(error)}.") from None


def _flush() -> None:
    try:
        if sys.stdout is not None:
            sys.stdout.flush()
    except OSError:
        # Python would try again as it exits, and complain a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def _spell(error: UnicodeError) -> tuple[str, int]:
    """Writes γ as gamma. In a circuit diagram it is g, so that the wires stay in line."""
    assert isinstance(error, UnicodeEncodeError)
    is_diagram = _WIRE in error.object
    characters = error.object[error.start : error.end]
    if is_diagram:
        return "".join(_IN_DIAGRAMS.get(c) or _spelled(c)[0] for c in characters), error.end
    return "".join(map(_spelled, characters)), error.end


def _spelled(character: str) -> str:
    if spelling := _SIGNS.get(character) or _WORDS.get(character):
        return spelling
    name = unicodedata.name(character, "")
    if name.startswith("BOX DRAWINGS"):
        return "+"
    if name.startswith("GREEK"):
        return name.split()[-1].lower()
    plain = unicodedata.normalize("NFKD", character.replace("⁻", "^-"))
    return plain.encode("ascii", "ignore").decode() or "?"


codecs.register_error(_HANDLER, _spell)
