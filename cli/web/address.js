// The address holds all that a page shows, as in #explore?moves=c3-d4+f6-e5&ply=1.

import { Refusal } from "./api.js";

/** @typedef {Record<string, string | number | string[] | null | undefined>} Changes */

export function current() {
  const [page, query] = location.hash.slice(1).split(/\?(.*)/s);
  return { page, params: new URLSearchParams(query) };
}

/** This page's address with `changes`, or another's with only those. Nothing, or an empty list, removes a parameter. @type {(changes: Changes, other?: string) => string} */
export function link(changes, other) {
  const { page, params } = other ? { page: other, params: new URLSearchParams() } : current();
  for (const [name, value] of Object.entries(changes)) {
    const text = Array.isArray(value) ? value.join(" ") : String(value ?? "");
    if (text) params.set(name, text);
    else params.delete(name);
  }
  return `#${page}${params.size ? "?" : ""}${params}`;
}

/** @param {Changes} changes */
export function go(changes) {
  location.hash = link(changes);
}

/** The same, as no step for the Back button. @param {Changes} changes */
export function replace(changes) {
  location.replace(link(changes));
}

/** @type {(params: URLSearchParams, name: string) => number | undefined} */
export function wholeNumber(params, name) {
  const text = params.get(name);
  if (text === null) return undefined;
  if (!/^\d{1,9}$/.test(text)) throw new Refusal(`The link's ${name} is not a whole number.`);
  return Number(text);
}

/** The position and the moves that an address names. @param {URLSearchParams} params */
export function gameOf(params) {
  return {
    position: params.get("position") ?? undefined,
    moves: params.get("moves")?.split(" ").filter(Boolean) ?? [],
  };
}
