// The stretch of a session's messages that has been fetched. It grows at either end as the reader scrolls.

import { get } from "../api.js";

const PAGE = 100;

/** A running session's last messages can still change, so this many are read again with the new ones. */
const UNSETTLED = 20;

export class Transcript {
  /** @type {Message[]} */
  messages = [];
  /** How many of the session's messages come before these. */
  offset = 0;
  total = 0;
  /** The search whose hits are marked. */
  query = "";
  #path;

  /** @param {string} session */
  constructor(session) {
    this.#path = `/sessions/${session}/messages`;
  }

  get hasEarlier() {
    return this.offset > 0;
  }

  get hasLater() {
    return this.offset + this.messages.length < this.total;
  }

  /** @param {string} id or its start */
  find(id) {
    return this.messages.find((message) => message.id.startsWith(id));
  }

  /** @param {string} [around] the message to start from, if not the first */
  async open(around) {
    Object.assign(this, await this.#page({ around }));
  }

  async openEnd() {
    Object.assign(this, await this.#page({ offset: Math.max(this.total - PAGE, 0) }));
  }

  async loadEarlier() {
    const offset = Math.max(this.offset - PAGE, 0);
    const page = await this.#page({ offset, limit: this.offset - offset });
    Object.assign(this, page, { messages: [...page.messages, ...this.messages] });
  }

  /** Reads on, and takes in what has changed at the end. */
  async loadLater() {
    const settled = this.messages.slice(0, -UNSETTLED);
    const page = await this.#page({ offset: this.offset + settled.length, limit: UNSETTLED + PAGE });
    // A session is shorter only while it is being indexed again.
    if (page.total < this.offset + this.messages.length) {
      this.total = this.offset + this.messages.length;
      return;
    }
    // An unchanged message stays the same object, so that its row is not drawn again.
    const fresh = page.messages.map((message) => {
      const known = this.find(message.id);
      const isSame = message.clipped ? known?.text.startsWith(message.text) : known?.text === message.text;
      return known && isSame ? known : message;
    });
    // A rewritten log can shift messages, and what was fetched before no longer joins on.
    const joins = fresh[0]?.id === this.messages[settled.length]?.id;
    if (joins) Object.assign(this, { messages: [...settled, ...fresh], total: page.total });
    else Object.assign(this, page);
  }

  /** @param {Message} clipped */
  async loadWhole(clipped) {
    /** @type {Message} */
    const whole = await get(`${this.#path}/${clipped.id}`, { q: this.query, rendered: true });
    this.messages = this.messages.map((message) => (message.id === whole.id ? whole : message));
  }

  /** @param {Message} message */
  async wholeText({ id, text, clipped }) {
    return clipped ? /** @type {Message} */ (await get(`${this.#path}/${id}`)).text : text;
  }

  /** Every prompt of the session, fetched or not. */
  async prompts() {
    /** @type {Message[]} */
    const prompts = [];
    for (;;) {
      /** @type {MessagePage} */
      const page = await get(this.#path, { kind: "user", offset: prompts.length, limit: PAGE });
      prompts.push(...page.messages);
      if (prompts.length >= page.total) return prompts;
    }
  }

  /**
   * @param {import("../api.js").Parameters} part
   * @returns {Promise<MessagePage>}
   */
  #page(part) {
    return get(this.#path, { limit: PAGE, ...part, q: this.query, rendered: true });
  }
}
