import { ask } from "./api.js";
import { exact, html, panel, pause, showError, svg } from "./dom.js";

const rough = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 2 });

/** @param {number} bytes */
function size(bytes) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${(bytes / 1024 ** power).toFixed(power ? 1 : 0)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

/** @param {number} seconds */
const time = (seconds) =>
  seconds < 120
    ? `${seconds.toFixed(1)} s`
    : seconds < 7200
      ? `${(seconds / 60).toFixed(0)} min`
      : `${(seconds / 3600).toFixed(1)} h`;

/** @param {Visit} visit */
export async function overview({ info, signal, show }) {
  if (!info.tree)
    return show(
      "",
      panel(
        "No tree",
        html(
          "p",
          {},
          "Start the server with a tree's folder: ",
          html("code", {}, "plytree serve DIR"),
        ),
      ),
    );
  /** @type {Stats | undefined} */
  let stats;
  for (let shown = ""; ; await pause(1000, signal)) {
    try {
      stats = await ask("stats", undefined, signal);
      showError();
    } catch (error) {
      signal.throwIfAborted();
      showError(error instanceof Error ? error.message : String(error));
      stats &&= { ...stats, status: "unknown" };
    }
    if (!stats || JSON.stringify(stats) === shown) continue;
    shown = JSON.stringify(stats);
    show(
      `The tree is ${stats.status}`,
      html(
        "div",
        { class: "side wide" },
        summary(stats),
        panel("Positions in each level, on a logarithmic scale", chart(stats)),
        panel("Levels", table(stats)),
      ),
    );
  }
}

/** @param {Stats} stats */
function summary({
  game,
  dedup,
  status,
  grown,
  sampled,
  partial,
  width,
  solved,
  nodes,
  bytes,
  unfinished_bytes,
  levels,
  forecast: [next],
}) {
  const figures = [
    ["Positions", exact.format(nodes)],
    ["On disk", size(bytes + unfinished_bytes)],
    ...(unfinished_bytes ? [["Of that, unfinished work", size(unfinished_bytes)]] : []),
    ["Bytes a position", (bytes / Math.max(nodes, 1)).toFixed(2)],
    ["Status", solved ? `${status}, solved` : status],
    [
      "Coverage",
      partial
        ? "a file's positions"
        : sampled
          ? `a sample of ${exact.format(width ?? 0)} a level`
          : "every position",
    ],
  ];
  const outlook = next
    ? ` It should have about ${rough.format(next.nodes)} positions, and take ${time(next.seconds)}.`
    : "";
  return panel(
    `${game}, ${dedup} dedup`,
    html(
      "dl",
      {},
      ...figures.map(([name, figure]) =>
        html("div", {}, html("dt", {}, name), html("dd", {}, figure)),
      ),
    ),
    sampled &&
      html(
        "p",
        {},
        `This tree is ${partial ? "partial" : "sampled"}: its counts are not the game's, and its depths are upper bounds.`,
      ),
    status === "running" &&
      html(
        "p",
        { id: "job" },
        html("progress", { "aria-label": "Working" }),
        grown
          ? " A job is running on the finished levels, such as solving or counting them."
          : ` A job is running. If it is generating, it is making level ${levels.length}.${outlook}`,
      ),
  );
}

/** Bars on a logarithmic scale, those of the forecast hollow. @param {Stats} stats */
function chart({ levels, forecast }) {
  const [width, height, left, bottom] = [Math.min(1100, innerWidth - 60), 260, 44, 24];
  const all = [...levels, ...forecast.slice(0, 3)];
  const decades = Math.ceil(Math.log10(Math.max(10, ...all.map(({ nodes }) => nodes))));
  const step = (width - left) / Math.max(all.length, 8);
  /** @param {number} nodes */
  const y = (nodes) =>
    8 + (height - bottom - 8) * (1 - (Math.log10(nodes) + 0.3) / (decades + 0.3));
  const rules = Array.from({ length: decades + 1 }, (_, power) => 10 ** power).flatMap((nodes) => [
    svg("line", { x1: left, x2: width, y1: y(nodes), y2: y(nodes) }),
    svg("text", { x: left - 6, y: y(nodes), "text-anchor": "end" }, rough.format(nodes)),
  ]);
  const bars = all.flatMap(({ depth, nodes }) => {
    const isForecast = depth >= levels.length;
    const shape = {
      x: left + (depth + 0.1) * step,
      y: y(nodes),
      width: 0.8 * step,
      height: height - bottom - y(nodes),
      class: isForecast && "forecast",
    };
    const title = `Level ${depth}: ${isForecast ? `forecast, ${rough.format(nodes)}` : exact.format(nodes)}`;
    const isNamed = depth % Math.ceil(30 / step) === 0;
    return [
      svg("rect", shape, svg("title", {}, title)),
      isNamed &&
        svg(
          "text",
          { x: left + (depth + 0.5) * step, y: height - 10, "text-anchor": "middle" },
          String(depth),
        ),
    ];
  });
  const picture = svg(
    "svg",
    {
      class: "chart",
      viewBox: `0 0 ${width} ${height}`,
      role: "img",
      "aria-label": "Positions in each level",
    },
    ...rules,
    ...bars,
  );
  return html(
    "div",
    {},
    picture,
    forecast.length > 0 && html("p", { class: "muted" }, "Hollow bars are a forecast."),
  );
}

/** @param {Stats} stats */
function table({ levels }) {
  /** @type {(tag: "th" | "td", texts: string[]) => HTMLElement} */
  const row = (tag, texts) =>
    html("tr", {}, ...texts.map((text) => html(tag, { class: "figure" }, text)));
  const rows = levels.map(({ depth, nodes, bytes, seconds }) =>
    row("td", [String(depth), exact.format(nodes), size(bytes), time(seconds)]),
  );
  return html(
    "table",
    { id: "levels" },
    html("thead", {}, row("th", ["Depth", "Positions", "Size", "Time"])),
    html("tbody", {}, ...rows),
  );
}
