// On a narrow screen the filters are a drawer, which behaves as a modal dialog does.

import { byId } from "./dom.js";

export function wireDrawer() {
  const opener = byId("open-filters");
  opener.addEventListener("click", () => setOpen(true));
  byId("close-filters").addEventListener("click", closeDrawer);
  // The other columns are inert, so a tap on the backdrop reaches the element that holds them.
  byId("columns").addEventListener("click", (event) => event.target === event.currentTarget && closeDrawer());
  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !document.querySelector("dialog[open]")) closeDrawer();
  });
  addEventListener("resize", () => byId("close-filters").checkVisibility() || closeDrawer());
}

export function closeDrawer() {
  if (document.body.classList.contains("filtering")) setOpen(false);
}

/** @param {boolean} isOpen */
function setOpen(isOpen) {
  document.body.classList.toggle("filtering", isOpen);
  byId("open-filters").ariaExpanded = String(isOpen);
  for (const column of ["sessions", "view"]) byId(column).inert = isOpen;
  byId(isOpen ? "close-filters" : "open-filters").focus();
}
