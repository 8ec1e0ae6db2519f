"""How the words of a command line are read, so that numbers and switches read alike on all."""

from typing import Any

from typer import BadParameter, Option
from typer.core import TyperCommand

from qbj.support.errors import shown, truth
from qbj.support.numerals import exact_number, may_be_thousands, number_advice

# Larger than any limit of a command, and small enough for a float.
_LARGEST = 10**300


def whole(*flags: str, help: str, metavar: str = "N") -> Any:
    """Declares a flag that takes a whole number, such as 1e5 or 1,000. The API checks its range."""
    return Option(*flags, parser=_whole, metavar=metavar, help=help)


def real(*flags: str, help: str, metavar: str = "X") -> Any:
    """Declares a flag that takes a number, such as 0.75, 3/4 or 75%. The API checks its range."""
    return Option(*flags, parser=_real, metavar=metavar, help=help)


def _whole(text: str) -> int:
    number = None if may_be_thousands(text) else exact_number(text)
    if number is None or number.denominator != 1:
        raise BadParameter(
            f"{shown(text)} is not a whole number, such as 1000, 1,000 or 1e3."
            + number_advice(text)
        )
    return int(number)


def _real(text: str) -> float:
    number = exact_number(text, percent=True)
    if number is None or abs(number) > _LARGEST:
        raise BadParameter(
            f"{shown(text)} is not a number, such as 0.75, 3/4 or 75%.{number_advice(text)}"
        )
    return float(number)


class Command(TyperCommand):
    """A command whose switches may be given a value: `--json=true`, `--verbose False`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        flags: dict[str, Any] = {
            flag: parameter
            for parameter in self.params
            for flag in (*parameter.opts, *parameter.secondary_opts)
            if flag.startswith("-")
        }
        plain: list[str] = []
        rest = list(args)
        while rest and rest[0] != "--":
            word = rest.pop(0)
            flag, equals, value = word.partition("=")
            if flag not in flags:
                plain.append(word)
            elif not flags[flag].is_flag:
                plain += [flag, value] if equals else [flag, *rest[:1]]
                rest = rest if equals else rest[1:]
            else:
                if not equals:
                    has_value = bool(rest) and rest[0].lower() in ("true", "false")
                    value = rest.pop(0) if has_value else "true"
                plain = _switched(plain, flag, flags[flag], value)
        return super().parse_args(ctx, plain + rest)


def _switched(words: list[str], flag: str, switch: Any, value: str) -> list[str]:
    """Adds a switch to a command line, or its opposite if its value is false."""
    if truth(f"The value of {flag}", value):
        return [*words, flag]
    if opposites := switch.secondary_opts if flag in switch.opts else switch.opts:
        return [*words, opposites[0]]
    return [word for word in words if word not in switch.opts]
