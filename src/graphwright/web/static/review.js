// The queue of suggested links.

import { call, tell } from "./server.js";
import { bring, picture } from "./stage.js";
import { onOpen, openTab } from "./tabs.js";

const LENGTH = 30;
const list = byId("queue");
const made = []; // this tab's decisions, for undoing
let queue = null;
let note = null;
let place = 0;
let filling = 0;
let turn = Promise.resolve();
export const settings = { readOnly: false };

const same = (one, other) => one.source === other.source && one.target === other.target && one.relation === other.relation;

// The link in hand stays in hand, even once it is decided elsewhere, so that a key never meets one that has just come.
export async function fill() {
  if (!queue) list.replaceChildren(make("li", { className: "hint" }, "Ranking the missing links. The first time, this learns from the graph and can take a few minutes."));
  const own = ++filling;
  const result = await call("queue", { top: LENGTH }).catch((error) => ({ links: [], note: error.message }));
  await turn;
  if (own !== filling) return;
  const current = queue?.[place];
  queue = result.links.filter((link) => !made.some((each) => same(each.link, link)) && !(current && same(link, current)));
  note = result.note;
  place = Math.min(place, queue.length);
  if (current) queue.splice(place, 0, current);
  select(place);
}

export function stale() {
  if (queue && openTab === "review") fill();
}

async function select(number) {
  place = Math.max(0, Math.min(number, queue.length - 1));
  const hadFocus = list.contains(document.activeElement) || document.activeElement === document.body;
  list.replaceChildren(...queue.map(card), ...[!queue.length && "No link waits for a decision.", note].filter(Boolean).map((text) => make("li", { className: "faint" }, text)));
  const link = queue[place];
  if (openTab !== "review") return;
  if (!link) return picture.light([]);
  if (hadFocus) list.children[place].focus();
  list.children[place].scrollIntoView({ block: "nearest" });
  const keys = [link.source, link.target, ...link.through.slice(0, 8)];
  await bring(keys);
  if (link !== queue[place] || openTab !== "review") return;
  picture.light(keys, { suggested: queue.slice(Math.max(place - 2, 0), place + 4).map((each) => ({ ...each, current: each === link })) });
  picture.fit(picture.keys.length > 60 ? keys : []);
}

function card(link, number) {
  const arrow = picture.scene?.directed ? "→" : "—";
  const confidence = link.confidence === null ? "" : link.confidence < 0.005 ? "<1%" : link.confidence > 0.99 ? ">99%" : `${Math.round(100 * link.confidence)}%`;
  const button = (label, accept) => make("button", { className: accept ? "primary" : "", onclick: () => decide(accept, link) }, label);
  return make("li", { className: "card", tabIndex: number === place ? 0 : -1, ariaCurrent: String(number === place), onclick: () => number !== place && inTurn(() => void select(queue.indexOf(link))) },
    make("div", { className: "pair" },
      make("span", {}, make("b", {}, link.source_name), ` ${arrow} `, make("b", {}, link.target_name), " ", link.relation && make("span", { className: "faint" }, link.relation)),
      make("span", { className: "faint", title: "The chance that the link is real" }, confidence)),
    make("div", { className: "why" },
      link.added && make("p", { className: "faint" }, "A model has added this link, and nobody has approved it."),
      make("p", {}, link.reason),
      link.evidence.map((text) => make("p", { className: "faint" }, text)),
      !settings.readOnly && make("div", { className: "buttons" }, button("Accept", true), button("Reject", false))));
}

// Keys can come faster than the server answers, so each, even a move, waits for the one before.
function inTurn(action) {
  turn = turn.then(action).catch((error) => tell(error.message)).finally(() => dispatchEvent(new Event("edited")));
}

function decide(accept, chosen) {
  inTurn(async () => {
    const link = chosen ?? queue?.[place];
    if (!link) return;
    const { source, target, relation, confidence } = link;
    try {
      const { steps } = await call("decide", { source, target, relation, confidence, accept });
      made.push({ link, step: steps[0].step });
      tell(`${accept ? "Accepted" : "Rejected"} ${link.source_name} and ${link.target_name}.`);
    } catch (error) {
      if (!error.refused) throw error;
      tell(error.message);
    }
    queue = queue.filter((each) => !same(each, link));
    select(place);
  });
}

function undo() {
  inTurn(async () => {
    if (!made.length) return tell("There is no decision of this tab to undo. History has every edit.");
    const { link, step } = made.pop();
    await call("undo", { step });
    filling++;
    queue.splice(place, 0, link);
    tell("Undone.");
    select(place);
  });
}

export function forget(step) {
  const number = made.findIndex((each) => each.step === step);
  if (number >= 0) made.splice(number, 1);
}

const move = (step) => () => inTurn(() => void (queue && select(place + step)));
export const KEYS = { a: () => decide(true), r: () => decide(false), u: undo, j: move(1), k: move(-1), arrowdown: move(1), arrowup: move(-1) };
addEventListener("resize", () => list.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" }));
onOpen.review = () => {
  if (queue) select(place);
  fill();
};
