// The viewer's pages. To add one, write its module (see shell.js) and give it a line here.

import { go, start } from "../shell/shell.js";
import { corpus } from "./corpus.js";
import { saveCommand, saveControl } from "./saving.js";

const pages = {
  overview: { tab: "Overview", load: () => import("./pages/overview.js") },
  recordings: { tab: "Recordings", load: () => import("./pages/recordings.js") },
  search: { tab: "Search", load: () => import("./pages/search.js") },
  findings: { tab: "Findings", load: () => import("./pages/findings.js") },
  ...(corpus.voice && { voice: { tab: "Voice", load: () => import("./pages/voice.js") } }),
  ...(corpus.saves_to && { transcribe: { tab: "Transcribe", load: () => import("./transcribe/queue.js") } }),
  timeline: { load: () => import("./transcribe/timeline.js") },
  signal: { load: () => import("./pages/signal.js") },
  reading: { load: () => import("./pages/reading.js") },
};

const find = { keys: ["/"], does: "Search", run: () => go("search") };
const save = corpus.saves_to && { save: saveCommand };
start({ name: corpus.name, pages, keys: { find, ...save }, extras: save ? [saveControl] : [] });
