// Closing, dismissing and reopening the items of one list. A row that was acted on stays where it is, with a button
// that undoes the action, so that no other row slides under the pointer.

import { post } from "../api.js";
import { h } from "../dom.js";
import { button, iconButton, toast } from "../widgets.js";

/** @typedef {"done" | "dismissed" | "reopened"} Verdict */

const OUTCOMES = { done: "Marked as done", dismissed: "Dismissed", reopened: "Reopened" };

/** @type {Map<string, {verdict: Verdict, list: object}>} by an item's id, its last verdict and where that was given */
const undoable = new Map();

/** @type {(() => Promise<void>) | undefined} */
let lastUndo;

export function undoLast() {
  return lastUndo?.();
}

/** @template {{id: string}} Row */
export class Verdicts {
  #changed;
  /** @type {Set<string>} */
  #pending = new Set();
  /** @type {Row[]} */
  #rows = [];

  /** @param {() => Promise<void>} changed */
  constructor(changed) {
    this.#changed = changed;
  }

  /**
   * The rows to show: `fresh`, and after its former neighbour each row that was acted on and has left the list.
   * @param {Row[]} fresh
   * @param {(row: Row) => Row} asItIsNow
   */
  rows(fresh, asItIsNow) {
    const rows = [...fresh];
    let position = 0;
    for (const old of this.#rows) {
      const index = rows.findIndex((row) => row.id === old.id);
      if (index >= 0) position = index + 1;
      else if (this.#given(old.id) || this.#pending.has(old.id)) rows.splice(position++, 0, asItIsNow(old));
    }
    this.#rows = rows;
    return rows;
  }

  /**
   * @param {Item} item
   * @param {Verdict[]} offered
   */
  controls(item, offered) {
    const given = this.#given(item.id);
    const control = (/** @type {Verdict} */ verdict) => {
      const press = firstClickOnly(() => (given ? this.#undo(item) : this.#give(item, verdict)));
      const element =
        given || verdict === "reopened"
          ? button("link", given ? "Undo" : "Reopen", press)
          : iconButton(verdict === "done" ? "check" : "cross", verdict === "done" ? "Mark as done" : "Dismiss", press);
      // Undo takes the key of the button that it replaces, and so its focus.
      element.dataset.key = `${item.id} ${verdict}`;
      return element;
    };
    return h("div", given ? "controls given" : "controls", (given ? [given] : offered).map(control));
  }

  /** @param {string} id */
  #given(id) {
    const last = undoable.get(id);
    return last?.list === this ? last.verdict : undefined;
  }

  /**
   * @param {Item} item
   * @param {Verdict} verdict
   */
  #give(item, verdict) {
    return this.#alone(item, async () => {
      /** @type {{changed: boolean}} */
      const { changed } = await post(`/events/${item.id}/resolve`, { verdict });
      if (!changed) return toast(`Already so: ${item.text}`);
      undoable.set(item.id, { verdict, list: this });
      lastUndo = () => this.#undo(item);
      toast(`${OUTCOMES[verdict]}: ${item.text}`, button("link", "Undo", firstClickOnly(lastUndo)));
    });
  }

  /** @param {Item} item */
  async #undo(item) {
    if (!this.#given(item.id)) return;
    await this.#alone(item, async () => {
      await post(`/events/${item.id}/undo`, {});
      undoable.delete(item.id);
      toast(`Undone: ${item.text}`);
    });
  }

  /**
   * Runs an action unless one on the same item is under way, and shows its result.
   * @param {Item} item
   * @param {() => Promise<void>} action
   */
  async #alone({ id }, action) {
    if (this.#pending.has(id)) return;
    this.#pending.add(id);
    await action().finally(() => this.#pending.delete(id));
    await this.#changed();
  }
}

/**
 * The second click of a double click would land on the button that has replaced the first.
 * @param {() => unknown} action
 */
function firstClickOnly(action) {
  return (/** @type {Event} */ event) => (event instanceof MouseEvent && event.detail > 1 ? undefined : action());
}
