// Looks up Python's tables. The page knows no rule of the game, no gate and no noise.

export const tables = JSON.parse(document.getElementById("tables").textContent);
export const [ideal] = tables.machines;

/** Returns 1, cos x, sin x, cos 2x, sin 2x and so on. */
function waves(angle, degree) {
  const values = [1];
  for (let n = 1; n <= degree; n++) values.push(Math.cos(n * angle), Math.sin(n * angle));
  return values;
}

/** Returns the sum of some rows, each times its weight. */
function mixture(weights, rows) {
  const sum = new Float64Array(rows[0].length);
  for (let number = 0; number < rows.length; number++) {
    const row = rows[number];
    const weight = weights[number];
    for (let i = 0; i < row.length; i++) sum[i] += weight * row[i];
  }
  return sum;
}

/** Returns a surface's figures after each move. `surfaces.py` describes the format. */
export function lookUp(surface, { gamma, theta }) {
  const across = waves(theta, tables.degrees.theta);
  const terms = [];
  for (const g of waves(gamma, tables.degrees.gamma)) for (const t of across) terms.push(g * t);
  return surface.weights.map((weights) => mixture(mixture(terms, weights), surface.shapes));
}

const bestDeclines = tables.deals.map((deal) => Math.max(...Object.values(deal.declines)));

/** Returns the first of a deal's best moves, or −1 if it is better to decline the quantum round. */
function bestMove(values, deal) {
  const most = Math.max(values[0][deal], values[1][deal], values[2][deal], values[3][deal]);
  if (bestDeclines[deal] > most + tables.tie) return -1;
  let move = 0;
  while (values[move][deal] < most - tables.tie) move++;
  return move;
}

/** Returns each deal's best `move` in the ideal game, its `value`, and the `names` that tie. */
export function bestActions(angles) {
  const values = lookUp(ideal.values, angles);
  return tables.deals.map(({ declines }, deal) => {
    const move = bestMove(values, deal);
    const value = move < 0 ? bestDeclines[deal] : values[move][deal];
    const names =
      move < 0
        ? Object.keys(declines).filter((name) => declines[name] >= value - tables.tie)
        : tables.moves.filter((_, other) => values[other][deal] >= value - tables.tie);
    return { move, value, names };
  });
}

/** Returns what the ideal game's best moves expect on a machine, over all deals. */
export function expectation(machine, angles) {
  const judged = lookUp(ideal.values, angles);
  const values = machine === ideal ? judged : lookUp(machine.values, angles);
  let sum = 0;
  for (let deal = 0; deal < tables.deals.length; deal++) {
    const { settled, weight } = tables.deals[deal];
    const move = bestMove(judged, deal);
    sum += settled + weight * (move < 0 ? bestDeclines[deal] : values[move][deal]);
  }
  return sum;
}

/** Returns where a number from 0 to 1 falls among some chances, or −1 if they leave it over. */
function pick(chances, uniform) {
  let left = uniform;
  return chances.findIndex((chance) => {
    left -= chance;
    return left < 0;
  });
}

export function drawDeal(uniform) {
  const weights = tables.deals.map((deal) => deal.weight);
  return Math.max(pick(weights, uniform), 0);
}

/**
 * Draws one shot of a deal's circuit. It has its `string`, unless that is too rare to be listed,
 * and either an `ending` or the `nearest` legal string.
 */
export function drawShot(setting, deal, move, uniform) {
  const { chances, strings, endings, strategyBits } = setting.machine.rounds[deal];
  const shares = lookUp(chances, setting)[move];
  // Rounding leaves a trace of the chances over, which must not give an ideal machine an error.
  const whole = setting.machine === ideal ? shares.reduce((sum, share) => sum + share) : 1;
  const drawn = pick(shares, uniform * whole);
  const shot = { string: strings[drawn], ending: endings[drawn], strategyBits };
  if (shot.ending || !shot.string) return shot;
  const [nearest] = endings
    .map((ending, number) => ({
      ending,
      share: shares[number],
      flips: [...shot.string].flatMap((bit, place) =>
        bit === strings[number][place] ? [] : place,
      ),
    }))
    .sort((a, b) => a.flips.length - b.flips.length || b.share - a.share);
  return { ...shot, nearest };
}
