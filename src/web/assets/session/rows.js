// Lays messages out as rows: a call with its result, long runs of calls folded, subagents where they started.

import { sessionHref } from "../address.js";
import { h } from "../dom.js";
import { count, relativeDay, toolName } from "../format.js";
import { icon } from "../icons.js";
import { button } from "../widgets.js";
import { messageRow, speakerLine } from "./message.js";
import { hasFailed, isConversation, toolRow } from "./tool.js";

/** A long run of tool calls shows only this many at each end, so that the conversation stays in sight. */
const RUN_ENDS = 2;
const SHORTEST_FOLD = 4;

/** @typedef {{message: Message, result?: Message}} Step */

/**
 * What rows need of their session.
 * @typedef {object} Surroundings
 * @property {SessionDetails} details
 * @property {Set<string>} opened the messages that the reader has opened, or was sent to
 * @property {Set<MessageKind>} hidden
 * @property {string} typed the search, as it was typed
 * @property {{message: string, quote: string}} [target] where the address leads
 * @property {(message: Message) => unknown} loadWhole
 * @property {(message: Message) => Promise<string>} wholeText
 * @property {() => unknown} redraw
 * @property {(message: string) => unknown} focus
 */

export class Rows {
  /** @type {Map<string, {parts: unknown[], element: HTMLElement}>} */
  #drawn = new Map();
  /** @type {Set<string>} the messages that the reader has unfolded or had in sight, which are not folded again */
  unfolded = new Set();

  /**
   * A row whose content is unchanged is the same element as last time.
   * @param {import("./transcript.js").Transcript} transcript
   * @param {Surroundings} around
   */
  layOut(transcript, around) {
    const isWanted = (/** @type {Message | undefined} */ message) =>
      Boolean(message && (message.words || around.opened.has(message.id)));
    const steps = paired(transcript.messages).filter(
      ({ message }) => !around.hidden.has(message.kind) || isWanted(message),
    );
    const folds = this.#folds(steps, (step) => isWanted(step.message) || isWanted(step.result));
    const agent = toolName(around.details.session.tool);
    const subagents = subagentsWithin(transcript, around.details);
    const subagent = (/** @type {Session} */ session) =>
      this.#cached(session.id, [session.title, session.messages, sessionHref(session.id)], () => subagentRow(session));
    /** @type {HTMLElement[]} */
    const rows = [];
    /** @type {Message | undefined} */
    let previous;
    let isInRewound = false;
    for (const step of steps) {
      const { message } = step;
      const fold = folds.get(step);
      if (fold && fold[0] !== step) continue;
      const started = subagents.filter((subagent) => subagent.started_at < message.at).length;
      rows.push(...subagents.splice(0, started).map(subagent));
      const day = relativeDay(message.at);
      const above = (/** @type {string} */ name, /** @type {() => HTMLElement} */ draw) =>
        rows.push(this.#cached(`${name} ${message.id}`, [], draw));
      if (previous && message.at > previous.at && day !== relativeDay(previous.at)) {
        above(day, () => h("p", "divider", day));
      }
      if (Boolean(message.rewound) !== isInRewound) {
        isInRewound = !isInRewound;
        const text = isInRewound ? "Rewound: taken back by you" : "End of the rewound part";
        above(text, () => h("p", "divider rewind", text));
      }
      if (isAgents(message) && !(previous && isAgents(previous))) above("speaker", () => speakerLine(agent, message));
      const row = fold ? this.#foldRow(fold, around) : this.#stepRow(step, around);
      row.classList.toggle("rewound", isInRewound);
      rows.push(row);
      if (message.kind !== "injected") previous = message;
    }
    return [...rows, ...subagents.map(subagent)];
  }

  /**
   * @param {Step} step
   * @param {Surroundings} around
   */
  #stepRow(step, around) {
    const { message, result } = step;
    const { target } = around;
    const isTarget = target && [message.id, result?.id].includes(target.message);
    const isWhole = message.kind === "user" && around.opened.has(message.id);
    const parts = [message, result, isWhole, isTarget && target.message + target.quote];
    const draw = () => (isTool(message) ? toolRow(step, around) : messageRow(message, around));
    const row = this.#cached(message.id, parts, draw);
    row.classList.toggle("target", Boolean(isTarget));
    return row;
  }

