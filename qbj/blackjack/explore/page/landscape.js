// The paper's Figure 8: the best play's expectation over γ and θ, as a contour map.

import { percent, roundNumbers, svg } from "./drawing.js";
import { pointAt, RIGHT_ANGLE, setting, writeAddress } from "./setting.js";
import { expectation } from "./tables.js";

const MAP = { left: 36, top: 12, size: 252 };
const CELLS = 45;
const SIDE = MAP.size / CELLS;
const CELL_OUTLINE = `h${SIDE}v${-SIDE}h${-SIDE}Z`;
const TICKS = ["0", "π/4", "π/2"];

const mapX = (share) => MAP.left + MAP.size * share;
const mapY = (share) => MAP.top + MAP.size * (1 - share);
const grids = new Map();

/** Returns a machine's expectation at each corner of the cells, by γ and then by θ. */
function gridOf(machine) {
  if (!grids.has(machine)) {
    const angles = Array.from({ length: CELLS + 1 }, (_, n) => (RIGHT_ANGLE * n) / CELLS);
    const rows = angles.map((gamma) =>
      angles.map((theta) => expectation(machine, { gamma, theta })),
    );
    grids.set(machine, rows);
  }
  return grids.get(machine);
}

/** Returns the paths of the `area` that lies above a level, and of the `line` along its edge. */
function contour(grid, level) {
  const paths = { area: "", line: "" };
  const place = (i, j) => `${mapX(i / CELLS).toFixed(1)} ${mapY(j / CELLS).toFixed(1)}`;
  const isCrossed = (i, j) => {
    const values = [grid[i][j], grid[i + 1][j], grid[i][j + 1], grid[i + 1][j + 1]];
    return Math.min(...values) < level && level <= Math.max(...values);
  };
  for (let i = 0; i < CELLS; i++) {
    for (let j = 0; j < CELLS; j++) {
      if (!isCrossed(i, j)) {
        if (grid[i][j] >= level) paths.area += `M${place(i, j)}${CELL_OUTLINE}`;
        continue;
      }
      const corners = [0, 1, 2, 3].map((n) => [i + (((n + 1) >> 1) & 1), j + (n >> 1)]);
      const [outline, crossings] = [[], []];
      corners.forEach(([a, b], n) => {
        const [c, d] = corners[(n + 1) % 4];
        const [here, next] = [grid[a][b] - level, grid[c][d] - level];
        if (here >= 0) outline.push(place(a, b));
        if (here >= 0 === next >= 0) return;
        const share = here / (here - next);
        crossings.push(place(a + share * (c - a), b + share * (d - b)));
        outline.push(crossings.at(-1));
      });
      if (outline.length) paths.area += `M${outline.join("L")}Z`;
      while (crossings.length) paths.line += `M${crossings.pop()}L${crossings.pop()}`;
    }
  }
  return paths;
}

/** Writes the levels where their contours cross the diagonal, as far as there is room. */
function contourLabels(grid, levels, step) {
  const decimals = Math.max(0, -Math.floor(Math.log10(100 * step) + 1e-9));
  const labels = [];
  let last = -1;
  for (const level of levels) {
    const after = grid.findIndex((row, n) => row[n] >= level);
    if (after < 1) continue;
    const [low, high] = [grid[after - 1][after - 1], grid[after][after]];
    const share = (after - (high - level) / (high - low)) / CELLS;
    if (share > 0.92 || share < last + 0.08) continue;
    last = share;
    const place = { x: mapX(share), y: mapY(share) };
    labels.push(svg("text", { class: "level", ...place }, percent(level, decimals)));
  }
  return labels;
}

function mapAxes() {
  return [
    ...TICKS.flatMap((tick, n) => [
      svg("text", { x: mapX(n / 2), y: mapY(0) + 16 }, tick),
      svg("text", { class: "end", x: MAP.left - 8, y: mapY(n / 2) }, tick),
    ]),
    svg("text", { class: "symbol", x: mapX(0.75), y: mapY(0) + 16 }, "γ"),
    svg("text", { class: "symbol", x: MAP.left - 18, y: mapY(0.75) }, "θ"),
  ];
}

export class Landscape {
  constructor(figure) {
    this.figure = figure;
    this.picture = figure.querySelector("svg");
    // The marker has a layer of its own, so that moving it repaints no contour.
    this.marker = document.createElement("i");
    this.marker.className = "marker";
    this.picture.after(this.marker);
    const follow = (event) => {
      if (!event.buttons) return;
      this.picture.setPointerCapture(event.pointerId);
      const toPicture = this.picture.getScreenCTM().inverse();
      const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(toPicture);
      pointAt((x - MAP.left) / MAP.size, 1 - (y - MAP.top) / MAP.size);
    };
    this.picture.addEventListener("pointerdown", follow);
    this.picture.addEventListener("pointermove", follow);
    this.picture.addEventListener("pointerup", writeAddress);
  }

  /** Draws a machine's map, on the same scale as those of the machines `beside` it. */
  draw(machine, beside) {
    const values = beside.flatMap((each) => gridOf(each).flat());
    const [low, high] = [Math.min(...values), Math.max(...values)];
    const { step, numbers } = roundNumbers(low, Math.max(high, low + 0.01), 8);
    const grid = gridOf(machine);
    const levels = numbers.map((level) => ({ level, ...contour(grid, level) }));
    const square = { x: MAP.left, y: MAP.top, width: MAP.size, height: MAP.size };
    const band = (level) => ({
      class: level < 0 ? "losing" : "winning",
      style: `--depth: ${level < 0 ? 0 : level / Math.max(high, step)}`,
    });
    const hatching = `${this.figure.id}-hatching`;
    const hatched = `M${MAP.left} ${MAP.top}h${MAP.size}v${MAP.size}h${-MAP.size}Z`;
    const bands = (chosen) =>
      chosen.map(({ level, area }) => svg("path", { ...band(level), d: area }));
    this.picture.replaceChildren(
      svg(
        "pattern",
        { id: hatching, width: 6, height: 6, patternUnits: "userSpaceOnUse" },
        svg("path", { class: "hatching", d: "M-1 7L7 -1M-1 1L1 -1M5 7L7 5" }),
      ),
      svg("rect", { ...square, ...band(low) }),
      low < 0 ? svg("path", { fill: `url(#${hatching})`, d: hatched }) : "",
      ...bands(levels.filter(({ level }) => level >= 0)),
      ...levels.map(({ level, line }) =>
        svg("path", { class: level ? "contour" : "even", d: line }),
      ),
      svg("rect", { ...square, class: "axis" }),
      ...contourLabels(grid, numbers, step),
      ...mapAxes(),
    );
    this.machine = machine;
  }

  mark() {
    const { width, height } = this.picture.viewBox.baseVal;
    const value = expectation(this.machine, setting);
    const shown = this.figure.querySelector("b");
    shown.textContent = percent(value);
    shown.dataset.value = value;
    this.marker.style.left = `${(100 * mapX(setting.gamma / RIGHT_ANGLE)) / width}%`;
    this.marker.style.top = `${(100 * mapY(setting.theta / RIGHT_ANGLE)) / height}%`;
  }
}
