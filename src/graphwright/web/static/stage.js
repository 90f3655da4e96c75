// What is on the stage: an overview at first, and then whatever is asked for.

import { call } from "./server.js";

const MOST_DRAWN = 700;
const MOST_AT_ONCE = 150;
export const picture = new Picture();
let colour = null;
let turn = Promise.resolve();

// One change at a time, since each starts from what the last one left.
function inTurn(change) {
  return (turn = turn.catch(() => {}).then(change));
}

async function load(asked) {
  const scene = await call("scene", { ...asked, colour });
  byId("colour").replaceChildren(...scene.colours.map((name) => make("option", { value: name, selected: name === scene.colour }, `Colour: ${name}`)));
  return scene;
}

export function overview() {
  return inTurn(async () => {
    picture.light([]);
    picture.replace(await load({}));
  });
}

export function redraw() {
  return inTurn(async () => {
    const whole = picture.scene && picture.scene.nodes.length === picture.scene.total_nodes;
    picture.update(await load(whole ? {} : { beside: picture.keys }));
  });
}

// A node that is not drawn yet gets a stage of its own, with its surroundings.
export function bring(keys, { expand = false } = {}) {
  const around = keys.slice(0, MOST_AT_ONCE);
  return inTurn(async () => {
    const missing = around.some((key) => !picture.has(key));
    if (missing || (expand && picture.keys.length > MOST_DRAWN)) {
      picture.replace(await load({ around, top: around.length + 50 }));
    } else if (expand) {
      picture.update(await load({ around, top: MOST_AT_ONCE, beside: picture.keys }));
    }
  });
}

byId("overview").onclick = overview;
byId("colour").onchange = (event) => {
  colour = event.target.value;
  redraw();
};
