/** What can be done with the work of a task that has stopped. */
import type { Shapes, TaskRow } from "../api/types";
import type { Action } from "../tasks/action";
import { atRest, hasWork, isDiscarded, ranThrough } from "../tasks/states";
import { hasUnsent } from "./comments";
import { doubtAbout, needsUpdate } from "./doubts";

const UNSENT = "You have written to it, and not sent that. This merges the work as it is.";
const STARTS_OVER = "Its work was discarded, so the whole task is done again, from its prompt.";

export const RETRY: Action = {
  name: "retry",
  label: "Retry",
  applies: (task) => atRest(task) && task.state !== "done" && !task.terminal,
  call: (api, task) => api.post("/api/tasks/{id}/retry", task),
  done: "is back in line",
  warning: (task) => (isDiscarded(task) ? STARTS_OVER : undefined),
};
export const MERGE: Action = {
  name: "merge",
  label: "Merge",
  applies: hasWork,
  call: (api, task, { tip }) => api.post("/api/tasks/{id}/merge", task, { tip }),
  done: "is merged",
  outcome: (_, { into }: Shapes["MergedTask"]) => `is merged into ${into}`,
  meanwhile: "is being merged",
  warning: (task, drafts) => doubtAbout(task) ?? (hasUnsent(drafts, task) ? UNSENT : undefined),
  shortcut: "Shift+M",
};
export const SQUASH: Action = {
  ...MERGE,
  label: "Squash",
  applies: (task) => hasWork(task) && Boolean(task.branch),
  call: (api, task, { tip }) => api.post("/api/tasks/{id}/merge", task, { tip, style: "squash" }),
  outcome: (_, { into }: Shapes["MergedTask"]) => `is merged into ${into}, as one commit`,
  shortcut: "Shift+S",
};
export const UPDATE: Action = {
  name: "update",
  label: "Update",
  applies: (task) => SQUASH.applies(task) && !task.ask,
  call: (api, task) => api.post("/api/tasks/{id}/update", task),
  done: "is being brought up to date with its base",
  shortcut: "Shift+U",
};
export const PULL_REQUEST: Action = {
  name: "pr",
  label: "Open a pull request",
  applies: SQUASH.applies,
  call: (api, task) => api.post("/api/tasks/{id}/pr", task),
  done: "has a pull request, linked in its details",
  meanwhile: "is being pushed",
};
export const UNDO: Action = {
  name: "undo",
  label: "Undo merge",
  applies: (task) => atRest(task) && task.landing.state === "merged",
  call: (api, task) => api.post("/api/tasks/{id}/undo", task),
  done: "is undone. Its work is back on its branch",
  meanwhile: "is being undone",
  warning: () => "A new commit takes its changes back out. The work is kept, to follow up or merge again.",
};
export const DISCARD: Action = {
  name: "discard",
  label: "Discard",
  applies: hasWork,
  call: (api, task) => api.post("/api/tasks/{id}/discard", task),
  done: "is discarded",
  warning: () => "Its branch and its changes are deleted. The conversation stays.",
  danger: true,
  shortcut: "Shift+D",
};

/** The main button. It is Merge only for work that is finished and can land. */
export function nextForWork(task: TaskRow): Action {
  if (needsUpdate(task)) return UPDATE;
  return ranThrough(task) ? MERGE : RETRY;
}
