// The speaker's view: the prompt in large type, the light, and enough to record alone.

import { h } from "../../shell/dom.js";
import { Desk } from "../desk.js";
import { meter, waveform } from "../lanes.js";
import { light, noSpeaker, notices, progress, promptCard } from "../parts.js";
import { follow, studio } from "../state.js";

export default function ({ left }) {
  if (!studio.session.speaker) return noSpeaker();
  const desk = new Desk(left);
  const meters = h("div.meters", studio.session.channels.map((_, n) => meter(n, left)));
  const stage = h("section.card.stage", h("header", light(left), progress(left)), promptCard(left, { forSpeaker: true }), notices(desk));
  const show = () => {
    const [{ take }, { prompt }] = [studio.live, studio.session];
    stage.dataset.phase = take?.phase ?? "rest";
    stage.style.setProperty("--spent", take && prompt?.limit ? Math.min(1, take.spoken / prompt.limit) : 0);
  };
  follow("live", show, left);
  const node = h("div.speaker", stage, h("footer.card", meters, waveform(desk, 0), desk.controls()));
  return { node, title: "Speaker", keys: { Recording: desk.commands } };
}
