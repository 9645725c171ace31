// Runs before every app. It takes the token out of the address, and keeps the tab working over a restart of the server.

import { asksForToken, renewCookie, storeToken } from "./cookie.js";

const token = new URLSearchParams(location.search).get("token");
if (token) {
  storeToken(token);
  history.replaceState(null, "", location.pathname + location.hash);
}

// A request with an outdated cookie has not been carried out, so it is safe to send again.
const plainFetch = window.fetch;
window.fetch = async (address, options = {}) => {
  if (!String(address).startsWith("api/")) return plainFetch(address, options);
  const response = await plainFetch(address, {
    ...options,
    headers: { ...options.headers, "Tierwork-Renews-Cookie": "yes" },
  });
  if (!asksForToken(response)) return response;
  await renewCookie();
  return plainFetch(address, options);
};

// Downloads do not go through `fetch`. Whoever has restarted the server comes back from its terminal.
addEventListener("focus", () => renewCookie().catch(() => {}));
