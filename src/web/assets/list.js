// The second column: loads the list, makes it longer as it is scrolled, and steps through it.

import { href, openSession, parameter } from "./address.js";
import { get, isDisconnected, newestOnly } from "./api.js";
import { all, byId, fill, h, redraw } from "./dom.js";
import { searchResults, sessionsByDay, summaryLinks } from "./listing.js";
import { button, failure, loading } from "./widgets.js";

const ROWS = ".session:not(.recorded) > a:first-child";

export class SessionList {
  #element = byId("list");
  #newest = newestOnly();
  #loadFilters;
  /** The search and filters that are shown, as an address. */
  #shown = "";
  /** How many times more sessions were asked for, plus one. */
  #steps = 1;
  #hasMore = false;
  #loading = Promise.resolve();
  #stepping = Promise.resolve();
  /** @type {Map<string, string>} for each session that was opened, the one whose row stands for it */
  #listedAs = new Map();
  #end = new IntersectionObserver((seen) => seen.some((end) => end.isIntersecting) && this.#extend(), {
    root: this.#element,
    rootMargin: "400px",
  });

  /** @param {(query: string) => Promise<void>} loadFilters */
  constructor(loadFilters) {
    this.#loadFilters = loadFilters;
    fill(this.#element, loading());
  }

  place() {
    return { top: this.#element.scrollTop, steps: this.#steps };
  }

  /** @param {{top: number, steps: number}} [place] where the reader was when last at this address */
  async update(place) {
    this.#markOpen();
    if (this.#shown === href("/")) {
      redraw(byId("list-summary"), h("span", {}, byId("list-summary").firstChild?.textContent), summaryLinks());
    } else {
      const shown = href("/");
      [this.#shown, this.#steps] = [shown, place?.steps ?? 1];
      await this.refresh();
      if (this.#shown !== shown) return;
      this.#element.scrollTop = place?.top ?? 0;
      if (!place) this.#markOpen()?.scrollIntoView({ block: "nearest" });
    }
    // The session's own view tells of a failure.
    await this.#findOpen().catch(() => {});
  }

  refresh() {
    this.#loading = this.#load();
    return this.#loading;
  }

  /** A load that a live update overtakes draws nothing, so this waits for the last one. */
  async #loaded() {
    for (let awaited; awaited !== this.#loading; await awaited) awaited = this.#loading;
  }

  async openFirst() {
    await this.#loaded();
    all(this.#element, ".session > a")[0]?.click();
  }

  /** @param {1 | -1} direction */
  step(direction) {
    const run = () => this.#step(direction);
    this.#stepping = this.#stepping.then(run, run);
    return this.#stepping;
  }

  /** @param {1 | -1} direction */
  async #step(direction) {
    await this.#loaded();
    await this.#findOpen();
    const rows = () => all(this.#element, ROWS).filter((row) => row.ariaCurrent || !row.closest("details:not([open])"));
    const index = () => rows().findIndex((row) => row.ariaCurrent);
    // A session that a link opened may be far down.
    while (this.#hasMore && openSession() && index() < 0) await this.#extend(this.#steps);
    if (this.#hasMore && index() + direction === rows().length) await this.#extend();
    const next = rows()[index() + direction];
    next?.scrollIntoView({ block: "nearest" });
    next?.click();
  }

  async #load() {
    try {
      const query = parameter("q");
      if (!query) this.#loadFilters("");
      const listing = await this.#newest(query ? searchResults(this.#steps) : sessionsByDay(this.#steps));
      if (!listing) return;
      if (query) this.#loadFilters(listing.query);
      this.#draw(listing);
    } catch (error) {
      this.#hasMore = false;
      if (isDisconnected(error) && this.#element.querySelector(".session")) return;
      fill(byId("list-summary"), h("span"), summaryLinks());
      const retry = () => this.refresh();
      fill(this.#element, failure(error, retry));
    }
  }

  /** @param {import("./listing.js").Listing} listing */
  #draw({ summary, content, more }) {
    this.#hasMore = more;
    redraw(byId("list-summary"), h("span", {}, summary), summaryLinks());
    redraw(this.#element, content, more && button("button more", "Show more", () => this.#extend()));
    this.#end.disconnect();
    for (const end of all(this.#element, ":scope > .more")) this.#end.observe(end);
    this.#markOpen();
  }

  #extend(steps = 1) {
    this.#end.disconnect();
    this.#steps += steps;
    return this.refresh();
  }

  /** Finds the row of the open session, which may be a subagent, or be named by another id than the list's. */
  async #findOpen() {
    const open = openSession();
    if (!open || this.#listedAs.has(open) || this.#markOpen()) return;
    /** @type {SessionDetails} */
    let details = await get(`/sessions/${open}`);
    while (details.parent && ["subagent", "approval_review"].includes(details.session.relation ?? "")) {
      details = await get(`/sessions/${details.parent.id}`);
    }
    this.#listedAs.set(open, details.session.id);
    this.#markOpen();
  }

  #markOpen() {
    const open = openSession() ?? "";
    const listed = this.#listedAs.get(open) ?? open;
    for (const link of all(this.#element, ROWS)) {
      const isOpen = link.dataset.key === listed;
      link.ariaCurrent = isOpen ? "page" : null;
      if (isOpen) link.closest("details")?.setAttribute("open", "");
    }
    return all(this.#element, "[aria-current]")[0];
  }
}
