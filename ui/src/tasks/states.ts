import type { State, TaskRow } from "../api/types";

/** In the order of a task's life. */
export const STATES: readonly State[] = [
  "proposed",
  "pending",
  "running",
  "unfinished",
  "done",
  "failed",
  "cancelled",
];

export const TONES: Record<State, string> = {
  proposed: "amber",
  pending: "gray",
  running: "blue",
  unfinished: "amber",
  done: "green",
  failed: "red",
  cancelled: "gray",
};

export const isOpen = ({ state }: TaskRow) => !["done", "failed", "cancelled"].includes(state);
export const atRest = (task: TaskRow) => !isOpen(task) || task.state === "unfinished";
export const hasWork = (task: TaskRow) =>
  task.awaits_review || (atRest(task) && ["pull_request", "undone"].includes(task.landing.state));
export const isLanding = (task: TaskRow) => atRest(task) && Boolean(task.landing.step);

export const inLine = (task: TaskRow) => task.state === "pending" && !task.quarantined;
export const awaitsStart = (task: TaskRow) => inLine(task) && task.start === "manual";

/** The agent got to the end. A dry run does so too, though it is left unfinished. */
export const ranThrough = (task: TaskRow) =>
  task.state === "done" || task.reason === "dry_run_complete" || task.landing.state === "undone";

export const isDiscarded = (task: TaskRow) => task.landing.state === "discarded";

/** One sentence on why the task stands where it does. */
export function noteOn(task: TaskRow): string {
  if (task.ask) return task.ask.summary;
  if (task.awaits_review && task.landing.problem && !task.landing.step) return task.landing.problem.text;
  if (awaitsStart(task)) return "Waits for you to start it.";
  if (task.waiting_for) return `Waits for: ${task.waiting_for}`;
  if (task.state === "proposed")
    return `${task.source ? `From ${task.source}. ` : ""}${task.detail ?? "It waits for your approval."}`;
  if (task.state === "running") return task.claimed_by ? `Claimed by ${task.claimed_by}` : "";
  return (task.state === "done" ? (task.result ?? task.detail) : task.detail) ?? "";
}
