"""`qbj coop`."""

import functools
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import qbj
from qbj.blackjack.exact.cards import card_name, hand_name
from qbj.cli import options, output
from qbj.cli.run_flags import run_and_show, takes_flags
from qbj.pipeline.options import RAW_OPTIONS
from qbj.reports.text import run_title

if TYPE_CHECKING:
    from qbj.blackjack.questions.coop.result import CoopCard

_CLASSICAL_ACTIONS = {(): "stand", (0,): "hit on 0", (1,): "hit on 1", (0, 1): "hit"}


@takes_flags(*RAW_OPTIONS)
def run(
    up: Annotated[str, Option(metavar="CARD", help="Bob's up card.")],
    dealer: Annotated[str, Option(metavar="CARD", help="The dealer's up card.")],
    shoe: Annotated[str, Option(metavar="CARDS", help="Three cards or more, such as A,A,8,10.")],
    rules: Annotated[
        str | None,
        Option(metavar="NAME|FILE", help="By default, blackjack with hit_soft=true."),
    ] = None,
    settings: options.Settings = None,
    csv: options.Csv = None,
    as_json: options.Json = False,
    **flags: Any,
) -> None:
    """Two players who share one bit, with and without entanglement."""
    from qbj.blackjack.exact.rule_files import load_rules, parse_settings
    from qbj.blackjack.questions.coop.game import COOP_RULES

    game = load_rules(COOP_RULES if rules is None else rules, **parse_settings(settings or []))
    coop = functools.partial(qbj.coop, up, dealer, shoe, rules=game)
    run_and_show(coop, flags, _print_game, None, csv, as_json)


def _print_game(result: "qbj.Coop") -> None:
    game = result.rules
    output.print_table(
        f"Bob shows {card_name(result.up)} and the dealer {card_name(result.dealer)}; the shoe is "
        f"{hand_name(result.shoe)}. The dealer {'hits' if game.hit_soft else 'stands on'} soft "
        f"{game.dealer_stands}.",
        ["card", "classical: Alice sends", "Bob", "hyperbit: Alice", "Bob"],
        map(_strategies, result.cards),
    )
    names = ["classical", "hyperbit", "unlimited", "circuit"]
    values = [[name, f"{getattr(result, name):+.9f}"] for name in names]
    if result.device is not None:
        values.append([run_title("circuit", result.device, result.sampler), f"{result.noisy:+.9f}"])
    output.print_table("", ["strategy", "Bob's expectation"], values)
    print(_verdict(result))


def _strategies(row: "CoopCard") -> list[str]:
    alice = f"Rz({-row.alpha_azimuth:+.4f}) " if row.alpha_azimuth else ""
    bob = f"Rz({row.beta_azimuth:+.4f}) " if row.beta_azimuth else ""
    return [
        card_name(row.card),
        str(row.classical_bit),
        _CLASSICAL_ACTIONS[row.classical_hits_on],
        f"{alice}Ry({0.0 - row.alpha:+.4f})",
        row.action if row.beta is None else f"{bob}Ry({0.0 - row.beta:+.4f}), hit if equal",
    ]


def _verdict(result: "qbj.Coop") -> str:
    if not result.advantage:
        return "Entanglement gives no advantage in this game."
    text = (
        f"Entanglement adds {result.advantage:.9f}, with vectors in {result.dimensions} "
        f"dimensions. The dual bound is {result.bound - result.hyperbit:.0e} above that."
    )
    if result.noisy is None:
        return text
    outcome = "survives" if result.survives else "does not survive"
    return f"{text}\nThe advantage {outcome} the noise: {result.noisy - result.classical:+.9f}."
