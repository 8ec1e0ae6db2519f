// The player's turn: dealing, the four moves and the hint.

import { byId, html, PLAYER_DOES, setText, signed } from "./drawing.js";
import { say, showDeal, showShot } from "./felt.js";
import { onSetting, setting } from "./setting.js";
import { bestActions, drawDeal, drawShot, ideal, lookUp, tables } from "./tables.js";
import { book, drawWinnings, forgetWinnings, startWinnings } from "./winnings.js";

const turn = { deal: 0, lastMove: 0, isOpen: true, hints: false };
let randomState = tables.seed ?? Math.random() * 2 ** 32;

/** Returns a number from 0 to 1: a counter, scrambled by MurmurHash3's finalizer. */
function random() {
  randomState = (randomState + 0x9e3779b9) >>> 0;
  let bits = Math.imul(randomState ^ (randomState >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}

const moveButtons = tables.moves.map((name) =>
  html(
    "button",
    { type: "button", "aria-keyshortcuts": name },
    html("var", {}, name),
    html("small"),
    html("span", { class: "worth" }),
  ),
);

/** Says what a move most often does in the ideal game. */
function usualEffect(chances) {
  const most = Math.max(...chances);
  const bits = chances.findIndex((chance) => chance > most - 1e-4);
  const effect = `${PLAYER_DOES[bits >> 1]}${bits & 1 ? "" : ", stop her"}`;
  return most > 0.995 ? effect : `${(100 * most).toFixed()}% ${effect}`;
}

function showMoves() {
  const chances = lookUp(ideal.bits, setting);
  const values = lookUp(setting.machine.values, setting).map((each) => each[turn.deal]);
  moveButtons.forEach((button, move) => {
    const [, effect, worth] = button.children;
    const isBest = values[move] > Math.max(...values) - 1e-6;
    setText(effect, usualEffect(chances[move]));
    setText(worth, turn.hints ? `${signed(values[move], 3)}${isBest ? " best" : ""}` : "");
    button.classList.toggle("best", turn.hints && isBest);
    button.classList.toggle("played", !turn.isOpen && move === turn.lastMove);
    button.disabled = !turn.isOpen;
  });
  byId("next").disabled = turn.isOpen;
}

function nextHand() {
  Object.assign(turn, { deal: drawDeal(random()), isOpen: true });
  showDeal(tables.deals[turn.deal]);
  showMoves();
}

function shoot(deal, move) {
  const shot = drawShot(setting, deal, move, random());
  book(shot.ending?.payoff ?? 0);
  return shot;
}

function playMove(move) {
  Object.assign(turn, { lastMove: move, isOpen: false });
  showShot(tables.deals[turn.deal], tables.moves[move], shoot(turn.deal, move));
  showMoves();
  drawWinnings();
  byId("next").focus({ preventScroll: true });
}

function playHundred() {
  const best = bestActions(setting);
  for (let hand = 0; hand < 100; hand++) {
    const deal = drawDeal(random());
    shoot(deal, best[deal].move);
  }
  drawWinnings();
  say(`Your winnings are ${byId("won").textContent} ${byId("hands").textContent}.`);
}

function toggleHints() {
  turn.hints = !turn.hints;
  byId("hint").setAttribute("aria-pressed", turn.hints);
  showMoves();
  const worths = moveButtons.map(({ children: [name, , worth] }) => [name, worth]);
  if (turn.hints) say(worths.map((parts) => parts.map((p) => p.textContent).join(" ")).join(", "));
}

/** A letter presses its button, unless the focus is on something outside the game. */
function pressByKey(event) {
  const isInGame = event.target === document.body || byId("play").contains(event.target);
  if (!isInGame || event.ctrlKey || event.altKey || event.metaKey || event.repeat) return;
  const buttons = [...byId("table").querySelectorAll("button")];
  buttons.find((b) => b.getAttribute("aria-keyshortcuts") === event.key.toUpperCase())?.click();
}

export function startPlay() {
  byId("moves").append(...moveButtons);
  for (const [move, button] of moveButtons.entries()) {
    button.addEventListener("click", () => playMove(move));
  }
  byId("next").addEventListener("click", () => {
    nextHand();
    moveButtons[turn.lastMove].focus({ preventScroll: true });
  });
  byId("restart").addEventListener("click", () => {
    forgetWinnings();
    drawWinnings();
    nextHand();
  });
  byId("hint").addEventListener("click", toggleHints);
  byId("hundred").addEventListener("click", playHundred);
  document.addEventListener("keydown", pressByKey);
  onSetting(showMoves);
  startWinnings();
  nextHand();
}
