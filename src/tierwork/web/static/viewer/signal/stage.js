// The lanes of a scene, one above the other, with the selection and the playhead over them all.

import { fill, h } from "../../shell/dom.js";
import { setting } from "../../shell/settings.js";
import { mapLane, rulerLane } from "./axis.js";
import { onTier, onWheel, select } from "./pointer.js";
import { spectrumLane, waveLane } from "./sound.js";
import { tierLanes } from "./tiers.js";

export const stacked = setting("stacked", false);

export class Stage {
  #sounds = h("div.sounds");
  #tiers = h("div.tiers");
  #band = h("div.band");
  #playhead = h("div.playhead", { hidden: "" });
  soundLanes = [];
  tierLanes = [];

  /** `damaged` is told what decoding found, and `opened` the tier and the item under a double click. */
  constructor(scene, { player, editor, damaged, opened, left }) {
    Object.assign(this, { scene, editor, damaged, opened });
    [this.map, this.ruler] = [mapLane(scene), rulerLane(scene)];
    this.over = h("div.over", this.#band, this.#playhead);
    this.node = h("div.stage", this.map.node, h("div.lanes", this.ruler.node, this.#sounds, this.#tiers, this.over));
    this.#selectOn(this.ruler);
    this.layOutSounds();
    this.#layOutTiers();
    onWheel(scene, this.node, this.#tiers, this.ruler.canvas);

    scene.on("view", () => this.update());
    scene.on("sheet", () => this.#layOutTiers());
    scene.on("choice", () => {
      this.#mark();
      this.tierLanes.forEach((lane) => lane.draw());
      this.tierLanes[scene.tier]?.node.scrollIntoView({ block: "nearest" });
    });
    player.addEventListener("time", () => this.#follow(player.time), { signal: left });
    addEventListener("themechange", () => this.#lanes.forEach((lane) => lane.draw()), { signal: left });
    const observer = new ResizeObserver(() => this.update());
    observer.observe(this.#sounds);
    left.addEventListener("abort", () => observer.disconnect());
    Promise.all(this.#lanes.map(({ ready }) => ready)).then(() => (this.node.dataset.ready = ""));
  }

  get #lanes() {
    return [this.map, this.ruler, ...this.soundLanes, ...this.tierLanes];
  }

  update() {
    this.#lanes.forEach((lane) => lane.update());
    this.#mark();
  }

  /** After the channel, or a setting of its pictures, has changed. */
  layOutSounds() {
    const { scene } = this;
    const waves = (stacked.value ? scene.sheet.channels : [scene.channel]).map((channel) =>
      waveLane(scene, channel.number === scene.channel.number ? scene.channel : channel, this.damaged),
    );
    this.soundLanes = scene.channel.missing ? waves : [...waves, spectrumLane(scene)];
    this.soundLanes.forEach((lane) => this.#selectOn(lane));
    fill(
      this.#sounds,
      this.soundLanes.map(({ node }) => node),
    );
    this.update();
  }

  /** Put an element of the overlay over a stretch of time. */
  place(node, from, to = from) {
    const [left, right] = [from, to].map((time) => Math.max(-1, Math.min(101, this.scene.x(time, 100))));
    Object.assign(node.style, { left: `${left}%`, width: `${right - left}%` });
  }

  #layOutTiers() {
    const { scene } = this;
    const shape = JSON.stringify(scene.sheet.tiers.map(({ name, kind, rows }) => [name, kind, rows]));
    if (shape !== this.shape) {
      Object.assign(this, { shape, tierLanes: tierLanes(scene) });
      scene.order = scene.sheet.order;
      this.node.style.setProperty("--name-letters", Math.max(0, ...scene.sheet.tiers.map(({ name }) => name.length)));
      for (const lane of this.tierLanes) {
        onTier(scene, lane, this.editor);
        lane.canvas.addEventListener("dblclick", ({ offsetX, offsetY }) =>
          this.opened(lane.position, lane.at(offsetX, offsetY).item),
        );
      }
      const none = !this.tierLanes.length && h("p.unlabelled", "This recording has no annotation.");
      fill(
        this.#tiers,
        scene.order.map((n) => this.tierLanes[n].node),
        none,
      );
    }
    this.tierLanes.forEach((lane) => lane.update());
  }

  #selectOn({ canvas }) {
    canvas.addEventListener("pointerdown", (event) => event.button || select(this.scene, event));
  }

  #mark() {
    const { from, to } = this.scene.selection;
    this.over.style.width = `${this.ruler.canvas.clientWidth}px`;
    this.#band.className = `band${from === to ? " cursor" : ""}${this.scene.edge ? " held" : ""}`;
    this.#band.hidden = to === 0 && !this.scene.edge;
    this.place(this.#band, from, to);
  }

  /** The view turns a page when the playhead runs out of it, but not if the user has scrolled away. */
  #follow(time) {
    const { scene, heard } = this;
    this.#playhead.hidden = (this.heard = time) === null;
    if (time === null) return;
    if (time > scene.end && heard && heard <= scene.end && scene.length > 0.5) scene.pan(time - scene.start);
    this.place(this.#playhead, time);
  }
}
