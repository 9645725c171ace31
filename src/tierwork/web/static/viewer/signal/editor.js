// Correcting. Each step is taken by the server's draft, and the scene then shows what came of it.

import { Refusal, post, query } from "../../shell/api.js";
import { h, toast } from "../../shell/dom.js";
import { clamp, count, duration } from "../../shell/format.js";
import { setting } from "../../shell/settings.js";
import { afterEdits, noteEdit, whileEditing } from "../saving.js";
import { askForLabel, typeAhead } from "./labels.js";
import { follow } from "./pointer.js";

export const snap = setting("snap", "sample");

export class Editor {
  /** `stage` is set once there is one. */
  constructor(scene) {
    this.scene = scene;
  }

  canEdit(tier) {
    return this.scene.sheet.tiers[tier]?.editable;
  }

  /** With Alt, the other tiers stay where they are. */
  drag(down, tier, item, edge) {
    const { scene, stage } = this;
    const boundary = { tier, item: item.id, edge, alone: down.altKey };
    const was = edge === "start" ? item.left : item.right;
    const ghost = h("div.ghost", h("span"));
    let limits = { low: 0, high: Infinity };
    const chosen = afterEdits(() => scene.choose(tier, { id: item.id }, edge));
    const known = scene.get("limits", boundary).then((answer) => (limits = answer));
    const time = (x) =>
      clamp(was + ((x - down.offsetX) / down.target.clientWidth) * scene.length, limits.low, limits.high);
    follow(down, {
      moved(x) {
        ghost.firstChild.textContent = `${time(x) < was ? "−" : "+"}${duration(Math.abs(time(x) - was))}`;
        stage.over.append(ghost);
        stage.place(ghost, time(x));
      },
      ended: (dragged, x) =>
        afterEdits(async () => {
          const [held] = await Promise.all([chosen, known]);
          if (dragged && (await this.#take({ step: "move", ...boundary, time: time(x), snap: snap.value }))) {
            await scene.choose(tier, { n: (held ?? item).n }, edge);
          }
        }).finally(() => ghost.remove()),
    });
  }

  /** Move the chosen boundary. The caller has waited its turn. */
  async nudge(by) {
    const { tier, item, edge } = this.scene;
    if (await this.#take({ step: "nudge", tier, item: item.id, edge, by, snap: snap.value })) {
      await this.scene.choose(tier, { n: item.n }, edge);
    }
  }

  insert(ahead) {
    return this.#labelAfter(ahead, async () => {
      const {
        tier,
        selection: { from, to },
      } = this.scene;
      if (!(await this.#take({ step: "insert", tier, time: from, end: to > from ? to : null, snap: snap.value })))
        return null;
      const item = await this.scene.get("item", { tier, time: (from + to) / 2 });
      // Snapping may have put the new boundary after the cursor.
      const isBefore = to === from && Math.abs(item.right - from) < Math.abs(item.left - from);
      return this.scene.choose(tier, { n: item.n + isBefore });
    });
  }

  remove() {
    return afterEdits(async () => {
      const { tier, item, edge, sheet, selection } = this.scene;
      if (!item) throw new Refusal("Choose a boundary or an item to delete.");
      const step = { step: "delete", tier, item: item.id, edge: sheet.tiers[tier].kind === "interval" ? edge : null };
      if (await this.#take(step)) this.scene.select(selection.from);
    });
  }

  /** Relabel the chosen item, or the one that was `clicked`, which is {tier, id}. */
  relabel(ahead, clicked) {
    return this.#labelAfter(ahead, async () => {
      if (clicked && !(await this.scene.choose(clicked.tier, { id: clicked.id })))
        throw new Refusal("That item has changed since it was shown. Click it again.");
      const { tier, item, sheet } = this.scene;
      if (!item) throw new Refusal("Choose an item to label.");
      if (!this.canEdit(tier))
        throw new Refusal(`${sheet.tiers[tier].name} is worked out from other tiers; edit those.`);
      return item;
    });
  }

  /** `step` is "undo" or "redo". */
  retrace(step) {
    return afterEdits(async () => {
      const { tier, item, edge, sheet, selection } = this.scene;
      if (!sheet[step] || !(await this.#take({ step }))) return;
      if (item && this.scene.sheet.tiers[tier].items === sheet.tiers[tier].items)
        await this.scene.choose(tier, { n: item.n }, edge);
      else this.scene.select(selection.from, selection.to);
    });
  }

  /** Ask for a TextGrid that was corrected in Praat, and take it in. */
  merge() {
    const take = async (file) => {
      const about = { recording: this.scene.recording, written: file.lastModified / 1000 };
      const { findings, warning } = await post(`merge${query(about)}`, file);
      await this.#refresh();
      this.scene.select(this.scene.selection.from);
      const misfits = findings
        .slice(0, 3)
        .map(({ message }) => message)
        .join("; ");
      if (warning) return toast(warning, "warning");
      toast(
        misfits ? `Merged, with ${count(findings.length, "change")} to check: ${misfits}` : `Merged ${file.name}`,
        misfits ? "warning" : "accepted",
      );
    };
    // The input is kept, since a browser may collect one that nothing refers to while its dialog is open.
    this.chooser = h("input", {
      type: "file",
      accept: ".TextGrid",
      onchange: ({ target }) => afterEdits(() => take(target.files[0])),
    });
    this.chooser.click();
  }

  /** Ask for the label of the item that `find` gives. */
  #labelAfter(ahead = typeAhead(), find) {
    const { scene } = this;
    const ask = async () => {
      const item = await find().finally(ahead.stop);
      if (!item) return;
      const { tier } = item;
      const { inventory } = scene.sheet.tiers[tier];
      const { left, top, width } = this.stage.tierLanes[tier].canvas.getBoundingClientRect();
      const [from, to] = [item.left, item.right].map((time) => left + clamp(scene.x(time, width), 0, width));
      const label = await askForLabel(inventory, item.label, { from, to, top }, ahead);
      if (label !== null && label !== item.label) await this.#setLabel(item, label);
    };
    return whileEditing(() => afterEdits(ask));
  }

  /** Typing takes time. If the recording has changed meanwhile, but not this item, the label still goes to it. */
  async #setLabel({ tier, id, n }, label) {
    const { scene } = this;
    const step = { step: "relabel", tier, item: id, label, attribute: scene.sheet.tiers[tier].attribute };
    if (await this.#take(step, { silently: true })) return scene.choose(tier, { n });
    const same = scene.sheet.tiers[tier] && (await scene.choose(tier, { id }));
    if (!same) return toast(`That item had changed meanwhile, so it did not get the label “${label}”.`, "warning");
    if (await this.#take(step)) await scene.choose(tier, { n: same.n });
  }

  /** Gives whether the step was taken. If not, the user is told, unless that is to happen `silently`. */
  #take(step, { silently = false } = {}) {
    const { recording, sheet, selection } = this.scene;
    return whileEditing(async () => {
      const { outdated, warning } = await post(`edit${query({ recording, revision: sheet.revision })}`, step);
      await this.#refresh();
      if (outdated) {
        this.scene.select(selection.from, selection.to);
        if (!silently) toast("The recording had changed meanwhile, so that step was not taken.", "warning");
      } else if (warning) toast(warning, "warning");
      return !outdated;
    });
  }

  async #refresh() {
    await this.scene.refresh();
    noteEdit(this.scene.sheet);
  }
}
