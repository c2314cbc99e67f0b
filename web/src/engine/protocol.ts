// What passes between the page and the engine. `crates/web` has the same types.
// Numbers of the rule language are strings, so that none is rounded.

export interface Setup {
  /** What proofs and pictures call the game. */
  title: string;
  rules: string;
  misere: boolean;
}

/** As typed, with the side to move. */
export interface Position {
  text: string;
  first: string | null;
}

export type Outcome = "wins" | "draws" | "loses";
export type Measure = "outcome" | "grundy" | "depth" | "score";
export type Format = "png" | "svg";

export interface Outline {
  fields: string[];
  numeric: boolean;
  starts: string[][];
  sides: string[];
  scoring: boolean;
  grundy: boolean;
  example: string | null;
}

export interface Choice {
  label: string;
  to: string;
  part?: string;
}

export interface Solution {
  position: string;
  winner: "first" | "second" | "draw";
  sides?: [string, string];
  winning_moves: Choice[];
  drawing_moves?: Choice[];
  best_moves?: Choice[];
  truncated?: boolean;
  unsettled?: boolean;
  grundy?: string;
  score?: string;
  endless_play?: { through: string; cycle: Choice[] };
  basis: "proved" | "computed";
}

export type Census = Record<Outcome | "positions" | "up_to_symmetry", number>;

export interface Range {
  range: string;
  measure: Measure;
  first: string | null;
}

export interface Axis {
  name: string;
  first: string;
  len: number;
}

export interface Cells {
  axes: Axis[];
  /** The last axis runs fastest. An outcome is -1, 0 or 1. */
  values: (number | null)[];
  folding: number | null;
}

export interface Step {
  player: number;
  label: string | null;
  seat: number;
  parts: string[];
  points: string;
}

export interface GameRecord {
  start: Position;
  human: number;
  /** Each as the engine gave it, with fields that only the engine reads. */
  steps: Step[];
}

export type Panel = { axes: [string, string] | null; counters: number[] } & (
  | { kind: "heaps"; heaps: { name: string; stones: number }[] }
  | { kind: "grid"; rows: string[]; columns: string[]; squares: (string | null)[][] }
  | { kind: "cards"; cards: [name: string, mark: string][] }
);

export type Spot = [panel: number, row: number, index: number];

export interface Offer {
  step: Step;
  clicks: Spot[];
  takes: [first: Spot, count: number][];
}

export interface Scene {
  steps: Step[];
  parts: string[];
  panels: Panel[];
  mover: number;
  side: string | null;
  points: [human: string, machine: string] | null;
  result: Outcome | null;
  offers: Offer[];
  has_more: boolean;
}

export type Status = "proved" | "refuted" | "unknown";

/** A claim, or with none the game's solution. */
export interface Subject {
  claim: string | null;
  grundy: boolean;
}

export interface Proof {
  status: Status;
  statement: string | null;
  covers: string[];
  restricted?: boolean;
  counterexample?: Record<string, string>;
  least?: boolean;
  start_statement?: string;
  disguise?: string;
  first?: string;
  strategies?: { purpose: string; cases: string[] }[];
  reason?: string;
  tried_below?: number;
  observed?: { below: number; conjecture: string | null };
  certificate: string | null;
}

export interface Inline {
  kind: "text" | "code" | "maths";
  text: string;
}

export type Block =
  | { kind: "paragraph"; heading: string | null; text: Inline[] }
  | { kind: "list"; items: Inline[][] }
  | { kind: "table"; rows: Inline[][][] }
  | { kind: "verbatim"; text: string };

export interface Document {
  blocks: Block[];
}

export interface Jobs {
  prove: { question: Subject; answer: Proof };
  explain: { question: Subject; answer: Document };
  period: { question: object; answer: { outcome: { preperiod: number; period: number } | null } };
  same: { question: Setup; answer: { status: Status; description?: string; reason?: string } };
  outline: { question: object; answer: Outline };
  solve: { question: Position; answer: Solution };
  census: { question: Position; answer: Census };
  eval: { question: { expression: string }; answer: string };
  table: { question: Range; answer: Cells };
  picture: { question: { table: Range; format: Format }; answer: Uint8Array<ArrayBuffer> };
  scene: { question: { record: GameRecord; undo: boolean; typed: string | null }; answer: Scene };
  advice: { question: GameRecord; answer: { step: Step | null; prospect: Outcome } };
}

export interface Request {
  setup: Setup | null;
  seconds: number;
  /** One of the `Jobs` by name, with its question. */
  job: Record<string, unknown>;
}

export interface Failure {
  kind: "input" | "time" | "unknown";
  message: string;
  notes: string[];
  help: string | null;
  place: {
    in_rules: boolean;
    line: number;
    from: number;
    to: number;
    quote: [before: string, fault: string, after: string];
  } | null;
}

export interface Progress {
  text: string;
  fraction?: number;
}

export type Reply = { value: unknown } | { failure: Failure };

/** From a worker. One that is `spent` must be replaced. */
export type Message = { progress: Progress } | (Reply & { spent: boolean });

export function failure(message: string): Failure {
  return { kind: "unknown", message, notes: [], help: null, place: null };
}
