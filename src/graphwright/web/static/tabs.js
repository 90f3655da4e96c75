// The tabs of the side panel. The one that is open is kept in the address, so a reload comes back to it.

export const TABS = ["ask", "review", "details", "history"];
export const onOpen = {};
export let openTab = null;

export function showTab(name) {
  if (name === openTab) return;
  openTab = name;
  history.replaceState(null, "", `#${name}`);
  for (const each of TABS) {
    byId(each).hidden = each !== name;
    byId(`${each}-tab`).ariaSelected = String(each === name);
  }
  onOpen[name]?.();
}

for (const name of TABS) byId(`${name}-tab`).onclick = () => showTab(name);
