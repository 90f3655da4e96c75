// Starts the page, and keeps it in step with edits from anywhere.

import "./chat.js";
import "./details.js";
import { showHistory } from "./history.js";
import { KEYS, settings, stale } from "./review.js";
import { call, request, tell } from "./server.js";
import { overview, redraw } from "./stage.js";
import { TABS, openTab, showTab } from "./tabs.js";

const WATCH_MILLISECONDS = 1500;
const about = await call("about");
let step = about.step;
let refilling;

async function catchUp() {
  const latest = await call("about").catch((error) => void (byId("kept").textContent = error.message));
  if (!latest) return;
  describe();
  if (latest.step === step) return;
  step = latest.step;
  redraw();
  if (openTab === "history") showHistory();
  clearTimeout(refilling);
  refilling = setTimeout(stale, 1200); // not after every key of a quick run of decisions
}

function describe() {
  const name = about.store.split(/[\\/]/).at(-1);
  const beside = name === about.title ? "" : `, beside ${about.title}, which is left as it is`;
  byId("kept").textContent = about.read_only ? "Read-only" : `Edits are saved at once in ${name}${beside}`;
  byId("kept").title = about.store;
}

async function download(name) {
  tell(`Preparing ${name}…`);
  const response = await request(`export/${name}`);
  const href = URL.createObjectURL(await response.blob());
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  const leftOut = decodeURIComponent(response.headers.get("x-left-out"));
  tell(leftOut ? `${name} leaves out: ${leftOut}.` : `Saved ${name}.`);
}

addEventListener("keydown", (event) => {
  if (event.key === "Escape") return document.activeElement.blur();
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  const key = event.key.toLowerCase();
  const action = key === "/" ? () => byId("search").focus() : TABS[key - 1] ? () => showTab(TABS[key - 1]) : openTab === "review" && KEYS[key];
  if (!action || (event.repeat && "aru".includes(key))) return;
  event.preventDefault();
  action();
});
addEventListener("edited", catchUp);
setInterval(() => document.hidden || catchUp(), WATCH_MILLISECONDS);

document.title = `${about.title} · graphwright`;
byId("title").textContent = about.title;
byId("export").append(...about.exports.map((name) => make("option", { value: name }, name)));
byId("export").onchange = ({ target }) => {
  download(target.value);
  target.value = "";
};
settings.readOnly = about.read_only;
describe();
await overview();
showTab(TABS.find((name) => `#${name}` === location.hash) ?? "ask");
document.body.dataset.ready = "";
