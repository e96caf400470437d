// A session's view: decides which messages to fetch and show for the address, the scrolling and the keys.

import { href, parameter } from "../address.js";
import { get, isDisconnected, Refusal } from "../api.js";
import { fill, h, redraw } from "../dom.js";
import { settledQuery } from "../search.js";
import { backLink, button, failure, iconButton, loading, notice, toast } from "../widgets.js";
import { heading, menus, sessionActions } from "./header.js";
import { Hits } from "./hits.js";
import { Menus } from "./menu.js";
import { Rows } from "./rows.js";
import { Scroller } from "./scroller.js";
import { Transcript } from "./transcript.js";

/** @import { Position } from "./scroller.js" */

/**
 * Shared by all sessions, so that a choice holds while the page is open.
 * @type {Set<MessageKind>}
 */
const hidden = new Set(["reasoning", "injected"]);

export class SessionView {
  element = h("div", "session-view", loading());
  commands = {
    nextHit: () => this.#hits.step(1),
    previousHit: () => this.#hits.step(-1),
    nextPrompt: () => this.#enqueue(() => this.#stepToPrompt(1)),
    previousPrompt: () => this.#enqueue(() => this.#stepToPrompt(-1)),
    start: () => this.#enqueue(() => this.#toStart().then(() => this.#takeFocus())),
    end: () => this.#enqueue(() => this.#toEnd().then(() => this.#takeFocus())),
    reasoning: () => this.#toggles.reasoning.click(),
    injected: () => this.#toggles.injected.click(),
  };

  #id;
  #transcript;
  /** @type {SessionDetails | undefined} */
  #details;
  #rows = new Rows();
  #hits = new Hits();
  #scroller = new Scroller(() => this.#enqueue(() => this.#fillAround()));
  /** @type {Set<string>} */
  #opened = new Set();
  #queue = Promise.resolve();
  #toggles = { reasoning: this.#toggle("reasoning", "Reasoning"), injected: this.#toggle("injected", "Injected") };
  #parts = { heading: h("div", "heading"), actions: h("div", "group") };
  #menus = new Menus();
  /** What the address said when it was last followed. `list` is its search and filters. */
  #address = { typed: "", message: "", quote: "", list: "" };

  /** @param {string} id */
  constructor(id) {
    this.#id = id;
    this.#transcript = new Transcript(id);
    // The keys that turn a page work from the toolbar too.
    this.element.addEventListener("keydown", ({ key, target }) => {
      const isOutside = target instanceof Element && !target.closest(".scroller, [popover]");
      if (isOutside && ["PageDown", "PageUp"].includes(key)) this.#scroller.element.focus();
    });
  }

  place() {
    return this.#scroller.positions()[0];
  }

  /** @param {Position} [place] */
  update(place) {
    return this.#enqueue(() => this.#followAddress(place));
  }

