/** What speaks against merging a task's work as it is. */
import type { TaskRow } from "../api/types";
import { ranThrough } from "../tasks/states";

const MENDED_BY_AN_UPDATE = ["conflict", "check", "markers"];

export function needsUpdate({ landing: { conflicts, problem }, branch }: TaskRow): boolean {
  return Boolean(branch) && (conflicts.length > 0 || MENDED_BY_AN_UPDATE.includes(problem?.kind ?? ""));
}

/** Why a merge asks for a confirmation. */
export function doubtAbout(task: TaskRow): string | undefined {
  if (task.ask) return `It is not finished: it waits for your answer to "${task.ask.summary}".`;
  return ranThrough(task) ? undefined : `It is not finished. ${task.detail ?? ""}`;
}

/** Why "Merge all that pass" leaves it out, unless it is ticked by hand. */
export function whyNotPassed(task: TaskRow): string | undefined {
  if (needsUpdate(task)) return task.landing.problem?.text ?? "It conflicts with its base.";
  return task.quarantined ? "It is quarantined." : doubtAbout(task);
}
