// Wires the three columns to the address, the keyboard and the archive's changes.

import { follow, go, href, openSession, parameter } from "./address.js";
import { adoptToken, Refusal } from "./api.js";
import { all, byId, debounced } from "./dom.js";
import { closeDrawer, wireDrawer } from "./drawer.js";
import { loadFilters, showFilters } from "./filters.js";
import { homeView } from "./home.js";
import { listenToKeys, showKeys } from "./keys.js";
import { SessionList } from "./list.js";
import { stayCurrent } from "./live.js";
import { LOOK_BACK } from "./lookback/views.js";
import { undoLast } from "./project/verdicts.js";
import { projectView } from "./project/view.js";
import { SessionView } from "./session/view.js";
import { statusView } from "./status.js";
import { applyTheme, nextTheme } from "./theme.js";
import { Views } from "./views.js";
import { reason, toast, withCode } from "./widgets.js";

const TYPING_MILLISECONDS = 120;
const SCROLLING_MILLISECONDS = 200;

const search = /** @type {HTMLInputElement} */ (byId("search"));
const list = new SessionList(loadFilters);
const views = new Views(byId("view"));

/** @returns {[name: string, create: () => View]} the view that the address asks for */
function wanted() {
  const [session, project] = [openSession(), parameter("project")];
  if (session) return [`session ${session}`, () => new SessionView(session)];
  if (location.pathname === "/status") return ["status", statusView];
  const lookBack = LOOK_BACK[location.pathname];
  if (lookBack) return [location.pathname + location.search, lookBack];
  return project ? [`project ${project}`, () => projectView(project)] : ["home", homeView];
}

function showAddress(isReturn = false) {
  const places = history.state ?? {};
  const [name, create] = wanted();
  // A narrow screen has room for one column: the list at the root, else the view.
  document.body.dataset.column = location.pathname === "/" ? "list" : "view";
  if (location.pathname !== "/" && name !== views.name) closeDrawer();
  showFilters();
  return Promise.all([list.update(places.list), views.show(name, create, isReturn, places.view)]);
}

/** Back and a reload return to these. */
function savePlaces() {
  history.replaceState({ list: list.place(), view: views.current?.place?.() }, "");
}

/** Apart from `showAddress`, whose first call waits for the server and would wipe what was typed meanwhile. */
function showQuery() {
  if (search.value.trim() !== parameter("q")) search.value = parameter("q");
}

function startSearch() {
  closeDrawer();
  if (!search.checkVisibility()) go(href("/"));
  search.focus();
  search.select();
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
wireDrawer();
follow(savePlaces, (isReturn) => {
  showQuery();
  return showAddress(isReturn);
});
addEventListener("scroll", debounced(SCROLLING_MILLISECONDS, savePlaces), { capture: true });
search.addEventListener("input", debounced(TYPING_MILLISECONDS, searchTyped));
search.addEventListener("keydown", searchKeyPressed);
byId("theme").addEventListener("click", nextTheme);
byId("show-keys").addEventListener("click", showKeys);
// An action that fails, such as saving or copying, says why. A refusal is no bug, so it stays out of the console.
addEventListener("unhandledrejection", (event) => {
  toast(withCode(reason(event.reason)));
  if (event.reason instanceof Refusal) event.preventDefault();
});
listenToKeys(() => ({
  search: startSearch,
  nextSession: () => list.step(1),
  previousSession: () => list.step(-1),
  undo: undoLast,
  theme: nextTheme,
  help: showKeys,
  ...views.current?.commands,
}));
stayCurrent(showAddress, () => Promise.allSettled([list.refresh(), views.current?.refresh()]));
