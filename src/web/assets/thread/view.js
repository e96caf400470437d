// A session's thread: decides which messages to fetch and show for the address, the scrolling and the keys.

import { parameter } from "../address.js";
import { get, Refusal } from "../api.js";
import { drawOnChange, fill, h } from "../dom.js";
import { backLink, button, failure, iconButton, loading, notice, toast } from "../widgets.js";
import { heading, menus, sessionActions } from "./header.js";
import { Hits } from "./hits.js";
import { Rows } from "./rows.js";
import { Scroller } from "./scroller.js";
import { Transcript } from "./transcript.js";

/**
 * Shared by all threads, so that a choice holds while the page is open.
 * @type {Set<MessageKind>}
 */
const hidden = new Set(["reasoning", "injected"]);

export class ThreadView {
  element = h("div", "thread", loading());
  commands = {
    nextHit: () => this.#hits.step(1),
    previousHit: () => this.#hits.step(-1),
    nextPrompt: () => this.#enqueue(() => this.#stepToPrompt(1)),
    previousPrompt: () => this.#enqueue(() => this.#stepToPrompt(-1)),
    start: () => this.#enqueue(() => this.#toStart()),
    end: () => this.#enqueue(() => this.#toEnd()),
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
  #parts = { heading: h("div", "heading"), menus: h("div", "group"), actions: h("div", "group") };
  /** @type {(details: SessionDetails) => void} */
  #drawHeading = drawOnChange(this.#parts.heading, heading);

  /** @param {string} id */
  constructor(id) {
    this.#id = id;
    this.#transcript = new Transcript(id);
  }

  update() {
    // Read now: scrolling may write another position while this waits its turn.
    const remembered = history.state?.position;
    return this.#enqueue(() => this.#followAddress(remembered));
  }

  refresh() {
    return this.#enqueue(async () => {
      if (!this.#scroller.element.isConnected) return this.#followAddress();
      await Promise.all([this.#loadDetails(), this.#hits.load(this.#id, this.#transcript.query)]);
      if (this.#transcript.hasLater) return;
      await this.#transcript.loadLater();
      const follows = this.#scroller.isAtEnd;
      this.#draw();
      if (follows) await this.#toEnd();
    });
  }

  /**
   * Runs one change at a time, so that pages never arrive out of turn.
   * @param {() => Promise<void>} change
   */
  #enqueue(change) {
    const run = () => (this.element.isConnected ? change() : undefined);
    const retry = () => this.update();
    this.#queue = this.#queue.then(run).catch((error) => {
      // What has been read stays readable while the server is away; the banner says so.
      if (error instanceof Refusal && [0, 401].includes(error.status) && this.#scroller.element.isConnected) return;
      fill(this.element, backLink(), failure(error, retry));
    });
    return this.#queue;
  }

  /** @param {import("./scroller.js").Position} [remembered] where the reader was when last at this address */
  async #followAddress(remembered) {
    const [query, isNew] = [parameter("q"), !this.#scroller.element.isConnected];
    const target = parameter("m");
    const position = remembered ?? (target || isNew ? undefined : this.#scroller.position());
    const around = position?.message ?? target;
    const isStale = isNew || query !== this.#transcript.query;
    this.#transcript.query = query;
    await Promise.all([
      isNew && this.#loadDetails(),
      isStale && this.#hits.load(this.#id, query),
      (isStale || (around && !this.#transcript.find(around))) && this.#open(around),
    ]);
    if (isNew) this.#mount();
    const message = target ? this.#transcript.find(target) : undefined;
    if (message) this.#opened.add(message.id);
    if (message?.clipped && message.words) await this.#transcript.loadWhole(message);
    this.#hits.draw();
    this.#draw();
    if (message) this.#scroller.reveal(message.id);
    if (position) this.#scroller.restore(position);
    await this.#fillAround();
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
    const outline = (/** @type {SessionDetails | undefined} */ details) =>
      `${details?.session.prompts} ${details?.subagents.length} ${details?.forks.length} ${details?.artifacts.length}`;
    if (outline(details) !== outline(this.#details)) {
      const prompts = () => this.#transcript.prompts();
      const wantsAll = () => hidden.size === 0;
      fill(this.#parts.menus, menus(details, prompts));
      fill(this.#parts.actions, sessionActions(details, wantsAll));
    }
    this.#details = details;
    this.#drawHeading(details);
    if (this.element.isConnected) document.title = `${details.session.title} · session-memory`;
  }

  #mount() {
    const { heading, menus, actions } = this.#parts;
    const toggles = h("div", "group toggles", Object.values(this.#toggles));
    const toolbar = h("div", "toolbar", menus, toggles, actions);
    const floating = h(
      "div",
      "floating",
      this.#hits.element,
      iconButton("end", "Go to the end (G)", this.commands.end),
    );
    fill(this.element, h("header", {}, heading, toolbar), this.#scroller.element, floating);
    if (!document.activeElement?.matches("input")) this.#scroller.element.focus();
  }

  #draw() {
    if (!this.#details) return;
    const rows = this.#rows.layOut(this.#transcript, {
      details: this.#details,
      opened: this.#opened,
      hidden,
      redraw: () => this.#draw(),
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
    const toggle = button("button", label, () => {
      if (!hidden.delete(kind)) hidden.add(kind);
      toggle.ariaPressed = String(!hidden.has(kind));
      this.#draw();
    });
    toggle.ariaPressed = String(!hidden.has(kind));
    return toggle;
  }
}
