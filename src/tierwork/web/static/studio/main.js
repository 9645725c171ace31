// The studio's pages. Each may be open in a window of its own, since the session lives in the server.

import { go, start } from "../shell/shell.js";
import { inputControl } from "./input.js";
import { studio } from "./state.js";

const pages = {
  speakers: { tab: "Speakers", load: () => import("./pages/speakers.js") },
  supervisor: { tab: "Supervisor’s view", load: () => import("./pages/supervisor.js") },
  speaker: { tab: "Speaker’s view", load: () => import("./pages/speaker.js") },
};

// A view waits for a speaker, and loses the speaker when the server starts again.
let hadSpeaker = Boolean(studio.session.speaker);
studio.addEventListener("session", () => {
  const hasChanged = hadSpeaker !== (hadSpeaker = Boolean(studio.session.speaker));
  if (hasChanged && /^#\/(supervisor|speaker)$/.test(location.hash)) go(location.hash.slice(2));
});

// A key that is held down must not start and stop take after take.
addEventListener("keydown", (event) => {
  if (event.repeat && [" ", "Enter"].includes(event.key) && !event.target.matches("input")) event.preventDefault();
});

if (!location.hash && studio.session.speaker) history.replaceState(null, "", "#/supervisor");
start({ name: studio.session.name, pages, extras: [inputControl] });
