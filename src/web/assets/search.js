// Runs the search that the address names. The list and the open session both go by the query that it settles on.

import { filters, href, parameter } from "./address.js";
import { get } from "./api.js";

/** @type {{address: string, query: Promise<string>} | undefined} */
let latest;

/**
 * Where the words as typed are not all found, the last one may be half typed, and is tried as a prefix.
 * @param {number} limit
 */
export function search(limit) {
  const [typed, narrowing] = [parameter("q"), filters()];
  const meaning = parameter("meaning");
  /** @type {(query: string) => Promise<{query: string, found: Found}>} */
  const run = async (query) => ({ query, found: await get("/search", { ...narrowing, q: query, meaning, limit }) });
  const outcome = run(typed).then(async (whole) => {
    if (meaning) return { ...whole, query: "" };
    if (whole.found.match === "all" || !/[\p{L}\p{N}]{2}$/u.test(typed)) return whole;
    const completed = await run(`${typed}*`);
    return completed.found.match === "all" ? completed : whole;
  });
  latest = { address: href("/"), query: outcome.then(({ query }) => query).catch(() => typed) };
  return outcome;
}

/** The words that the list's results are for. A search by meaning has none to count or to mark. */
export async function settledQuery() {
  if (parameter("meaning")) return "";
  return latest?.address === href("/") ? latest.query : parameter("q");
}
