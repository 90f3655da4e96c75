// The latest edits, each of which can be undone.

import { forget, settings } from "./review.js";
import { call } from "./server.js";
import { onOpen } from "./tabs.js";

export async function showHistory() {
  const { steps } = await call("history", { top: 100 });
  const cards = steps.filter((step) => step.undoes === null).map((step) => make("div", { className: step.undone ? "card undone" : "card" },
    make("div", { className: "pair" },
      make("span", { className: "faint" }, `Step ${step.step} · ${new Date(step.time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })} · ${step.origin}`),
      step.undone ? make("span", { className: "faint" }, "undone") : !settings.readOnly && make("button", { className: "name", onclick: () => undo(step.step) }, "Undo")),
    step.lines.map((line) => make("p", { className: "change" }, line))));
  byId("history").replaceChildren(...(cards.length ? cards : [make("p", { className: "hint" }, "There are no edits yet.")]));
}

async function undo(step) {
  await call("undo", { step });
  forget(step);
  dispatchEvent(new Event("edited"));
}

onOpen.history = showHistory;
