// Questions, their steps and answers, and edits that wait for approval.

import { lines } from "./server.js";
import { bring, picture } from "./stage.js";
import { onOpen } from "./tabs.js";

const tab = crypto.randomUUID();
const [talk, form] = [byId("talk"), byId("asking")];

function add(element) {
  talk.append(element);
  element.scrollIntoView({ block: "nearest" });
  return element;
}

async function send(said) {
  for (const button of talk.querySelectorAll(".waiting button")) button.disabled = true;
  form.querySelector("button").disabled = true;
  const busy = add(make("p", { className: "faint" }, "Working…"));
  try {
    for await (const event of lines("chat", { tab, ...said })) {
      if (event.type === "status") busy.textContent = event.text;
      else SHOW[event.type](event);
      talk.append(busy);
    }
  } catch (error) {
    SHOW.error({ text: error.message });
  } finally {
    busy.remove();
    form.querySelector("button").disabled = false;
    dispatchEvent(new Event("edited"));
  }
}

async function light({ nodes, about, steps }) {
  const last = steps.at(-1);
  const keys = [...new Set([...nodes, ...about])];
  const starts = [...(last?.arguments.start ?? []), last?.arguments.source, last?.arguments.target];
  await bring(keys);
  const named = picture.scene.nodes.filter((node) => starts.includes(node.name) || starts.includes(node.id)).map((node) => node.id);
  const lit = [...new Set([...keys, ...named])];
  picture.light(keys.length < picture.scene.total_nodes ? lit : [], { path: last?.tool === "find_path" ? about : [] });
  if (keys.length) picture.fit(lit);
}

const SHOW = {
  step: ({ reading }) => add(make("p", { className: "faint" }, `Read as: ${reading}.`)),
  error: ({ text }) => add(make("p", { className: "error" }, text)),
  answer(answer) {
    const hasTable = /^-+( +-+)*$/m.test(answer.answer);
    add(make("p", { className: answer.failed ? "answer error" : hasTable ? "answer table" : "answer" }, answer.answer));
    light(answer);
  },
  waiting({ edits }) {
    const decide = (yes) => () => send({ approved: edits.map(() => yes) });
    add(make("div", { className: "card waiting" },
      edits.map((edit) => make("p", {}, `May I ${edit}?`)),
      make("div", { className: "buttons" }, make("button", { className: "primary", onclick: decide(true) }, "Approve"), make("button", { onclick: decide(false) }, "Refuse"))));
  },
};

onOpen.ask = () => picture.light([]);
form.onsubmit = (event) => {
  event.preventDefault();
  const question = byId("question").value.trim();
  if (!question || form.querySelector("button").disabled) return;
  byId("question").value = "";
  add(make("p", { className: "asked" }, question));
  send({ question });
};
