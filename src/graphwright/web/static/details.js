// Finding a node, and reading about it.

import { call } from "./server.js";
import { bring, picture } from "./stage.js";
import { showTab } from "./tabs.js";

const [search, list] = [byId("search"), byId("found")];
let found = [];
let place = 0;
let looking = Promise.resolve();

export async function showNode(key, { expand = false, move = true } = {}) {
  const [node] = await Promise.all([call("details", { node: key }), bring([key], { expand })]);
  const near = [node.id, ...picture.withNeighbours(node.id)];
  showTab("details");
  picture.light(near, { centre: node.id });
  if (move) picture.fit(near);
  const similar = make("div");
  byId("details").replaceChildren(
    make("h2", {}, node.name),
    make("dl", {}, Object.entries({ id: node.id, ...node.attributes }).flatMap(([name, value]) => [make("dt", {}, name), make("dd", {}, value)])),
    make("div", { className: "buttons" },
      make("button", { onclick: () => showNode(node.id, { expand: true }) }, "Show neighbours"),
      make("button", { onclick: () => showSimilar(node.id, similar) }, "Find similar")),
    similar,
    ...node.links.map(({ way, count, nodes }) => names(`${way.replace("->", "→").replace("<-", "←")} ${count.toLocaleString("en")}`, nodes, count - nodes.length)),
  );
}

async function showSimilar(key, element) {
  element.replaceChildren(make("p", { className: "hint" }, "Comparing…"));
  const { matches } = await call("find_similar", { node: key, top: 8 }).finally(() => element.replaceChildren());
  element.replaceChildren(names("most similar", matches.map((match) => ({ id: match.node, name: match.name }))));
}

function names(heading, nodes, more = 0) {
  const buttons = nodes.map((node) => make("button", { className: "name", onclick: () => showNode(node.id) }, node.name));
  return make("div", {}, make("h3", {}, heading), make("div", { className: "names" }, buttons, more > 0 && `and ${more.toLocaleString("en")} more`));
}

function offer(nodes) {
  found = nodes ?? [];
  list.hidden = !nodes;
  search.ariaExpanded = String(Boolean(nodes));
  search.setAttribute("aria-activedescendant", `found-${place}`);
  list.replaceChildren(...found.map((node, number) => make("li",
    { id: `found-${number}`, role: "option", ariaSelected: String(number === place), onmousedown: () => choose(node) },
    node.name, " ", make("span", { className: "faint" }, node.text))));
  if (!found.length) list.append(make("li", { className: "hint" }, "No node has that in its name or text."));
}

function choose(node) {
  search.value = "";
  search.blur();
  showNode(node.id);
}

search.oninput = () => {
  const text = search.value;
  place = 0;
  looking = text.trim() ? call("look_up", { text }).then(({ nodes }) => search.value === text && offer(nodes)) : offer(null);
};
search.onblur = () => offer(null);
search.onkeydown = async (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step && found.length) {
    event.preventDefault();
    place = (place + step + found.length) % found.length;
    offer(found);
  } else if (event.key === "Enter") {
    await looking;
    if (found.length) choose(found[place]);
  }
};
picture.onSelect = (key) => (key === null ? picture.light([]) : showNode(key, { move: false }));
picture.onExpand = (key) => showNode(key, { expand: true });
