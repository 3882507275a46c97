// A picture of the nearby tree: the position before, its moves, and this position's.

import { svg } from "./dom.js";
import { linkTo } from "./stage.js";
import { ranked, resultOf } from "./worth.js";

const [WIDTH, ROW] = [420, 24];

/** How a move stands to the tree, from the node `from`. @type {(move: Move, from: number | undefined) => string} */
export const kindOf = ({ node }, from) =>
  !node ? "outside" : node.parent === from ? "child" : "transposition";

/** @param {View} view */
export function nearby(view) {
  const { siblings, coverage, ply } = view;
  const moves = ranked(view.moves);
  const at = Math.max(
    0,
    siblings.findIndex(({ move }) => move === view.line[ply - 1].move),
  );
  const rows = Math.max(siblings.length, moves.length, 1);
  /** @type {(place: number, count: number) => number} */
  const y = (place, count) => (place + 0.5 + (rows - count) / 2) * ROW;
  const [root, here] = [[14, y(0, 1)], ply ? [110, y(at, siblings.length)] : [14, y(0, 1)]];

  /** @type {(from: number[], to: number[], kind: string) => SVGElement} */
  const edge = ([x1, y1], [x2, y2], kind) =>
    svg("path", {
      class: kind,
      d: `M${x1} ${y1}C${(x1 + x2) / 2} ${y1} ${(x1 + x2) / 2} ${y2} ${x2} ${y2}`,
    });
  /** @type {(spot: number[], label: string, kind: string, to: string, isHere?: boolean) => SVGElement} */
  const node = ([x, y], label, kind, to, isHere) =>
    svg(
      "a",
      {
        href: to,
        class: kind,
        "aria-label": label || "The position before",
        "aria-current": isHere && "step",
        "data-key": "nearby",
        tabindex: -1,
      },
      svg("rect", { x: x - 10, y: y - ROW / 2, width: 100, height: ROW }),
      svg("circle", { cx: x, cy: y, r: isHere ? 7 : 5 }),
      svg("text", { x: x + 12, y }, label),
    );

  const [edges, nodes] = [svg("g"), svg("g")];
  /** @type {(list: Move[], from: number[], x: number, parent: number | undefined, ply: number) => void} */
  const fan = (list, from, x, parent, ply) =>
    list.forEach((move, place) => {
      const [spot, kind] = [[x, y(place, list.length)], coverage ? kindOf(move, parent) : "child"];
      edges.append(edge(from, spot, kind));
      nodes.append(
        node(
          spot,
          move.label,
          `${kind} ${view.ending ? "" : (resultOf(move) ?? "")}`,
          linkTo(view, ply, move.move),
          list === siblings && place === at,
        ),
      );
    });
  fan(siblings, root, 110, view.before?.id, ply - 1);
  const reach = ply ? here[0] + 18 + 7.5 * siblings[at].label.length : here[0];
  fan(moves, [reach, here[1]], ply ? 310 : 110, view.node?.id, ply);
  nodes.append(node(root, "", "child", linkTo(view, Math.max(0, ply - 1)), !ply));
  return svg(
    "svg",
    {
      class: "nearby",
      viewBox: `0 0 ${WIDTH} ${rows * ROW}`,
      role: "group",
      "data-moves": true,
      "aria-label": "The nearby tree",
    },
    edges,
    nodes,
  );
}
