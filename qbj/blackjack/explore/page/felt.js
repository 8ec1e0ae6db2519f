// Shows a hand on the table, and says it to a screen reader.

import { bets, byId, DEALER_DOES, html, PLAYER_DOES } from "./drawing.js";

// Suits play no part in the game. They only tell equal cards apart.
const SUITS = ["♠", "♥", "♣", "♦"].map((suit) => `${suit}\ufe0e`);

function card(name, suit, turn) {
  const pips = Array.from({ length: Number(name) || 1 }, () => html("i", {}, SUITS[suit]));
  const face = { class: `card ${suit % 2 ? "red" : ""}`, "data-name": name };
  return html(
    "li",
    turn ? { ...face, "data-drawn": "", style: `--turn: ${turn}` } : face,
    html("b", {}, name),
    html("span", { class: "pips", "aria-hidden": true }, ...pips),
    html("b", { "aria-hidden": true }, name),
  );
}

/** Lays out the deal's three cards, and then those of an ending one after another. */
function layOut(deal, ending) {
  const hands = { player: [], dealer: [] };
  const copies = {};
  const add = (side, name, turn) => {
    copies[name] = (copies[name] ?? -1) + 1;
    hands[side].push(card(name, copies[name] % SUITS.length, turn));
  };
  const sides = Object.keys(hands);
  let turn = 0;
  for (const side of sides) for (const name of deal[side].cards) add(side, name, 0);
  for (const side of ending ? sides : []) {
    for (const name of ending[side].cards.slice(hands[side].length)) add(side, name, ++turn);
  }
  if (!ending) hands.dealer.push(html("li", { class: "card back", "aria-label": "face down" }));
  for (const side of sides) {
    byId(`${side}-cards`).replaceChildren(...hands[side]);
    byId(`${side}-total`).textContent = (ending ?? deal)[side].total;
  }
  byId("table").style.setProperty("--turns", turn);
}

function showBit(side, bit, meaning) {
  const [value, label] = byId(`${side}-bit`).children;
  value.textContent = bit;
  label.textContent = meaning;
}

function call(state, verdict, ...account) {
  byId("table").dataset.state = state;
  byId("verdict").textContent = verdict;
  byId("account").replaceChildren(...account);
}

export function say(text) {
  byId("spoken").textContent = text;
}

const spokenHand = ({ cards, total }) => `${cards.join(", ")}, which makes ${total}`;

export function showDeal(deal) {
  layOut(deal);
  showBit("player", "?", "Your bit");
  showBit("dealer", "?", "Dealer’s bit");
  call("dealt", "Your move", "Choose a gate for your qubit.");
  say(`You hold ${spokenHand(deal.player)}. The dealer shows ${deal.dealer.cards}. Your move.`);
}

/** Writes a shot's bits, with a box around each that differs from the nearest legal string. */
function shotBits({ string, nearest }) {
  const bits = [...string].map((bit, at) =>
    nearest?.flips.includes(at) ? html("mark", {}, bit) : bit,
  );
  return html("code", {}, ...bits);
}

function whyIllegal(shot) {
  if (!shot.string) return ["Noise gave bits that no round can end with."];
  const { flips, ending } = shot.nearest;
  const flipped = flips.length > 1 ? `${flips.length} flipped bits` : "one flipped bit";
  const nearest = ["a loss", "a tie", "a win"][Math.sign(ending.payoff) + 1];
  return ["No round can end with ", shotBits(shot), `: noise left it ${flipped} from ${nearest}.`];
}

export function showShot(deal, move, shot) {
  const { ending, string } = shot;
  const [player, dealer] = shot.strategyBits.map((place) => string?.[place]);
  const meanings = [`You ${PLAYER_DOES[player]}`, `Dealer ${DEALER_DOES[dealer]}`];
  layOut(deal, ending);
  if (string) {
    showBit("player", player, meanings[0]);
    showBit("dealer", dealer, meanings[1]);
  }
  if (!ending) {
    call("void", "Illegal shot: void", ...whyIllegal(shot));
    say(`You played ${move}. ${byId("account").textContent} The hand is void.`);
    return;
  }
  const sign = Math.sign(ending.payoff) + 1;
  const verdict = `${["Dealer wins", "A tie", "You win"][sign]}${sign === 1 ? "" : `: ${bets(ending.payoff)}`}`;
  const state = ["lost", "tied", "won"][sign];
  call(state, verdict, "You played ", html("var", {}, move), ". The shot: ", shotBits(shot));
  say(
    `You played ${move}, and the bits are ${player} and ${dealer}. ${meanings.join(". ")}. ` +
      `You hold ${spokenHand(ending.player)}. She holds ${spokenHand(ending.dealer)}. ${verdict}.`,
  );
}
