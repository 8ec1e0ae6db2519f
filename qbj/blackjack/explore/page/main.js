// Starts the page.

import { byId } from "./drawing.js";
import { startExplore } from "./explore.js";
import { startPlay } from "./play.js";
import { startSetting } from "./setting.js";
import { tables } from "./tables.js";

function describeRules({ game, rules, shoe }) {
  const size = shoe.reduce((sum, [, count]) => sum + count, 0);
  const cards = () => shoe.flatMap(([name, count]) => Array(count).fill(name)).join("\u00a0");
  const goal = `The total nearest to ${rules.target} wins, unless it is over.`;
  const ace = `An ace counts 1 or ${rules.soft_ace}.`;
  const dealer = `The dealer stands on ${rules.hit_soft ? "a hard " : ""}${rules.dealer_stands}.`;
  const hits = `You may take ${rules.max_hits === 1 ? "one card" : `${rules.max_hits} cards`} at most.`;
  byId("dealer-rule").textContent = dealer;
  byId("player-rule").textContent = `Nearest to ${rules.target} wins.\n${ace}`;
  byId("rules").textContent = [
    `This is ${game === "custom rules" ? "blackjack with custom rules" : game},`,
    size > 16 ? `dealt from ${size} cards.` : `dealt from the cards ${cards()}.`,
    ...[goal, ace, dealer, rules.max_hits === "any" ? "" : hits],
  ].join(" ");
}

describeRules(tables);
if (tables.unplayable) {
  byId("play").remove();
  byId("unplayable").hidden = false;
  byId("unplayable").textContent = `${tables.unplayable} You can still explore it here.`;
} else {
  startPlay();
}
startExplore();
startSetting();
