// What the server answers. docs/browser.md describes it.

interface Cell {
  kind: "unused" | "empty" | "piece" | "card" | "tokens";
  name: string;
  side?: number;
  symbol?: string;
  count?: number;
  title?: string;
  values?: number[];
}

interface Diagram {
  look: string;
  columns: number;
  cells: Cell[];
  column_names: string[];
  row_names: string[];
  numbered: boolean;
  hands: Cell[][];
  caption: string;
}

interface Stored {
  id: number;
  depth: number;
  parent: number | null;
  value: "win" | "loss" | "draw" | null;
  distance: number | null;
  exact: boolean;
}

interface Ply {
  move: string;
  label: string;
  side: number;
}

interface Move extends Ply {
  path: number[];
  captures: number[];
  choice: number | null;
  to_move: number;
  node: Stored | null;
}

interface View {
  game: string;
  sides: string[];
  start: string;
  line: Ply[];
  ply: number;
  position: string;
  to_move: number;
  ending: string | null;
  diagram: Diagram;
  node: Stored | null;
  moves: Move[];
  before: Stored | null;
  siblings: Move[];
}

interface Info {
  game: string;
  tree: boolean;
  games: { name: string; summary: string }[];
  max_milliseconds: number;
}

interface Level {
  depth: number;
  nodes: number;
  bytes: number;
  seconds: number;
}

interface Stats {
  game: string;
  dedup: string;
  status: string;
  sampled: boolean;
  solved: boolean;
  nodes: number;
  bytes: number;
  unfinished_bytes: number;
  levels: Level[];
  forecast: Level[];
}

interface Answers {
  info: Info;
  stats: Stats;
  position: View;
  best: { move: string | null };
  pdn: {
    games: { tags: Record<string, string>; position?: string; moves?: string[]; error?: string }[];
  };
  puzzle: { position: string; mate_in: number };
  quiz: { mate_in: number; verdict: string | null; played: string[]; solution: string[] };
}

/** One showing of a page. */
interface Visit {
  info: Info;
  params: URLSearchParams;
  /** Aborted when the address changes. */
  signal: AbortSignal;
  show(news: string, ...content: Node[]): void;
}
