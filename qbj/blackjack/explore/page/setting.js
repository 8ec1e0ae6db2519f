// The angles and the machine: their controls, and their place in the page's address.

import { byId, html } from "./drawing.js";
import { ideal, tables } from "./tables.js";

const ANGLES = ["gamma", "theta"];
const DEGREE = Math.PI / 180;
const FRACTIONS = { 0: "0", 30: "π/6", 45: "π/4", 60: "π/3", 90: "π/2" };
const WRITTEN_ANGLE = /^(\d+\.?\d*|\.\d+)?\*?(pi|π)?(?:\/(\d+))?(deg)?$/;

export const RIGHT_ANGLE = Math.PI / 2;
export const setting = { gamma: RIGHT_ANGLE, theta: RIGHT_ANGLE, machine: ideal };

// A notebook's frame has no address of its own.
const hasAddress = location.protocol !== "about:";
const listeners = [];

/** Returns a machine's name, with a number if an earlier one has the same. */
function machineKey(machine) {
  const alike = tables.machines.filter((each) => each.name === machine.name);
  return machine === alike[0] ? machine.name : `${machine.name} ${alike.indexOf(machine) + 1}`;
}

export function machineLabel(machine) {
  return machine === ideal ? "Ideal, with no noise" : `${machineKey(machine)}, simulated`;
}

const inDegrees = (angle) => Number((angle / DEGREE).toFixed(6));

/** Reads an angle as the command line does: 0.3, pi/2, 3pi/8 or 45deg. Anything else is π/2. */
function readAngle(text) {
  const [, factor, pi, divisor, degrees] = WRITTEN_ANGLE.exec(text) ?? [];
  if (!factor && !pi) return RIGHT_ANGLE;
  const angle = ((factor ?? 1) * (pi ? Math.PI : degrees ? DEGREE : 1)) / (divisor ?? 1);
  return Number.isNaN(angle) ? RIGHT_ANGLE : Math.min(angle, RIGHT_ANGLE);
}

function readAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const machine = tables.machines.find((each) => machineKey(each) === fields.get("device"));
  const [gamma, theta] = ANGLES.map((name) => readAngle(fields.get(name)));
  changeSetting({ gamma, theta, machine: machine ?? ideal });
}

export function writeAddress() {
  const fields = new URLSearchParams(
    ANGLES.map((name) => [name, `${inDegrees(setting[name])}deg`]),
  );
  fields.set("device", machineKey(setting.machine));
  if (hasAddress) history.replaceState(null, "", `#${fields}`);
}

export function changeSetting(changes) {
  Object.assign(setting, changes);
  for (const name of ANGLES) {
    const degrees = inDegrees(setting[name]);
    const shown = FRACTIONS[degrees] ?? setting[name].toFixed(3);
    byId(name).value = degrees;
    byId(name).setAttribute("aria-valuetext", `${shown} radians`);
    byId(`${name}-shown`).textContent = shown;
  }
  byId("machine").selectedIndex = tables.machines.indexOf(setting.machine);
  for (const listener of listeners) listener();
}

/** Sets the angles to the whole degrees that are nearest to two shares of a right angle. */
export function pointAt(...shares) {
  const [gamma, theta] = shares.map((s) => Math.round(90 * Math.min(Math.max(s, 0), 1)) * DEGREE);
  changeSetting({ gamma, theta });
}

export function onSetting(listener) {
  listeners.push(listener);
}

export function startSetting() {
  byId("machine").append(...tables.machines.map((each) => html("option", {}, machineLabel(each))));
  byId("machine").addEventListener("change", ({ target }) => {
    changeSetting({ machine: tables.machines[target.selectedIndex] });
  });
  for (const name of ANGLES) {
    byId(name).addEventListener("input", ({ target }) => {
      changeSetting({ [name]: target.value * DEGREE });
    });
  }
  byId("setting").addEventListener("change", writeAddress);
  byId("sharing").hidden = !hasAddress;
  addEventListener("hashchange", readAddress);
  readAddress();
}
