import { current } from "./address.js";
import { ask, Refusal } from "./api.js";
import { attempt, button, html, panel, redraw, setText, showError } from "./dom.js";
import { explore } from "./explore.js";
import { overview } from "./overview.js";
import { play } from "./play.js";
import { puzzles } from "./puzzles.js";

const PAGES = new Map(Object.entries({ explore, overview, play, puzzles }));
const BAD_LINK =
  "Its game, its position or one of its moves is wrong, or it was cut short in copying.";
const main = /** @type {HTMLElement} */ (document.querySelector("main"));
let last = new AbortController();

/** Makes each tab lead back to what its page showed last. @param {string} page */
function markTabs(page) {
  for (const tab of document.querySelectorAll("nav a")) {
    const name = tab.getAttribute("data-page") ?? "";
    tab.ariaCurrent = name === page ? "page" : null;
    tab.setAttribute("href", sessionStorage.getItem(name) ?? `#${name}`);
  }
}

/** A long list scrolls to where the position is, and the page stays put. */
function scrollLists() {
  for (const list of main.querySelectorAll(".scrolls")) {
    const here = list.querySelector("[aria-current]")?.getBoundingClientRect();
    if (here) list.scrollTop += here.top - list.getBoundingClientRect().top - list.clientHeight / 2;
  }
}

async function visit() {
  last.abort();
  last = new AbortController();
  const { signal } = last;
  const { page, params } = current();
  let hasShown = false;
  /** @type {Visit["show"]} */
  const show = (news, ...content) => {
    signal.throwIfAborted();
    hasShown = true;
    main.dataset.page = page;
    sessionStorage.setItem(page, location.hash);
    markTabs(page);
    redraw(main, ...content);
    setText("news", news);
    scrollLists();
  };
  showError();
  markTabs(page);
  try {
    const info = await ask("info", undefined, signal);
    const draw = PAGES.get(page);
    if (!draw) return location.replace(info.tree ? "#explore" : "#play");
    await draw({ info, params, signal, show });
  } catch (error) {
    if (signal.aborted || !(error instanceof Error)) return;
    if (error instanceof Refusal && !hasShown) {
      const again = html("a", { href: `#${page}` }, "Start again");
      main.dataset.page = "";
      const cause = html("details", {}, html("summary", {}, "Details"), error.message);
      return redraw(main, panel("This link leads nowhere", html("p", {}, BAD_LINK), cause, again));
    }
    // The address still holds the game, so nothing is lost.
    if (main.dataset.page !== page) main.replaceChildren();
    showError(error.message, button("Try again", visit));
  }
}

// The second click of a double click would land on the other side's move.
main.addEventListener(
  "click",
  (event) => {
    const isOnMove = event.target instanceof Element && event.target.closest("[data-moves]");
    if (!isOnMove || event.detail < 2) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);
// Whatever is done next answers an error, unless that offers its own remedy.
for (const action of ["click", "input", "submit"]) {
  main.addEventListener(action, () => document.querySelector("#error button") || showError(), {
    capture: true,
  });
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

addEventListener("hashchange", () => attempt(visit));
attempt(visit);
