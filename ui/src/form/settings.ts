/** A task's settings as the form holds them, which is as text, and as the API takes them. */
import type { Shapes, Task } from "../api/types";
import { dayOf, exactClock, zone } from "../text/time";
import { list } from "../text/words";

export const STARTS = { spare: "On spare capacity", now: "Now", manual: "When I say" };
export const MODES = { auto: "Auto", ask: "Ask before changes", plan: "Review a plan first" };

const text = (typed: string) => typed.trim() || null;
const number = (typed: string) => (typed ? Number(typed) : null);
const flag = (typed: string) => typed === "true";

/** How each field is read, and what a new task starts with. */
const FIELDS = {
  prompt: [String, ""],
  dir: [String, ""],
  title: [text, ""],
  start: [String, "spare"],
  level: [String, "craftsman"],
  mode: [String, "auto"],
  priority: [Number, "3"],
  due: [String, ""],
  by: [String, ""],
  every: [text, ""],
  check: [String, ""],
  tags: [list, ""],
  depends_on: [list, ""],
  model: [text, ""],
  effort: [text, ""],
  max_minutes: [Number, "120"],
  max_usd: [number, ""],
  retries: [number, ""],
  host: [text, ""],
  base: [text, ""],
  second_opinion: [flag, "false"],
  in_place: [flag, "false"],
  dry_run: [flag, "false"],
  add_caps: [list, ""],
  remove_caps: [list, ""],
} satisfies { [Name in keyof Shapes["Changes"]]: [(typed: string) => unknown, string] };

export type Setting = keyof typeof FIELDS;
export type Settings = Record<Setting, string>;
export type Edits = Partial<Settings>;

const NAMES = Object.keys(FIELDS) as Setting[];

export function settingsOf(task?: Task): Settings {
  const typed = (at: number | null) => at && `${dayOf(at)} ${exactClock(at)}`;
  const given = task && { ...task, due: typed(task.due_at), by: typed(task.finish_by) };
  return Object.fromEntries(
    NAMES.map((name) => [name, String(given?.[name] ?? FIELDS[name][1])]),
  ) as Settings;
}

export function asEdits(defaults: Partial<Shapes["Defaults"]> = {}): Edits {
  return Object.fromEntries(Object.entries(defaults).map(([name, value]) => [name, String(value ?? "")]));
}

export function forServer(edits: Edits): Shapes["Changes"] {
  const given = Object.entries(edits) as [Setting, string][];
  return { zone, ...Object.fromEntries(given.map(([name, typed]) => [name, FIELDS[name][0](typed)])) };
}
