// The studio's pages. Each may be open in a window of its own, since the session lives in the server.

import { start } from "../shell/shell.js";
import { inputControl } from "./input.js";
import { studio } from "./state.js";

const pages = {
  speakers: { tab: "Speakers", load: () => import("./pages/speakers.js") },
  supervisor: { tab: "Supervisor’s view", load: () => import("./pages/supervisor.js") },
  speaker: { tab: "Speaker’s view", load: () => import("./pages/speaker.js") },
};

if (!location.hash && studio.session.speaker) history.replaceState(null, "", "#/supervisor");
start({ name: studio.session.name, pages, extras: [inputControl] });
