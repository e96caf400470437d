// Wires the three columns to the address, the keyboard and the archive's changes.

import { follow, go, href, openSession, parameter } from "./address.js";
import { adoptToken, Refusal } from "./api.js";
import { all, byId, debounced, fill } from "./dom.js";
import { loadFilters } from "./filters.js";
import { homeView } from "./home.js";
import { listenToKeys, showKeys } from "./keys.js";
import { SessionList } from "./list.js";
import { stayCurrent } from "./live.js";
import { projectView } from "./project/view.js";
import { statusView } from "./status.js";
import { applyTheme, nextTheme } from "./theme.js";
import { ThreadView } from "./thread/view.js";
import { reason, toast } from "./widgets.js";

const TYPING_MILLISECONDS = 120;

const search = /** @type {HTMLInputElement} */ (byId("search"));
const list = new SessionList(loadFilters);

/** @type {{name: string, view: View} | undefined} */
let open;

/** @returns {[name: string, create: () => View]} the view that the address asks for */
function wanted() {
  const [session, project] = [openSession(), parameter("project")];
  if (session) return [`session ${session}`, () => new ThreadView(session)];
  if (location.pathname === "/status") return ["status", statusView];
  return project ? [`project ${project}`, () => projectView(project)] : ["home", homeView];
}

function showAddress() {
  const [name, create] = wanted();
  if (open?.name !== name) {
    document.title = "session-memory";
    open = { name, view: create() };
    fill(byId("view"), open.view.element);
  }
  // A narrow screen has room for one column: the list at the root, else the view.
  document.body.dataset.column = location.pathname === "/" ? "list" : "view";
  if (location.pathname !== "/") showFilters(false);
  return Promise.all([list.update(), open.view.update()]);
}

/** Apart from `showAddress`, whose first call waits for the server and would wipe what was typed meanwhile. */
function showQuery() {
  if (search.value.trim() !== parameter("q")) search.value = parameter("q");
}

/** @param {boolean} shown */
function showFilters(shown) {
  document.body.classList.toggle("filtering", shown);
  byId("open-filters").ariaExpanded = String(shown);
}

function searchTyped() {
  const q = search.value.trim();
  // Only starting or ending a search is a step for Back, and not each letter.
  if (q !== parameter("q")) go(href(location.pathname, { q }), { replace: Boolean(q && parameter("q")) });
}

/** @param {KeyboardEvent} event */
async function searchKeyPressed(event) {
  if (event.isComposing) return;
  if (event.key === "Escape" && !search.value) search.blur();
  if (event.key === "ArrowDown") {
    event.preventDefault();
    all(byId("list"), "a")[0]?.focus();
  }
  if (event.key === "Enter") {
    searchTyped();
    search.blur();
    await list.openFirst();
  }
}

adoptToken();
applyTheme();
showQuery();
follow(() => {
  showQuery();
  return showAddress();
});
search.addEventListener("input", debounced(TYPING_MILLISECONDS, searchTyped));
search.addEventListener("keydown", searchKeyPressed);
byId("theme").addEventListener("click", nextTheme);
byId("show-keys").addEventListener("click", showKeys);
byId("open-filters").addEventListener("click", () => showFilters(true));
byId("close-filters").addEventListener("click", () => showFilters(false));
// An action that fails, such as saving or copying, says why. A refusal is no bug, so it stays out of the console.
addEventListener("unhandledrejection", (event) => {
  toast(reason(event.reason));
  if (event.reason instanceof Refusal) event.preventDefault();
});
listenToKeys(() => ({
  search: () => search.select(),
  nextSession: () => list.step(1),
  previousSession: () => list.step(-1),
  theme: nextTheme,
  help: showKeys,
  ...open?.view.commands,
}));
stayCurrent(showAddress, () => Promise.allSettled([list.refresh(), open?.view.refresh()]));
