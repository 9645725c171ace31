// What the server says of the corpus at the start.

import { get } from "../shell/api.js";

export const corpus = await get("corpus");

/** A path without the corpus's folder. */
export function shortPath(path) {
  const root = [...corpus.roots, ...corpus.overlays].find((root) => path.startsWith(root) && path !== root);
  return root ? path.slice(root.length + 1) : path;
}
