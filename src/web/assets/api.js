// Talks to the server.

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

/** Moves the token from the address to this origin's storage, so that links can be copied and opened in new tabs. */
export function adoptToken() {
  const address = new URL(location.href);
  const token = address.searchParams.get("token");
  if (!token) return;
  localStorage.setItem("token", token);
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}

/**
 * @template Answer
 * @param {string} path
 * @param {Parameters} [parameters] of which empty ones are left out
 * @returns {Promise<Answer>}
 */
export function get(path, parameters = {}) {
  const given = Object.entries(parameters).filter(([, value]) => value !== undefined && value !== "");
  return send(`${path}?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`, {});
}

/**
 * @param {string} path
 * @param {object} body
 * @returns {Promise<unknown>}
 */
export function post(path, body) {
  return send(path, { method: "POST", body: JSON.stringify(body) });
}

/**
 * @param {string} path
 * @param {RequestInit} request
 */
async function send(path, request) {
  const headers = { Authorization: `Bearer ${localStorage.getItem("token")}`, "Content-Type": "application/json" };
  const response = await fetch(`/api/v1${path}`, { ...request, headers }).catch(() => {
    throw new Refusal(0, "The server does not answer. Start it again with `session-memory serve`.");
  });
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
