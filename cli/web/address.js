// The address holds all that a page shows, as in #explore?moves=c3-d4+f6-e5&ply=1.

/** @typedef {Record<string, string | number | string[] | null | undefined>} Changes */

export function current() {
  const [page, query] = location.hash.slice(1).split(/\?(.*)/s);
  return { page, params: new URLSearchParams(query) };
}

/** This page's address with `changes`. Nothing, or an empty list, removes a parameter. @param {Changes} changes */
export function link(changes) {
  const { page, params } = current();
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

/** The position and the moves that an address names. @param {URLSearchParams} params */
export function gameOf(params) {
  return {
    position: params.get("position") ?? undefined,
    moves: params.get("moves")?.split(" ") ?? [],
  };
}
