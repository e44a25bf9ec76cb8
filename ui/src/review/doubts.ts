/** What speaks against merging a task's work as it is. */
import type { Shapes, TaskRow } from "../api/types";
import { ranThrough } from "../tasks/states";
import { plural } from "../text/words";

const MENDED_BY_AN_UPDATE = ["conflict", "check", "markers"];

export function checksInBrief(task: TaskRow): Shapes["ChecksInBrief"] {
  if (!("went_without" in task)) return task.checks;
  const { status, warnings } = task.checks;
  return { status, warnings: warnings.length, went_without: task.went_without.length };
}

export function needsUpdate({ landing: { conflicts, problem }, branch }: TaskRow): boolean {
  return Boolean(branch) && (conflicts.length > 0 || MENDED_BY_AN_UPDATE.includes(problem?.kind ?? ""));
}

/** Why a merge asks for a confirmation. */
export function doubtAbout(task: TaskRow): string | undefined {
  if (task.ask) return `It is not finished: it waits for your answer to "${task.ask.summary}".`;
  if (!ranThrough(task)) return `It is not finished. ${task.detail ?? ""}`;
  const { status, warnings } = checksInBrief(task);
  if (status === "failed") return "Its check fails.";
  if (task.verdict === "open" || task.verdict === "mending") return "Its second opinion has open findings.";
  return warnings ? `It has ${plural(warnings, "warning")}, shown above its diff.` : undefined;
}

/** Why "Merge all that pass" leaves it out, unless it is ticked by hand. */
export function whyNotPassed(task: TaskRow): string | undefined {
  if (needsUpdate(task)) return task.landing.problem?.text ?? "It conflicts with its base.";
  if (task.quarantined) return "It is quarantined.";
  if (task.verdict === "none") return "Its second opinion was not given.";
  const { status, went_without } = checksInBrief(task);
  if (went_without) return `It went without ${plural(went_without, "thing")} that needed your answer.`;
  return doubtAbout(task) ?? (status === "passed" ? undefined : "It is not checked.");
}