  refresh() {
    return this.#enqueue(async () => {
      if (!this.#isMounted) return this.#followAddress();
      if ((await settledQuery()) !== this.#transcript.query) await this.#followAddress(this.place());
      await Promise.all([this.#loadDetails(), this.#hits.load(this.#id, this.#transcript.query)]);
      if (this.#transcript.hasLater) return;
      const total = this.#transcript.total;
      await this.#transcript.loadLater();
      const follows = this.#scroller.isFollowing && this.#transcript.total > total;
      this.#draw();
      if (follows) await this.#toEnd();
    });
  }

  get #isMounted() {
    return this.element.contains(this.#scroller.element);
  }

  /**
   * Runs one change at a time, so that pages never arrive out of turn.
   * @param {() => Promise<void>} change
   */
  #enqueue(change) {
    const run = () => (this.element.isConnected ? change() : undefined);
    const retry = () => this.update();
    this.#queue = this.#queue.then(run).catch((error) => {
      if (isDisconnected(error) && this.#isMounted) return;
      fill(this.element, backLink(), failure(error, retry));
    });
    return this.#queue;
  }

  /** @param {Position} [remembered] where the reader was when last at this address */
  async #followAddress(remembered) {
    const [before, isNew] = [this.#address, !this.#isMounted];
    const address = { typed: parameter("q"), message: parameter("m"), quote: parameter("quote"), list: href("/") };
    const query = await settledQuery();
    // A new search or filter leaves the reader where they are.
    const isSameTarget = address.message === before.message && address.quote === before.quote;
    const stays = !isNew && (!address.message || (isSameTarget && address.list !== before.list));
    const position = remembered ?? (stays ? this.place() : undefined);
    const around = position?.message ?? address.message;
    const isStale = isNew || query !== this.#transcript.query;
    this.#transcript.query = query;
    await Promise.all([
      isNew && this.#loadDetails(),
      isStale && this.#hits.load(this.#id, query),
      (isStale || (around && !this.#transcript.find(around))) && this.#open(around),
    ]);
    if (isNew) this.#mount();
    this.#address = address;
    const message = this.#target;
    if (message && (!position || !isSameTarget)) this.#opened.add(message.id);
    if (message?.clipped && (message.words || address.quote)) await this.#transcript.loadWhole(message);
    if (position) this.#rows.unfolded.add(position.message);
    this.#hits.draw();
    if (this.#details) redraw(this.#parts.heading, heading(this.#details));
    this.#draw();
    if (position) this.#scroller.restore(position);
    else if (message) this.#scroller.reveal(message.id);
    if (isNew || (message && !position)) this.#takeFocus(position ? undefined : message?.id);
    await this.#fillAround();
  }

  get #target() {
    return this.#address.message ? this.#transcript.find(this.#address.message) : undefined;
  }

  /**
   * Not from a reader who is typing, choosing a filter or stepping through hits by their buttons.
   * @param {string} [message]
   */
  #takeFocus(message = "") {
    if (!document.activeElement?.closest("input, #filters, .hits")) this.#scroller.focus(message);
  }

  /** @param {string} around */
  async #open(around) {
    await this.#transcript.open(around).catch(async (error) => {
      if (!(error instanceof Refusal && error.message.startsWith("around:"))) throw error;
      toast("This session has no such message, so it opens at its start.");
      await this.#transcript.open();
    });
  }

  async #loadDetails() {
    /** @type {SessionDetails} */
    const details = await get(`/sessions/${this.#id}`);
    if (!this.#details)
      fill(
        this.#parts.actions,
        sessionActions(details, () => hidden.size === 0),
      );
    this.#details = details;
    this.#menus.show(menus(details, () => this.#transcript.prompts()));
    redraw(this.#parts.heading, heading(details));
    if (this.element.isConnected) document.title = `${details.session.title} · session-memory`;
  }

  #mount() {
    const { heading, actions } = this.#parts;
    const toggles = h("div", "group toggles", Object.values(this.#toggles));
    const toolbar = h("div", "toolbar", this.#menus.element, toggles, actions);
    const floating = h(
      "div",
      "floating",
      this.#hits.element,
      iconButton("end", "Go to the end (G)", this.commands.end),
    );
    fill(this.element, h("header", {}, heading, toolbar), this.#scroller.element, floating);
  }

  #draw() {
    if (!this.#details) return;
    for (const { message } of this.#scroller.positions()) this.#rows.unfolded.add(message);
    for (const [kind, toggle] of Object.entries(this.#toggles)) {
      toggle.ariaPressed = String(!hidden.has(/** @type {MessageKind} */ (kind)));
    }
    const target = this.#target;
    const rows = this.#rows.layOut(this.#transcript, {
      details: this.#details,
      opened: this.#opened,
      hidden,
      typed: this.#address.typed,
      target: target && { message: target.id, quote: this.#address.quote },
      redraw: () => this.#draw(),
      focus: (message) => this.#scroller.focus(message),
      loadWhole: (message) => this.#enqueue(() => this.#transcript.loadWhole(message).then(() => this.#draw())),
      wholeText: (message) => this.#transcript.wholeText(message),
    });
    const advice = "It holds only reasoning or injected text, which the buttons above show.";
    this.#scroller.show(rows.length > 0 ? rows : [notice("Nothing was said in this session", advice)]);
  }

  /** Fetches until there is enough to scroll to on both sides. */
  async #fillAround() {
    while (this.#scroller.element.clientHeight > 0) {
      if (this.#transcript.hasLater && this.#scroller.isNearEnd) await this.#transcript.loadLater();
      else if (this.#transcript.hasEarlier && this.#scroller.isNearStart) await this.#transcript.loadEarlier();
      else return;
      this.#draw();
    }
  }

  /** @param {1 | -1} direction */
  async #stepToPrompt(direction) {
    while (!this.#scroller.stepToPrompt(direction)) {
      if (direction > 0 && this.#transcript.hasLater) await this.#transcript.loadLater();
      else if (direction < 0 && this.#transcript.hasEarlier) await this.#transcript.loadEarlier();
      else return;
      this.#draw();
    }
  }

  async #toStart() {
    if (this.#transcript.hasEarlier) await this.#transcript.open();
    this.#draw();
    this.#scroller.element.scrollTop = 0;
  }

  async #toEnd() {
    while (this.#transcript.hasLater) await this.#transcript.openEnd();
    this.#draw();
    this.#scroller.toEnd();
  }

  /**
   * @param {MessageKind} kind
   * @param {string} label
   */
  #toggle(kind, label) {
    return button("button", label, () => {
      if (!hidden.delete(kind)) hidden.add(kind);
      this.#draw();
    });
  }
}
