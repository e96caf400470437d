// Steps through the messages that match the search, on into the session's subagents.

import { go, openSession, parameter, sessionHref } from "../address.js";
import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { count, number } from "../format.js";
import { iconButton } from "../widgets.js";

export class Hits {
  #label = h("span", { "aria-live": "polite" });
  element = h(
    "div",
    { class: "hits", hidden: true },
    this.#label,
    iconButton("up", "Previous hit (p)", () => this.step(-1)),
    iconButton("down", "Next hit (n)", () => this.step(1)),
  );
  /** @type {Match[]} */
  #matches = [];

  /**
   * @param {string} session
   * @param {string} q
   */
  async load(session, q) {
    /** @type {{matches: Match[]}} */
    const { matches } = q ? await get(`/sessions/${session}/matches`, { q }) : { matches: [] };
    this.#matches = matches;
    this.draw();
  }

  draw() {
    const [index, total] = [this.#index, this.#matches.length];
    this.element.hidden = !parameter("q") || Boolean(parameter("meaning"));
    const all = total > 0 ? count(total, "hit") : "No hit in the messages";
    fill(this.#label, index < 0 ? all : `${number(index + 1)} of ${all}`);
    for (const step of this.element.querySelectorAll("button")) step.hidden = total === 0;
  }

  /** @param {1 | -1} direction */
  step(direction) {
    const from = this.#index < 0 && direction < 0 ? 0 : this.#index;
    const next = this.#matches.at((from + direction) % this.#matches.length);
    if (next) go(sessionHref(next.session, next.message), { replace: next.session === openSession() });
  }

  get #index() {
    return this.#matches.findIndex((match) => match.message === parameter("m"));
  }
}
