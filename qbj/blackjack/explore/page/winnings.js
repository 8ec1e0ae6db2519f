// The running chart of the player's winnings, beside what the best play expects.

import { bets, byId, percent, roundNumbers, signed, svg } from "./drawing.js";
import { onSetting, setting } from "./setting.js";
import { expectation } from "./tables.js";

const CHART = { left: 40, right: 346, top: 10, bottom: 226 };
const LINES = ["classical", "quantum", "you"];
const MOST_POINTS = 600;

// The sums after each hand. Each hand adds what was expected at its own setting.
const sums = [{ you: 0, quantum: 0, classical: 0 }];
let expected;

export function book(payoff) {
  const { you, quantum, classical } = sums.at(-1);
  sums.push({
    you: you + payoff,
    quantum: quantum + expected.quantum,
    classical: classical + expected.classical,
  });
}

export function forgetWinnings() {
  sums.length = 1;
}

export function drawWinnings() {
  const hands = sums.length - 1;
  const { you } = sums.at(-1);
  byId("won").textContent = bets(you);
  byId("hands").textContent = `after ${hands.toLocaleString("en")} hand${hands === 1 ? "" : "s"}`;
  byId("won-each").textContent = hands ? percent(you / hands) : "–";

  const stride = Math.ceil(sums.length / MOST_POINTS);
  const shown = [...sums.keys()].filter((hand) => hand % stride === 0 || hand === hands);
  const heights = shown.flatMap((hand) => Object.values(sums[hand]));
  const [low, high] = [Math.min(-3, ...heights) * 1.08, Math.max(3, ...heights) * 1.08];
  const last = Math.max(hands, 10);
  const x = (hand) => CHART.left + ((CHART.right - CHART.left) * hand) / last;
  const y = (sum) => CHART.bottom + ((CHART.top - CHART.bottom) * (sum - low)) / (high - low);
  byId("chart").replaceChildren(
    ...roundNumbers(low, high, 6).numbers.flatMap((sum) => [
      svg("path", { class: sum ? "grid" : "axis", d: `M${CHART.left} ${y(sum)}H${CHART.right}` }),
      svg("text", { class: "end", x: CHART.left - 6, y: y(sum) }, signed(sum)),
    ]),
    ...roundNumbers(0, last, 5).numbers.map((hand) =>
      svg("text", { x: x(hand), y: CHART.bottom + 14 }, hand),
    ),
    svg("text", { x: x(last / 2), y: CHART.bottom + 34 }, "hands"),
    ...LINES.map((line) => {
      const points = shown.map((hand) => `${x(hand)},${y(sums[hand][line])}`);
      return svg("polyline", { class: line, points: points.join(" ") });
    }),
    svg("circle", { cx: x(hands), cy: y(you), r: 4 }),
  );
}

export function startWinnings() {
  onSetting(() => {
    expected = {
      quantum: expectation(setting.machine, setting),
      classical: expectation(setting.machine, { gamma: 0, theta: setting.theta }),
    };
    byId("quantum-each").textContent = percent(expected.quantum);
    byId("classical-each").textContent = percent(expected.classical);
  });
  drawWinnings();
}
