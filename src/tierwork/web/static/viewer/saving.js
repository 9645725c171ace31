// Saving, which is for all edited recordings at once, from any page.

import { inTurn, post, query } from "../shell/api.js";
import { button, dialog, fill, h, icon, toast } from "../shell/dom.js";
import { count } from "../shell/format.js";
import { link } from "../shell/shell.js";
import { corpus } from "./corpus.js";

/** Edits and saves take turns, so that a save holds every key that was pressed before it. */
export const afterEdits = inTurn();
export const saveCommand = { keys: ["Ctrl+S"], does: "Save the edits", run: () => afterEdits(save) };
export const saveControl = h("span.saving");

export function showUnsaved(ids) {
  corpus.unsaved = ids;
  const control = button(saveCommand, ids.length ? "Save" : "Saved");
  Object.assign(control, { disabled: !ids.length, className: ids.length ? "primary" : "" });
  const state = ids.length
    ? h("a.badge.warning", { href: link("signal", { recording: ids[0] }) }, `${count(ids.length, "recording")} edited`)
    : h("span.dim.cut", { title: corpus.saves_to }, `Edits go to ${corpus.saves_to.split(/[\\/]/).at(-1)}`);
  fill(saveControl, state, control);
}

async function save() {
  const { saved, failed, remarks, unsaved } = await post("save");
  showUnsaved(unsaved);
  if (failed.length)
    dialog(
      "Not saved",
      h("div.failures", failed.map(failure)),
      h("form", { method: "dialog" }, h("button.primary", { autofocus: "" }, "Keep editing")),
    );
  else if (remarks.length) toast(`Saved. ${remarks.join(" ")}`, "warning");
  else if (saved.length) toast(`Saved ${saved.length > 1 ? count(saved.length, "recording") : saved[0]}`, "accepted");
}

function failure({ recording, why, conflict }) {
  async function discard(event) {
    const sheet = event.target.closest("dialog");
    showUnsaved((await post(`discard${query({ recording })}`)).unsaved);
    dispatchEvent(new Event("discarded"));
    node.remove();
    if (!sheet.querySelector("section")) sheet.close();
  }
  const advice = conflict
    ? "Your edits are still here. To keep them, download them, take the other version, and merge yours in."
    : "Your edits are still here. Undo the one that cannot be written, or download them.";
  const node = h(
    "section",
    h("h2", recording),
    h("p.notice.error", why),
    h("p", advice),
    h(
      "div.choices",
      h(
        "a.button",
        { href: `api/textgrid${query({ recording })}`, download: "" },
        icon("download"),
        "Download my edits",
      ),
      h("button", { onclick: discard }, "Discard them, and take what is on disk"),
    ),
  );
  return node;
}

if (corpus.saves_to) showUnsaved(corpus.unsaved);
addEventListener("beforeunload", (event) => corpus.unsaved.length && event.preventDefault());
