"""The page of `qbj explore`, in a real browser."""

import math
import os
import re
import shutil
from collections import Counter

import pytest
from playwright.sync_api import sync_playwright
from scipy.stats import chisquare

import qbj

BROWSER = shutil.which(os.environ.get("QBJ_BROWSER", "chromium"))
pytestmark = [pytest.mark.slow, pytest.mark.skipif(BROWSER is None, reason="no Chromium")]

# Two points off the samples, and three at which moves tie, so that noise tells which is played.
ANGLES = [(0.37, 1.21), (1.3, 0.8), (math.pi / 2, math.pi / 2), (0.0, 1.0), (1.0, 0.0)]
LETTERS = {"double": "D", "split": "P", "surrender": "R"}

# Each hand is played with the page's own buttons, and read off its table.
PLAY = """([move, hands]) => Array.from({ length: hands }, () => {
  const text = (id) => document.getElementById(id).textContent;
  const cards = (side) => [...document.querySelectorAll(`#${side}-cards [data-name]`)]
    .map((card) => card.dataset.name);
  const deal = `${cards("player")} v ${cards("dealer")}`;
  document.querySelector(`[aria-keyshortcuts=${move}]`).click();
  const hand = {
    deal, player: cards("player"), dealer: cards("dealer"), verdict: text("verdict"),
    bits: text("player-bit")[0] + text("dealer-bit")[0], account: text("account"),
    shot: document.querySelector("#account code")?.textContent,
  };
  document.getElementById("next").click();
  return hand;
})"""
BEST_MOVES = """() => [...document.querySelectorAll("#deals td b")].map((cell) => {
  const td = cell.parentNode, up = td.closest("table").rows[0].cells[td.cellIndex];
  return [`${td.parentNode.cells[0].textContent} v ${up.textContent}`, cell.textContent];
})"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER)


@pytest.fixture(scope="module")
def default():
    return qbj.explore(seed=1).html


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a document from a file. It may neither fail nor ask for anything else."""
    context = browser.new_context(offline=True, reduced_motion="reduce")
    path, faults = tmp_path / "page.html", []
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("request", lambda asked: asked.url.startswith(path.as_uri()) or faults.append(asked))

    def opened(html, address=""):
        path.write_text(html, "utf-8")
        page = context.new_page()
        page.goto(path.as_uri() + address)
        return page

    yield opened
    context.close()
    assert faults == []


def set_address(page, address):
    page.evaluate(
        """(address) => new Promise((done) => {
          addEventListener("hashchange", () => done(), { once: true });
          location.hash = address;
        })""",
        address,
    )


def number(text):
    """Reads a figure as it is shown."""
    found = re.search(r"[+−]?[\d.]+%?", text)[0].replace("−", "-")
    return float(found.rstrip("%")) / (100 if "%" in found else 1)


def shown(page, selector):
    return [number(text) for text in page.locator(selector).all_text_contents()]


def assert_agrees(page, rules, angles, **options):
    params = [{"gamma": gamma, "theta": theta} for gamma, theta in angles]
    for point in qbj.compare(rules, params=params, **options).points:
        set_address(page, f"gamma={point.gamma}&theta={point.theta}")
        table = qbj.table(rules, gamma=point.gamma, theta=point.theta)
        figures = page.locator("figcaption b")
        unrounded = [float(each.get_attribute("data-value")) for each in figures.all()]
        assert unrounded == pytest.approx([table.expectation, point.noisy], abs=2e-6)
        assert shown(page, "figcaption b") == pytest.approx(unrounded, abs=5.1e-5)
        best = {
            str(qbj.Deal(row.player, row.up)): "".join(LETTERS.get(b, b) for b in row.best)
            for row in table.deals
        }
        cells = page.evaluate(BEST_MOVES)
        assert {deal: text.replace(" ", "").replace("any", "IXYZ") for deal, text in cells} == best


def test_the_default_is_small_and_agrees_with_table_and_compare(visit, default):
    assert len(default.encode()) < 2_000_000
    page = visit(default)
    assert_agrees(page, "snackjack", ANGLES)
    # The paper's equation 13, with the bits in the order 01, 11, 00, 10.
    set_address(page, "gamma=pi/3&theta=45deg")
    expected = [1, 0, 0, 0, 0, 1, 0, 0, 3 / 8, 1 / 4, 3 / 8, 0, 1 / 4, 3 / 8, 0, 3 / 8]
    assert shown(page, "#bits tbody b") == pytest.approx(expected)


