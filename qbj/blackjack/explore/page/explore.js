// What the sliders move: the chances of the bits, each deal's best move, and the two maps.

import { byId, DEALER_DOES, html, PLAYER_DOES, percent, setText, signed } from "./drawing.js";
import { Landscape } from "./landscape.js";
import { machineLabel, onSetting, setting } from "./setting.js";
import { bestActions, ideal, lookUp, tables } from "./tables.js";

// The classical outcomes come first: 01, 11, 00 and 10.
const BITS_SHOWN = [1, 3, 0, 2];
const MOST_ROWS = 19;
const LETTERS = { double: "D", split: "P", surrender: "R" };

/** Builds the table of bits, and returns the function that fills it in. */
function bitsTable() {
  const heading = (bits) =>
    html(
      "th",
      { scope: "col" },
      html("code", {}, bits.toString(2).padStart(2, "0")),
      html("small", {}, `you ${PLAYER_DOES[bits >> 1]},`),
      html("small", {}, `she ${DEALER_DOES[bits & 1]}`.replace(" is", "’s")),
    );
  const cells = tables.moves.map(() =>
    BITS_SHOWN.map(() => html("td", {}, html("b"), html("small"))),
  );
  const rows = tables.moves.map((name, move) =>
    html("tr", {}, html("th", { scope: "row" }, html("var", {}, name)), ...cells[move]),
  );
  const head = html("thead", {}, html("tr", {}, html("td"), ...BITS_SHOWN.map(heading)));
  byId("bits").append(head, html("tbody", {}, ...rows));
  return (device) => {
    const chances = [ideal, device].map((machine) => lookUp(machine.bits, setting));
    for (const [move, row] of cells.entries()) {
      row.forEach((cell, column) => {
        const shares = chances.map((each) => Math.max(each[move][BITS_SHOWN[column]], 0));
        for (const [n, share] of shares.entries()) {
          setText(cell.children[n], `${(100 * share).toFixed(1)}%`);
          cell.children[n].style.setProperty("--share", share);
        }
      });
    }
  };
}

/** Builds the tables of deals, and returns the function that fills them in. */
function dealTables() {
  const cells = tables.deals.map(() => html("td", {}, html("b"), html("small")));
  const ups = tables.shoe.map(([name]) => name);
  const hands = new Map();
  tables.deals.forEach(({ player, dealer }, number) => {
    const hand = player.cards.join(",");
    if (!hands.has(hand)) hands.set(hand, {});
    hands.get(hand)[dealer.cards[0]] = cells[number];
  });
  const rows = [...hands].map(([hand, own]) =>
    html("tr", {}, html("th", { scope: "row" }, hand), ...ups.map((up) => own[up] ?? html("td"))),
  );
  const isLarge = rows.length > MOST_ROWS || ups.length > 4;
  byId("explore").classList.toggle("large", isLarge);
  while (rows.length) {
    const columns = ups.map((up) => html("th", { scope: "col" }, up));
    const head = html("tr", {}, html("th", { scope: "col" }, "You"), ...columns);
    byId("deals").append(
      html(
        "table",
        {},
        html("caption", {}, "The dealer shows"),
        html("thead", {}, head),
        html("tbody", {}, ...rows.splice(0, MOST_ROWS)),
      ),
    );
  }
  const declines = Object.keys(LETTERS).filter((name) =>
    tables.deals.some((d) => name in d.declines),
  );
  byId("declines").textContent = declines.map((name) => `${LETTERS[name]} is ${name}.`).join(" ");
  return () => {
    bestActions(setting).forEach(({ names, move, value }, number) => {
      const cell = cells[number];
      const kind = move < 0 ? "declined" : move < 2 ? "classical" : `quantum ${names[0]}`;
      const letters = names.map((name) => LETTERS[name] ?? name).join(isLarge ? "" : " ");
      setText(cell.firstChild, names.length === tables.moves.length ? "any" : letters);
      if (!isLarge) setText(cell.lastChild, signed(value, 3));
      if (cell.className !== kind) cell.className = kind;
    });
  };
}

export function startExplore() {
  const [fillBits, fillDeals] = [bitsTable(), dealTables()];
  const maps = ["ideal-map", "noisy-map"].map((id) => new Landscape(byId(id)));
  byId("classical").textContent = percent(tables.classical);
  onSetting(() => {
    const device = setting.machine === ideal ? tables.machines[1] : setting.machine;
    if (device !== maps[1].machine) {
      maps[0].draw(ideal, [ideal, device]);
      maps[1].draw(device, [ideal, device]);
      for (const label of document.querySelectorAll(".device")) {
        label.textContent = machineLabel(device);
      }
      const cards = tables.unplayable ? "Only the two strategy qubits are on it. " : "";
      byId("encoding").textContent = `${cards}Source of its noise: ${device.noise}.`;
    }
    for (const map of maps) map.mark();
    fillBits(device);
    fillDeals();
  });
}