  /**
   * @param {string} key
   * @param {unknown[]} parts all that the row is drawn from
   * @param {() => HTMLElement} draw
   */
  #cached(key, parts, draw) {
    const known = this.#drawn.get(key);
    if (known?.parts.every((part, index) => part === parts[index])) return known.element;
    const element = draw();
    this.#drawn.set(key, { parts, element });
    return element;
  }

  /**
   * Each step that is folded away, with all the steps of its fold.
   * @param {Step[]} steps
   * @param {(step: Step) => boolean} isWanted
   */
  #folds(steps, isWanted) {
    const runs = runsOf(steps, (step) => isTool(step.message) && !isConversation(step));
    const mayFold = (/** @type {Step} */ step) => !isWanted(step) && !this.unfolded.has(step.message.id);
    const folds = runs
      .flatMap((run) => runsOf(run.slice(RUN_ENDS, -RUN_ENDS), mayFold))
      .filter((fold) => fold.length >= SHORTEST_FOLD);
    return new Map(folds.flatMap((fold) => fold.map((step) => [step, fold])));
  }

  /**
   * @param {Step[]} fold
   * @param {Surroundings} around
   */
  #foldRow(fold, around) {
    const edits = fold.filter((step) => step.message.action === "edit").length;
    const failures = fold.filter(hasFailed).length;
    const facts = [
      count(fold.length, "more tool call"),
      edits && count(edits, "edit"),
      failures && `${failures} failed`,
    ];
    const [first, label] = [fold[0]?.message.id ?? "", facts.filter(Boolean).join(" · ")];
    const unfold = () => {
      for (const step of fold) this.unfolded.add(step.message.id);
      around.redraw();
      around.focus(first);
    };
    return this.#cached(`fold ${first}`, [label], () => button("fold", label, unfold));
  }
}

/** @param {Message} message */
function isAgents(message) {
  return isTool(message) || message.kind === "assistant" || message.kind === "reasoning";
}

/** @param {Message} message */
function isTool(message) {
  return message.kind === "tool_call" || message.kind === "tool_result";
}

/**
 * A result whose call has not been fetched is a step of its own.
 * @param {Message[]} messages
 */
function paired(messages) {
  /** @type {Step[]} */
  const steps = [];
  /** @type {Map<string | undefined, Step>} */
  const awaiting = new Map();
  for (const message of messages) {
    const step = message.kind === "tool_result" && awaiting.get(message.call);
    if (step && !step.result) {
      step.result = message;
      continue;
    }
    const added = { message };
    steps.push(added);
    if (message.kind === "tool_call" && message.call) awaiting.set(message.call, added);
  }
  return steps;
}

/**
 * @param {import("./transcript.js").Transcript} transcript
 * @param {SessionDetails} details
 */
function subagentsWithin({ messages, hasEarlier, hasLater }, { subagents }) {
  const [first, last] = [messages[0]?.at ?? "", messages.at(-1)?.at ?? ""];
  return subagents.filter(
    ({ relation, started_at }) =>
      relation === "subagent" && (!hasEarlier || started_at >= first) && (!hasLater || started_at < last),
  );
}

/** @param {Session} subagent */
function subagentRow(subagent) {
  return h(
    "a",
    { class: "subagent", href: sessionHref(subagent.id) },
    icon("branch"),
    h("b", {}, "Subagent"),
    h("span", "gist", subagent.title),
    h("small", {}, count(subagent.messages, "message")),
  );
}

/**
 * The unbroken stretches of steps that belong.
 * @param {Step[]} steps
 * @param {(step: Step) => boolean} belongs
 */
function runsOf(steps, belongs) {
  /** @type {Step[][]} */
  const runs = [[]];
  for (const step of steps) {
    if (belongs(step)) runs.at(-1)?.push(step);
    else runs.push([]);
  }
  return runs;
}
