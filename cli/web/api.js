import { pause } from "./dom.js";

const BUSY = 429;

/** The question was wrong, so asking again would not help. */
export class Refusal extends Error {}

/**
 * Asks the server, and waits while it is busy. A refusal is thrown.
 * @template {keyof Answers} R
 * @param {R} route
 * @param {object} [query]
 * @param {AbortSignal} [signal]
 * @returns {Promise<Answers[R]>}
 */
export async function ask(route, query, signal) {
  const post = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(query),
  };
  for (;;) {
    const answer = await fetch(`api/${route}?soft`, { signal, ...(query && post) })
      .then((response) => response.json())
      .catch((error) => {
        throw signal?.aborted
          ? error
          : new Error("The server does not answer. Is plytree serve still running?");
      });
    if (!answer.error) return answer;
    if (answer.status !== BUSY) throw new (answer.status === 400 ? Refusal : Error)(answer.error);
    await pause(200, signal);
  }
}
