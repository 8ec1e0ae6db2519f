"""`qbj casino --player you`."""

import io
import re

import pytest

import qbj
from qbj.blackjack.casino.person import session


@pytest.fixture
def play(monkeypatch, capsys):
    """Plays with some typed lines, and returns the result and what was said."""

    def played(typed, rules="blackjack", players="you", **options):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in typed)))
        result = qbj.play_casino(rules, players=players, **{"seed": 1} | options)
        out, said = capsys.readouterr()
        assert out == ""
        return result, said

    return played


def hints(said):
    return [(name, float(value)) for name, value in re.findall(r"    (\D+?) +([-+][\d.]+)", said)]


def rules(**changes):
    return qbj.load_rules("blackjack", **changes)


@pytest.mark.parametrize(
    ("changes", "cards", "typed", "net"),
    [
        ({}, "10,9,10,8", "s", 10),
        ({}, "10,9,6,8,10", "h", -10),
        ({}, "6,9,5,8,10", "d", 20),
        ({}, "10,9,6,8", "r", -5),
        ({}, "8,9,8,8,3,10,10", "pds", 30),
        ({}, "10,A,10,10", "y", 0),
        ({}, "10,A,10,8", "ns", 10),
        ({}, "A,9,10,8", "", 15),
        ({"early_surrender": "all"}, "10,A,6,10", "ny", -5),
        ({"early_surrender": "ten"}, "10,10,6,A", "n", -10),
        ({"charlie": 4}, "2,10,3,10,2,2", "hh", 10),
        ({"peek": False, "original_bets_only": True}, "6,10,5,A,10", "d", -10),
    ],
)
def test_a_round_is_settled_by_the_casinos_rules(play, changes, cards, typed, net):
    result, said = play(typed, rules(**changes), cards=cards)
    assert (result.hands, result.players[0].net) == (1, net)
    assert said.count("q quit]") == len(typed)


def test_only_legal_choices_are_offered_and_a_typo_is_asked_again(play):
    typed = ["p", "", "z", " HIT ", "d", "stand"]
    result, said = play(typed, cards="10,9,2,8,7", bankroll=15)
    assert "you: 10,2 (12) against 9. [s stand, h hit, r surrender, ? hint, q quit]" in said
    assert "you: 10,2,7 (19) against 9. [s stand, h hit, ? hint, q quit]" in said
    assert said.count("not a choice") == 4
    assert said.count("you get 7") == said.count("Dealer turns") == 1
    assert said.rindex("q quit") < said.index("Dealer turns")
    assert (result.players[0].net, result.mistakes) == (10, ())


def test_a_hint_and_a_mistakes_cost_are_those_of_the_table(play):
    (row,) = qbj.table("blackjack", gamma=0, deal="8,8 v 6").deals
    result, said = play("?s", cards="8,6,8,10,10", table_min=20)
    names = "stand", "hit", "double", "split", "surrender"
    assert hints(said) == [(name, round(getattr(row, name), 4)) for name in names]
    (mistake,) = result.mistakes
    assert (mistake["choice"], mistake["best"]) == ("stand", "split")
    assert mistake["cost"] == pytest.approx(20 * (row.split - row.stand))


def test_insurance_and_early_surrender_are_valued_before_the_peek(play):
    (row,) = qbj.table("blackjack", gamma=0, deal="10,6 v A").deals
    _, said = play("?n?y", rules(early_surrender="all"), cards="10,A,6,9")
    natural = 95 / 309
    played_on = -natural + (1 - natural) * row.value
    expected = [(3 * natural - 1) / 2, 0, -0.5, played_on]
    assert [value for _, value in hints(said)] == pytest.approx(expected, abs=5.1e-5)


def test_a_move_can_stop_the_dealer_and_later_hints_know_it(play):
    (row,) = qbj.table("blackjack", gamma=0, deal="10,2 v 6").deals
    result, said = play("?z?s", cards="10,6,2,7,2", gamma="pi/2")
    values = dict(hints(said)[:4])
    expected = {"I": row.stand, "X": row.hit, "Y": row.e00, "Z": row.e10}
    assert values == pytest.approx(expected, abs=5.1e-5)
    assert "you play Z, and the bits are 10: you hit" in said
    # His 14 beats a hole card of 2 to 7, ties with an 8, and loses to the rest.
    wins, losses = 6 * 24 - 3, 24 + 24 + 95
    assert dict(hints(said)[6:])["stand"] == pytest.approx((wins - losses) / 308, abs=5.1e-5)
    assert result.players[0].net == 10


@pytest.mark.parametrize("options", [{}, {"gamma": 1}, {"rules": "snackjack-ethier"}])
def test_he_who_plays_like_a_seat_gets_its_cards_and_its_money(play, monkeypatch, options):
    class Stands(qbj.PlayingStrategy):
        def hard_total(self, total, up):
            return qbj.Action.STAND

        soft_total = hard_total

    def stand(situation, options):
        return next(option for option in options if option.code == 0)

    monkeypatch.setattr(session, "ask", stand)
    options = {"hands": 150, "seed": 5} | options
    ours, _ = play("", players=["you", "basic"], **options)
    theirs = qbj.play_casino(players=[qbj.Player(Stands()), "basic"], **options)
    assert [each.trace for each in ours.players] == [each.trace for each in theirs.players]
    assert ours.players[0].stderr == theirs.players[0].stderr


@pytest.mark.parametrize("ending", ["q", "end of input", "Ctrl-C"])
def test_every_way_to_leave_gives_the_result_of_the_finished_rounds(cli, monkeypatch, ending):
    lines = iter(["h", "h", "q"][: 3 if ending == "q" else 2])

    def typed():
        if (line := next(lines, None)) is None:
            raise KeyboardInterrupt if ending == "Ctrl-C" else EOFError
        return line

    monkeypatch.setattr("builtins.input", typed)
    text = cli.text("casino", "--player", "you", "--cards", "10,9,10,8,5,10,6,3,10,2", "-h", 9)
    assert "Blackjack: 1 round," in text
    assert re.search(r"you +1 +-10 ", text)
    (row,) = qbj.table("blackjack", gamma=0, deal="10,10 v 9").deals
    assert f"Your 1 mistake cost {10 * (row.stand - row.hit):.2f} " in text


def test_leaving_at_once_and_ruin_both_end_the_game(cli, play, monkeypatch, tmp_path):
    monkeypatch.setattr("sys.stdin", io.StringIO())
    flags = "--player", "you", "--cards", "10,9,10,8", "--plot", tmp_path / "bankroll.png"
    document = cli.json("casino", *flags)
    assert (document["hands"], document["players"][0]["net"], document["mistakes"]) == (0, 0, [])
    result, _ = play("ss", players=["you,bankroll=10", "basic"], cards="10,10,9,6,10,10", hands=9)
    assert (result.hands, result.players[0].ruined_at) == (1, 1)


@pytest.mark.parametrize("flags", [["you,accuracy=0.5"], ["you", "--sessions", 2]])
def test_what_a_person_cannot_do_is_refused(cli, flags):
    assert "You " in cli.error("casino", "--player", *flags)
