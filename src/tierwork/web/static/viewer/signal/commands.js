// All that the signal view can do, by group. The toolbar and the help sheet are made from this.

import { clamp } from "../../shell/format.js";
import { afterEdits } from "../saving.js";
import { snap } from "./editor.js";
import { ceiling, narrow, pitch } from "./sound.js";
import { stacked } from "./stage.js";
import { ipa, isTimed } from "./tiers.js";

const CEILINGS = [8000, 5000, 2500, 24000];

const after = (list, present) => list[(list.indexOf(present) + 1) % list.length];

export function listening(scene, player, play) {
  const selected = () => {
    const { from, to } = scene.selection;
    if (scene.edge) return [Math.max(0, from - 0.25), from + 0.25];
    return to > from ? [from, to] : [from >= scene.start && from < scene.end ? from : scene.start, scene.sheet.seconds];
  };
  // Keys that were pressed before may still be choosing what to play.
  const toggle = (options) =>
    afterEdits(() => {}).then(() => (player.playing ? player.stop() : play(...selected(), options)));
  return {
    play: { keys: ["Space"], does: "Play the selection, or stop", run: () => toggle() },
    loop: { keys: ["l"], does: "Loop the selection", run: () => toggle({ loop: true }) },
    sight: { keys: ["v"], does: "Play what is in sight", run: () => play(scene.start, scene.end) },
    sides: {
      keys: ["(", ")"],
      does: "Play up to the cursor, or from it",
      run(key, { from, to } = scene.selection) {
        return key === "(" ? play(Math.max(0, from - 0.4), from) : play(to, to + 0.4);
      },
    },
  };
}

export function choosing(scene, editor) {
  const middle = () =>
    scene.item && !scene.edge
      ? (scene.item.left + scene.item.right) / 2
      : clamp(scene.selection.from, scene.start, scene.end);
  const inTurn = (run) => (key) => scene.sheet.tiers.length && afterEdits(() => run(key));

  async function step(by, extend) {
    const { item, tier, selection, edge } = scene;
    const onward = edge === (by > 0 ? "start" : "end") ? 0 : by;
    const chosen = await scene.choose(
      tier,
      item ? { n: clamp(item.n + onward, 0, scene.sheet.tiers[tier].items - 1) } : { time: middle() },
    );
    if (!chosen) return;
    scene.reveal(chosen.left, chosen.right);
    if (extend && item)
      scene.select(Math.min(selection.from, scene.selection.from), Math.max(selection.to, scene.selection.to), {
        item: chosen,
      });
  }

  async function takeEdge(key) {
    const [edge, by] = key === "[" ? ["start", -1] : ["end", 1];
    const { item, tier } = scene;
    const which = item
      ? { n: clamp(item.n + (scene.edge === edge ? by : 0), 0, scene.sheet.tiers[tier].items - 1) }
      : { time: middle() };
    const chosen = await scene.choose(tier, which);
    if (chosen && isTimed(chosen)) scene.select(chosen[edge], chosen[edge], { item: chosen, edge });
    scene.reveal(scene.selection.from, scene.selection.to);
  }

  function shift(key) {
    const by = ({ ",": -1, ".": 1, "<": -10, ">": 10 }[key] * scene.length) / 500;
    if (scene.edge && editor?.canEdit(scene.tier)) return editor.nudge(by);
    scene.select(clamp((scene.selection.from + scene.selection.to) / 2 + by, scene.start, scene.end));
  }

  function changeTier(key) {
    const tier = scene.order[scene.order.indexOf(scene.tier) + (key === "↑" ? -1 : 1)] ?? scene.tier;
    if (scene.item) return scene.choose(tier, { time: middle() });
    scene.tier = tier;
    scene.fire("choice");
  }

  return {
    items: { keys: ["←", "→"], does: "Previous or next item", run: inTurn((key) => step(key === "←" ? -1 : 1)) },
    extend: {
      keys: ["Shift+←", "Shift+→"],
      does: "Extend",
      run: inTurn((key) => step(key === "Shift+←" ? -1 : 1, true)),
    },
    tiers: { keys: ["↑", "↓"], does: "Tier above or below", run: inTurn(changeTier) },
    edges: { keys: ["[", "]"], does: "The item's start or end", run: inTurn(takeEdge) },
    shift: {
      keys: [",", ".", "<", ">"],
      does: editor ? "Move that, or the cursor" : "Move the cursor",
      run: (key) => afterEdits(() => shift(key)),
    },
    none: { keys: ["Esc"], does: "Select nothing", run: () => afterEdits(() => scene.select(0)) },
  };
}

export function moving(scene) {
  function fit({ from, to } = scene.selection) {
    const margin = to > from ? (to - from) / 10 : 0.02;
    scene.show(from - margin, to + margin);
  }
  const command = (keys, does, run) => ({ keys, does, run: (key) => afterEdits(() => run(key)) });
  return {
    in: command(["+", "="], "Zoom in", () => scene.zoom(0.5)),
    out: command(["-"], "Zoom out", () => scene.zoom(2)),
    fit: command(["z"], "Zoom to the selection", () => fit()),
    all: command(["0"], "Show the whole recording", () => scene.show(0, scene.sheet.seconds)),
    pan: command(["PageUp", "PageDown"], "Scroll", (key) => scene.pan((key === "PageUp" ? -0.8 : 0.8) * scene.length)),
    ends: command(["Home", "End"], "Start or end", (key) => scene.pan((key === "Home" ? -1 : 1) * scene.sheet.seconds)),
  };
}

/** `changed` is called after each. */
export function showing(scene, changed) {
  const toggle = (key, does, choice) => ({
    keys: [key],
    does,
    isOn: () => choice.value,
    run: () => changed((choice.value = !choice.value)),
  });
  function turnTo(number) {
    const { channels } = scene.sheet;
    const present = channels.find((each) => each.number === scene.channel.number);
    scene.fixChannel((channels.find((each) => each.number === number) ?? after(channels, present)).number);
  }
  return {
    channel: { keys: ["c"], does: "Next channel", run: turnTo },
    stack: toggle("C", "Stack the channels", stacked),
    ipa: toggle("i", "Labels in IPA", ipa),
    pitch: toggle("o", "Pitch over the spectrogram", pitch),
    narrow: toggle("w", "Narrow band, for harmonics", narrow),
    ceiling: {
      keys: ["h"],
      does: "Highest frequency",
      run: () => changed((ceiling.value = after(CEILINGS, ceiling.value))),
    },
  };
}

/** A command that `types` ends in the label box, and takes what was typed ahead of it. */
export function editing(editor, changed) {
  return {
    relabel: { keys: ["Enter"], does: "Change the label", types: true, run: (key, ahead) => editor.relabel(ahead) },
    insert: { keys: ["b"], does: "Insert at the cursor", types: true, run: (key, ahead) => editor.insert(ahead) },
    remove: { keys: ["Delete", "Backspace"], does: "Delete", run: () => editor.remove() },
    snap: {
      keys: ["s"],
      does: "Snap to positive zero crossings",
      isOn: () => snap.value === "zero",
      run: () => changed((snap.value = after(["sample", "zero"], snap.value))),
    },
    undo: { keys: ["Ctrl+Z"], does: "Undo", run: () => editor.retrace("undo") },
    redo: { keys: ["Ctrl+Shift+Z", "Ctrl+Y"], does: "Redo", run: () => editor.retrace("redo") },
    merge: { keys: ["M"], does: "Merge a TextGrid from Praat", run: () => editor.merge() },
  };
}
