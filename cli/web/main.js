import { current } from "./address.js";
import { ask } from "./api.js";
import { attempt, html, panel, redraw, setText } from "./dom.js";
import { explore } from "./explore.js";
import { overview } from "./overview.js";
import { play } from "./play.js";
import { puzzles } from "./puzzles.js";

const PAGES = new Map(Object.entries({ explore, overview, play, puzzles }));
const main = /** @type {HTMLElement} */ (document.querySelector("main"));
let last = new AbortController();

/** @param {Info} info */
async function visit(info) {
  const { page, params } = current();
  const draw = PAGES.get(page);
  if (!draw) return location.replace(info.tree ? "#explore" : "#play");
  last.abort();
  last = new AbortController();
  const { signal } = last;
  setText("error", "");
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = tab.getAttribute("href") === `#${page}` ? "page" : null;
  }
  let hasShown = false;
  /** @type {Visit["show"]} */
  const show = (news, ...content) => {
    signal.throwIfAborted();
    hasShown = true;
    redraw(main, ...content);
    setText("news", news);
    // A long list scrolls to where the position is, and the page stays put.
    for (const list of main.querySelectorAll(".scrolls")) {
      const here = list.querySelector("[aria-current]")?.getBoundingClientRect();
      if (here)
        list.scrollTop = here.top - list.getBoundingClientRect().top - list.clientHeight / 2;
    }
  };
  try {
    await draw({ info, params, signal, show });
  } catch (error) {
    if (!hasShown && !signal.aborted)
      main.replaceChildren(panel("", html("a", { href: `#${page}` }, "Start again")));
    throw error;
  }
}

const root = document.documentElement;
const theme = localStorage.getItem("theme");
if (theme) root.dataset.theme = theme;
document.getElementById("theme")?.addEventListener("click", () => {
  const isDark = root.dataset.theme
    ? root.dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
  localStorage.setItem("theme", root.dataset.theme);
});

attempt(async () => {
  const info = await ask("info");
  addEventListener("hashchange", () => attempt(() => visit(info)));
  await visit(info);
});
