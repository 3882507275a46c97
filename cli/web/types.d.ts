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
  alert: string;
  highlights: number[];
}

interface Stored {
  id: number;
  depth: number;
  parent: number | null;
  value: "win" | "loss" | "draw" | null;
  distance: number | null;
  exact: boolean;
}

type ColumnValue = number | string | boolean | null;
type Columns = Record<string, ColumnValue>;

interface Ply {
  move: string;
  label: string;
  side: number;
}

interface Move extends Ply {
  path: number[];
  paths: number[][];
  captures: number[];
  columns: Columns;
  best: boolean;
  choice: number | null;
  to_move: number;
  node: Stored | null;
}

interface View {
  game: string;
  sides: string[];
  first: number;
  coverage: "exact" | "sampled" | "partial" | null;
  start: string;
  line: Ply[];
  in_tree: boolean[];
  columns: Columns;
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

interface Listing {
  name: string;
  summary: string;
  rules: string;
  picks: string[][];
}

interface PastedGame {
  tags: Record<string, string>;
  position?: string;
  moves?: string[];
  result?: string | null;
  resets?: { position: string; moves: string[] }[];
  error?: string;
}

interface Info {
  game: string;
  tree: boolean;
  roots: number | null;
  games: Listing[];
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
  grown: boolean;
  sampled: boolean;
  partial: boolean;
  width: number | null;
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
  opening: { position: string | null; is_longest: boolean };
  setup: { position: string };
  record: { text: string };
  pdn: { games: PastedGame[]; more: boolean };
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