def test_six_decks_are_explored_and_the_page_says_why_it_deals_none(visit):
    made = qbj.explore("blackjack")
    page = visit(made.html)
    assert made.encoding == "strategy"
    assert "too large to play" in page.inner_text("#unplayable")
    assert page.locator("#play").count() == 0
    assert_agrees(page, "blackjack", ANGLES[::3], encoding="strategy")
    page.set_viewport_size({"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_hands_are_shots_of_the_compiled_circuit_under_noise(visit):
    rules, on = qbj.Rules(deck=(0, 1, 7)), {"device": "line:6", "depolarize": 0.03}
    page = visit(qbj.explore(rules, seed=2, **on).html, "#gamma=1&theta=1.2&device=line:6")
    hands = page.evaluate(PLAY, ["Y", 250])
    for hand in hands:
        assert hand["bits"] == hand["shot"][:2]
    won = sum(number(hand["verdict"]) for hand in hands if re.search(r"\d", hand["verdict"]))
    assert shown(page, "#won") == [won]

    (point,) = qbj.compare(rules, gamma=1, theta=1.2, strategy="Y", by_deal=True, **on).points
    expected = Counter()
    for row in point.deals:
        deal = str(qbj.Deal(row.player, row.up))
        expected[deal, True] = row.weight * row.discarded * len(hands)
        expected[deal, False] = row.weight * (1 - row.discarded) * len(hands)
        readout = qbj.compile(deal, rules=rules, strategy="Y", device=on["device"]).readout
        for hand in (hand for hand in hands if hand["deal"] == deal):
            outcome = readout.decode(hand["shot"])
            if outcome is None:
                assert hand["verdict"] == "Illegal shot: void"
                assert re.search(r"No round can end with .* flipped bits? from a", hand["account"])
            else:
                assert tuple(sorted(map(int, hand["player"]))) == outcome.player
                assert tuple(sorted(map(int, hand["dealer"]))) == outcome.dealer
                verdicts = {1: "You win: +1", 0: "A tie", -1: "Dealer wins: −1"}
                assert hand["verdict"] == verdicts[outcome.payoff]
    seen = Counter((hand["deal"], "Illegal" in hand["verdict"]) for hand in hands)
    cells = [key for key, count in expected.items() if count > 1e-6]
    assert sum(seen[deal, void] for deal, void in cells if void) > 10
    assert chisquare(*([counts[key] for key in cells] for counts in (seen, expected))).pvalue > 0.01


def test_an_illegal_shot_that_is_not_listed_still_comes(visit, monkeypatch):
    monkeypatch.setattr("qbj.blackjack.explore.shots.MAX_STRINGS", 0)
    made = qbj.explore(qbj.Rules(deck=(0, 1, 7)), device="line:6", depolarize=0.5, seed=1)
    hands = visit(made.html, "#device=line:6").evaluate(PLAY, ["X", 20])
    void = {hand["account"] for hand in hands if hand["verdict"] == "Illegal shot: void"}
    assert void == {"Noise gave bits that no round can end with."}


@pytest.mark.parametrize("device", ["ideal", "willow_pink"])
def test_many_hands_win_what_is_expected(visit, default, device):
    page = visit(default, f"#device={device}")
    classical, quantum = (
        point.ideal if device == "ideal" else point.noisy
        for point in qbj.compare(gamma=[0, "pi/2"]).points
    )
    page.evaluate("for (let n = 0; n < 80; n++) document.getElementById('hundred').click()")
    yours, *expected = shown(page, ".legend dd")
    assert expected == pytest.approx([quantum, classical], abs=5.1e-5)
    assert yours == pytest.approx(quantum, abs=3 / math.sqrt(8_000))
    page.click("#restart")
    assert page.inner_text(".headline") == "0 after 0 hands"


def test_a_phone_is_played_by_keyboard_and_read_aloud(visit, default):
    page = visit(default)
    page.set_viewport_size({"width": 320, "height": 640})
    said = page.get_by_role("status")
    cards = re.match(r"You hold (\w), (\w), .* shows (\w)", said.text_content())
    (row,) = qbj.table(deal="{},{} v {}".format(*cards.groups())).deals
    page.keyboard.press("h")
    values = [float(value) for value in (row.stand, row.hit, row.e00, row.e10)]
    assert shown(page, ".worth") == pytest.approx(values, abs=5.1e-4)
    assert page.locator(".best var").all_text_contents() == list(row.best)

    page.keyboard.press("y")
    assert said.text_content().startswith("You played Y, and the bits are 0 and 0. You stand.")
    assert page.evaluate("document.activeElement.id") == "next"
    page.keyboard.press("x")  # The hand is over.
    assert page.inner_text("#hands") == "after 1 hand"
    page.keyboard.press("Enter")
    assert page.evaluate("document.activeElement.textContent").startswith("Y")
    assert page.evaluate("document.documentElement.scrollWidth") == 320

    page.get_by_role("slider", name="Entanglement γ").press("ArrowLeft")
    page.get_by_role("combobox", name="Machine").select_option(index=1)
    assert page.url.endswith("#gamma=89deg&theta=90deg&device=willow_pink")
    box = page.locator("#ideal-map rect.axis")
    side = box.bounding_box()["width"]
    box.click(position={"x": side / 2, "y": side * 2 / 3}, force=True)
    assert re.search(r"#gamma=4[456]deg&theta=(29|30|31)deg", page.url)
    set_address(page, "gamma=nonsense&theta=0/0&device=none")
    assert page.locator(".angle").all_text_contents() == ["π/2", "π/2"]


def test_a_devices_name_stays_text_in_a_notebooks_frame(visit, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = "<!--<script>\"&amp;'</script><b id=bold>.txt"
    os.mkdir(os.path.dirname(name))
    with open(name, "w") as edges:
        edges.write("0 1\n1 2\n2 3\n")
    made = qbj.explore(qbj.Rules(deck=(0, 0, 8)), device=name)
    frame = visit(f'<meta charset="utf-8">{made._repr_html_()}').frame_locator("iframe")
    frame.get_by_role("combobox").select_option(index=1)
    assert frame.locator("figcaption .device").inner_text() == f"{name}, simulated"
    assert frame.locator("#bold").count() == 0
    frame.get_by_role("button", name="I stand").click()
    assert frame.locator("#verdict").inner_text() == "A tie"
