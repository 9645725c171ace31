// The timeline's pictures: the whole recording in small, and the stretch round the present line with its boundaries.

import { coalesced } from "../../shell/api.js";
import { box, caption, colour, roundStep, surface } from "../../shell/canvas.js";
import { h } from "../../shell/dom.js";
import { clamp, clock } from "../../shell/format.js";
import { drawWave } from "../../shell/waveform.js";
import { follow } from "../signal/pointer.js";

const [BAND, GRIP] = [22, 5];
const VOICES = ["accent", "voice-1", "good", "warning", "note", "error"];

/** Each speaker's number, by first appearance. */
export const voicesOf = (lines) =>
  new Map(
    [...new Set(lines.map(({ speaker }) => speaker).filter(Boolean))].map((name, n) => [name, n % VOICES.length]),
  );

/** `work` has the lines, the `current` one and the recording's gaps. `placed` and `dragged` are told a line and a time. */
export function strip(work, listener, { placed, dragged }) {
  const [whole, near] = [h("canvas.whole"), h("canvas.near", { "aria-label": "Waveform" })];
  let [start, length] = [0, Math.min(24, work.seconds)];
  let [wave, moving] = [null, null];
  const x = (time) => ((time - start) / length) * near.clientWidth;
  const timeAt = (place) => clamp(start + (place / near.clientWidth) * length, 0, work.seconds);
  const lineAt = (time) => work.lines.findLastIndex((line) => line.start <= time);
  const tint = (pen, token, alpha, ...place) => (
    (pen.globalAlpha = alpha),
    box(pen, token, ...place),
    (pen.globalAlpha = 1)
  );

  const load = coalesced(async () => {
    wave = await listener.wave(start, start + length, near.clientWidth);
    draw();
  });

  function view(from, seconds = length) {
    length = clamp(seconds, Math.min(1, work.seconds), Math.min(300, work.seconds));
    start = clamp(from, 0, work.seconds - length);
    draw();
    load();
  }

  function drawWhole(pen, voices) {
    const at = (time) => (time / work.seconds) * pen.width;
    for (const { start, end, speaker, text, section } of work.lines) {
      const token = speaker ? VOICES[voices.get(speaker)] : section === "nontrans" || !section ? "faint" : "error";
      tint(pen, token, text || !speaker ? 0.85 : 0.22, at(start), 8, Math.max(1, at(end - start)), pen.height - 16);
    }
    Object.assign(pen, { strokeStyle: colour("ink"), lineWidth: 1.5 }).beginPath();
    pen.roundRect(at(start) + 1, 3, Math.max(4, at(length) - 2), pen.height - 6, 4);
    pen.stroke();
  }

  function drawNear(pen, voices) {
    const [full, high] = [pen.height, pen.height - BAND];
    const seen = [...work.lines.entries()].filter(([, line]) => line.end > start && line.start < start + length);
    for (const [n, line] of seen) {
      const place = [x(line.start), 0, x(line.end) - x(line.start), high];
      if (!line.speaker) tint(pen, "faint", 0.22, ...place);
      if (n === work.current) tint(pen, "chosen", 0.25, ...place);
    }
    for (const [from, to] of work.dropouts) tint(pen, "error", 0.16, x(from), 0, x(to) - x(from), high);
    for (const [from, to] of work.pauses) box(pen, "faint", x(from), high - 5, x(to) - x(from), 3);
    if (wave)
      drawWave(Object.assign(pen, { height: high }), wave, x(wave.start), x(wave.end), { least: wave.peak / 2 });
    pen.height = full;
    Object.assign(pen, { font: `600 11px ${pen.family}`, textAlign: "left" });
    for (const [n, line] of seen) {
      const token = line.speaker ? VOICES[voices.get(line.speaker)] : "dim";
      tint(pen, token, 0.14, x(line.start), high, x(line.end) - x(line.start), BAND);
      const edge = x(moving?.n === n ? moving.time : line.start);
      const [stroke, width] = { section: ["ink", 2], turn: [token, 2], mark: ["edge", 1] }[line.opens];
      if (n) box(pen, stroke, Math.round(edge - width / 2), 0, width, line.opens === "mark" ? high : full);
      if (line.opens === "mark" && n !== seen[0][0]) continue;
      const end = work.lines.find((other, at) => at > n && other.opens !== "mark")?.start ?? work.seconds;
      const [name, from] = [line.speaker || line.section, Math.max(0, edge) + 7];
      pen.fillStyle = colour(token);
      if (from + pen.measureText(name).width < x(end)) pen.fillText(name, from, high + BAND / 2 + 0.5);
    }
    const step = roundStep((length * 110) / pen.width);
    for (let time = Math.ceil(start / step) * step; time < start + length; time += step) {
      box(pen, "edge", Math.round(x(time)), 0, 1, 5);
      caption(pen, clock(time, step < 1 ? 1 : 0), x(time) + 5, 11);
    }
    listener.drawHead(pen, x);
  }

  function draw() {
    const heard = listener.player.time;
    if (heard > start + length && start + length < work.seconds - 0.01) return view(heard - length / 10);
    const voices = voicesOf(work.lines);
    drawWhole(surface(whole), voices);
    drawNear(surface(near), voices);
  }

  const boundaryAt = (place) => work.lines.findIndex((line, n) => n && Math.abs(x(line.start) - place) <= GRIP);
  near.addEventListener("pointermove", ({ offsetX, buttons }) => {
    if (!buttons) near.style.cursor = boundaryAt(offsetX) > 0 ? "col-resize" : "";
  });
  near.addEventListener("pointerdown", (down) => {
    const n = boundaryAt(down.offsetX);
    if (n < 0) return placed(lineAt(timeAt(down.offsetX)), timeAt(down.offsetX));
    const within = (place) => clamp(timeAt(place), work.lines[n - 1].start + 0.02, work.lines[n].end - 0.02);
    follow(down, {
      moved: (place) => ((moving = { n, time: within(place) }), draw()),
      async ended(moved, place) {
        await (moved ? dragged(n, within(place)) : placed(n, work.lines[n].start));
        moving = null;
        draw();
      },
    });
  });
  near.addEventListener("wheel", (event) => {
    event.preventDefault();
    const sideways = event.shiftKey ? event.deltaX || event.deltaY : event.deltaX;
    if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY))
      return view(timeAt(0) + (sideways / near.clientWidth) * length);
    const seconds = clamp(length * 1.002 ** event.deltaY, 1, 300);
    view(timeAt(event.offsetX) - (event.offsetX / near.clientWidth) * seconds, seconds);
  });
  whole.addEventListener("pointerdown", ({ offsetX }) => {
    const n = lineAt((offsetX / whole.clientWidth) * work.seconds);
    placed(n, work.lines[n].start);
  });
  const node = h("div.strip", { onmousedown: (event) => event.preventDefault() }, whole, near);

  /** Bring the cursor, or else the present line, into sight. */
  function reveal() {
    const line = work.lines[work.current];
    const [from, to] = listener.cursor === null ? [line.start, line.end] : [listener.cursor, listener.cursor];
    view(from < start || to > start + length ? from - length / 8 : start);
  }
  return { node, draw, reveal };
}
