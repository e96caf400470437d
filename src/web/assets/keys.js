// The keyboard. One table drives both the keys and their help.

import { byId, fill, h } from "./dom.js";
import { button } from "./widgets.js";

/** @type {[key: string, command: string, help: string][]} */
const KEYS = [
  ["/", "search", "Search; Enter opens the best result"],
  ["j", "nextSession", "Next session"],
  ["k", "previousSession", "Previous session"],
  ["n", "nextHit", "Next hit"],
  ["p", "previousHit", "Previous hit"],
  ["]", "nextPrompt", "Next prompt"],
  ["[", "previousPrompt", "Previous prompt"],
  ["g", "start", "Start of the session"],
  ["G", "end", "End of the session"],
  ["r", "reasoning", "Show or hide reasoning"],
  ["i", "injected", "Show or hide injected text"],
  ["u", "undo", "Undo closing, dismissing or reopening an item"],
  ["t", "theme", "Change the theme"],
  ["?", "help", "This list"],
];

export function showKeys() {
  const dialog = /** @type {HTMLDialogElement} */ (byId("keys"));
  const rows = KEYS.flatMap(([key, , help]) => [h("dt", {}, h("kbd", {}, key)), h("dd", {}, help)]);
  const close = button("button", "Close", () => dialog.close());
  fill(dialog, h("h2", {}, "Keys"), h("dl", {}, rows), close);
  dialog.showModal();
}

/** @param {() => Record<string, () => unknown>} commands those that can be run now */
export function listenToKeys(commands) {
  addEventListener("keydown", (event) => {
    const isTyping = event.target instanceof Element && event.target.closest("input, select, textarea, dialog");
    // Some layouts type brackets with AltGr, which Windows reports as Ctrl and Alt.
    const isShortcut = event.metaKey || event.ctrlKey !== event.altKey;
    const name = KEYS.find(([key]) => key === event.key)?.[1];
    const command = name && !isTyping && !isShortcut && commands()[name];
    if (!command) return;
    event.preventDefault();
    command();
  });
}
