// Written by `python -m scripts.write_message_types`, from messages.py.

export type Field = "aspect" | "opinion" | "polarity" | "category";
export type Kind = "save" | "edit" | "settle" | "keep" | "fix" | "skip" | "flag";
export type Label = "ASPECT" | "OPINION";
export type Mode = "label" | "edit" | "adjudicate" | "review" | "view";
export type Origin = "given" | "marked" | "suggested";
export type Part = "links" | "polarities" | "categories";
export type Polarity = "positive" | "negative" | "neutral" | "conflict";

export interface SavedSpan {
  start: number;
  end: number;
  label: Label;
  polarity: Polarity | null;
}

export interface SavedQuad {
  aspect: [number, number] | null;
  opinion: [number, number] | null;
  category: string | null;
  polarity: Polarity | null;
}

export interface SavedMarks {
  spans: Array<SavedSpan>;
  quads: Array<SavedQuad>;
}

export interface CardSpan {
  start: number;
  end: number;
  label: Label;
  polarity: Polarity | null;
  origin: Origin;
}

export interface CardQuad {
  aspect: [number, number] | null;
  opinion: [number, number] | null;
  category: string | null;
  polarity: Polarity | null;
  suggested: Record<string, number | null>;
  given: Array<Field> | null;
  fallback: boolean;
}

export interface Marks {
  spans: Array<CardSpan>;
  quads: Array<CardQuad>;
  parts: Array<Part>;
  linked: boolean;
}

export interface NamedMarks {
  spans: Array<CardSpan>;
  quads: Array<CardQuad>;
  parts: Array<Part>;
  linked: boolean;
  name: string;
}

export interface CardToken {
  pos: string;
  head: number;
  relation: string;
  doubt: number;
}

export interface Word {
  start: number;
  end: number;
  text: string;
  token: number;
}

export interface Shown {
  given: Array<SavedSpan>;
  covers: Array<Label>;
  offered: Array<SavedSpan>;
  reason: string;
  model: number | null;
  source: number | null;
  start: SavedMarks | null;
  seen: [number, number] | null;
}

export interface Card {
  spans: Array<CardSpan>;
  quads: Array<CardQuad>;
  parts: Array<Part>;
  linked: boolean;
  key: number;
  text: string;
  asks: Array<Part>;
  hasTree: boolean;
  tokens: Array<CardToken>;
  words: Array<Word>;
  leanings: Array<[Polarity, number] | null> | null;
  versions: Array<NamedMarks>;
  reason: [string, string];
  missing: Array<Label>;
  disputed: boolean;
  before: Array<string>;
  after: Array<string>;
  columns: Array<[string, string]>;
  shown: Shown;
}

export interface Item {
  kind: Kind;
  uid: string;
  project: number;
  key: number;
  text: string;
  comment?: string;
}

export interface Decision {
  spans: Array<SavedSpan>;
  quads: Array<SavedQuad>;
  asks: Array<Part> | null;
  shown: Shown;
  follows: Array<string>;
  untouched: boolean;
  quadsCorrected: boolean;
  seconds: number;
}

export interface Message {
  nonce: string;
  owner: string;
  items: Array<Item>;
  held: Array<number>;
  stocked?: boolean;
  deal?: string;
  reopening?: [number, number] | null;
}

export interface Receipt {
  nonce: string;
  held: Array<number>;
  saved: Array<string>;
  refused: Record<string, string>;
  remarks: Record<string, string>;
  delay: string | null;
  reopened: [number, Card | null] | null;
}

export interface Progress {
  text: string;
  share: number | null;
}

export interface Options {
  categories: Array<[string, string]>;
  guidelines: string;
}

export interface ScreenData {
  mode: Mode;
  project: number;
  cards: Array<Card> | null;
  progress: Progress;
  empty: [string, string];
  options: Options;
  place?: string;
  status?: string;
  waiting?: boolean;
  deal?: string;
  owner?: string;
  receipt?: Receipt | null;
}
