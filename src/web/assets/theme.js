// Light, dark, or as the system has it.

import { byId } from "./dom.js";

const THEMES = ["system", "light", "dark"];

function chosen() {
  return localStorage.getItem("theme") ?? "system";
}

export function applyTheme() {
  document.documentElement.dataset.theme = chosen();
  byId("theme").textContent = `Theme: ${chosen()}`;
}

export function nextTheme() {
  localStorage.setItem("theme", THEMES[(THEMES.indexOf(chosen()) + 1) % THEMES.length] ?? "system");
  applyTheme();
}
