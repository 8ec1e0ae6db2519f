// Elements and numbers. Text only ever goes in as text nodes.

export const byId = (id) => document.getElementById(id);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Leaves a node alone if it is up to date, which spares the browser a layout. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export function signed(value, decimals = 0) {
  const size = Math.abs(value).toFixed(decimals);
  return Number(size) ? `${value < 0 ? "−" : "+"}${size}` : size;
}

export const percent = (value, decimals = 2) => `${signed(100 * value, decimals)}%`;

/** Writes winnings, which are whole bets unless a natural pays a fraction. */
export const bets = (value) => signed(value, Math.abs(value - Math.round(value)) < 1e-9 ? 0 : 2);

/** Returns round numbers that cut a range into at most `most` steps. */
export function roundNumbers(low, high, most) {
  const least = (high - low) / most || 1;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= least);
  const numbers = [];
  for (let n = Math.ceil(low / step); n * step <= high; n++) numbers.push(n * step);
  return { step, numbers };
}

/** What the strategy bits mean, by the bit's value. */
export const PLAYER_DOES = ["stand", "hit"];
export const DEALER_DOES = ["is stopped", "plays on"];
