// Notices changes to the archive, and says when the page cannot be current.

import { get } from "./api.js";
import { byId, fill } from "./dom.js";
import { reason, withCode } from "./widgets.js";

const POLL_MILLISECONDS = 1000;

/**
 * Calls `load` now, and `refresh` after each change. A hidden tab asks nothing.
 * @param {() => Promise<unknown>} load
 * @param {() => Promise<unknown>} refresh
 */
export async function stayCurrent(load, refresh) {
  // Asked before loading, so that no change falls between the two.
  let shown = await revision();
  await load();
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    const now = document.hidden ? shown : await revision();
    if (now && now !== shown) await refresh();
    shown = now;
  }
}

async function revision() {
  try {
    /** @type {Revision} */
    const { revision, syncing, problem } = await get("/revision");
    if (problem) tell(`New messages may be missing: ${problem}`);
    else tell(syncing ? "Reading the logs. Sessions appear as they are read, newest first." : "");
    return revision;
  } catch (error) {
    tell(reason(error));
    return undefined;
  }
}

/** @param {string} text */
function tell(text) {
  const banner = byId("banner");
  if (banner.dataset.text === text) return;
  banner.dataset.text = text;
  banner.hidden = !text;
  fill(banner, withCode(text));
}
