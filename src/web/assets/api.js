// Talks to the server.

import { isoDay } from "./format.js";

/** @typedef {Record<string, string | number | boolean | undefined>} Parameters */

export class Refusal extends Error {
  /**
   * @param {number} status 0 where there was no answer
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * Moves the token from the address to this origin's storage, so that links can be copied and opened in new tabs. It
 * replaces the stored one only once the server has accepted it, or an old address would lock every tab out.
 */
export function adoptToken() {
  const address = new URL(location.href);
  const token = address.searchParams.get("token");
  if (!token) return;
  localStorage.setItem("offered token", token);
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}

/**
 * Whether the server is stopped or has a new token. The banner says so, and what has been read stays readable.
 * @param {unknown} error
 */
export function isDisconnected(error) {
  return error instanceof Refusal && [0, 401].includes(error.status);
}

/**
 * @template Answer
 * @param {string} path
 * @param {Parameters} [parameters] of which empty ones are left out
 * @returns {Promise<Answer>}
 */
export function get(path, parameters = {}) {
  const given = Object.entries(parameters).filter(([, value]) => value !== undefined && value !== "");
  const query = new URLSearchParams(given.map(([name, value]) => [name, inLocalTime(name, String(value))]));
  return send(`${path}?${query}`, {});
}

/**
 * A day in `since` or `until` as an instant, since the server may be in another time zone. Other values stay.
 * @param {string} name
 * @param {string} value
 */
function inLocalTime(name, value) {
  if (name !== "since" && name !== "until") return value;
  const date = value === "today" ? new Date() : new Date(`${value}T12:00`);
  if (value !== "today" && isoDay(date) !== value) return value;
  return new Date(date.getFullYear(), date.getMonth(), date.getDate() + (name === "until" ? 1 : 0)).toISOString();
}

/**
 * @template Answer
 * @param {string} path
 * @param {object} body
 * @returns {Promise<Answer>}
 */
export function post(path, body) {
  return send(path, { method: "POST", body: JSON.stringify(body) });
}

/**
 * @param {string} path
 * @param {RequestInit} request
 */
async function send(path, request) {
  const sendWith = (/** @type {string | null} */ token) => {
    const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
    return fetch(`/api/v1${path}`, { ...request, headers }).catch(() => {
      throw new Refusal(0, "The server does not answer. Start it again with `session-memory serve`.");
    });
  };
  const offered = localStorage.getItem("offered token");
  let response = await sendWith(offered ?? localStorage.getItem("token"));
  if (offered) {
    if (response.status !== 401) localStorage.setItem("token", offered);
    localStorage.removeItem("offered token");
    if (response.status === 401) response = await sendWith(localStorage.getItem("token"));
  }
  if (response.status === 401) {
    throw new Refusal(401, "Open the address that `session-memory serve` printed. Its token is new with each start.");
  }
  const answer = await response.json();
  if (!response.ok) throw new Refusal(response.status, answer.error);
  return answer;
}

/**
 * Returns a function that passes on a promise's outcome only if it has not been given a newer promise meanwhile.
 * @returns {<Value>(promise: Promise<Value>) => Promise<Value | undefined>}
 */
export function newestOnly() {
  /** @type {Promise<unknown> | undefined} */
  let newest;
  return async (promise) => {
    newest = promise;
    await promise.catch(() => {});
    return newest === promise ? promise : undefined;
  };
}
