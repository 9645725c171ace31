// The keyboard. A command is {keys, does, run}, and a page lists its commands by group; the help sheet is that list.

import { dialog, h } from "./dom.js";

const NAMES = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc" };

function nameOf(event) {
  const key = NAMES[event.key] ?? event.key;
  const isCharacter = event.key.length === 1 && event.key !== " ";
  // Many keyboards type brackets with AltGr or Option.
  if (event.altKey) return isCharacter && !/\w/.test(key) ? key : null;
  if (event.ctrlKey || event.metaKey)
    return `Ctrl+${event.shiftKey ? "Shift+" : ""}${isCharacter ? key.toUpperCase() : key}`;
  return event.shiftKey && !isCharacter ? `Shift+${key}` : key;
}

/** Run the first command that has the event's key, unless the focused control has a use for it. */
export function dispatch(event, groups) {
  const [name, target] = [event.key && nameOf(event), event.target];
  if (event.defaultPrevented || event.isComposing || document.querySelector("dialog[open]")) return;
  if (target.matches("input, select, textarea") && name !== "Ctrl+S") return void (name === "Esc" && target.blur());
  if (
    (name === "Enter" && target.matches("a, button, summary")) ||
    (name === "Space" && target.matches("button, summary"))
  )
    return;
  const command = Object.values(groups)
    .flatMap(Object.values)
    .find(({ keys }) => keys.includes(name));
  if (!command) return;
  event.preventDefault();
  command.run(name);
}

export function showHelp(groups) {
  const line = ({ keys, does }) =>
    h(
      "p",
      h("span.spacer", does),
      keys.map((key) => h("kbd", key)),
    );
  const sections = Object.entries(groups).map(([title, group]) =>
    h("section", h("h2", title), Object.values(group).map(line)),
  );
  const sheet = dialog("Keys", h("div.help", sections));
  sheet.addEventListener("click", () => sheet.close());
}
