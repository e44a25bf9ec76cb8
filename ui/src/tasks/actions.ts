import type { Shapes, Task } from "../api/types";
import { DISCARD, MERGE, PULL_REQUEST, RETRY, SQUASH, UNDO, UPDATE } from "../review/actions";
import { list } from "../text/words";
import type { Action } from "./action";
import { placeAtFront, placeBeside } from "./place";
import { inLine, isOpen } from "./states";

export const APPROVE: Action = {
  name: "approve",
  label: "Approve",
  applies: (task) => task.state === "proposed" && !task.quarantined,
  call: (api, task) => api.post("/api/tasks/{id}/approve", task, {}),
  done: "is approved",
};
export const START: Action = {
  name: "start",
  label: "Start now",
  applies: inLine,
  call: (api, task) => api.post("/api/tasks/{id}/start", task, {}),
  done: "starts as soon as it can",
};
export const RESTORE: Action = {
  name: "restore",
  label: "Restore",
  applies: (task) => task.quarantined,
  call: (api, task) => api.post("/api/tasks/{id}/restore", task, {}),
  done: "is restored",
};
export const CANCEL: Action = {
  name: "cancel",
  label: "Cancel",
  applies: isOpen,
  call: (api, task) => api.post("/api/tasks/{id}/cancel", task, {}),
  done: "is being cancelled",
};
export const ARCHIVE: Action = {
  name: "archive",
  label: "Archive",
  applies: (task) => !task.archived && !isOpen(task),
  call: (api, task) => api.post("/api/tasks/{id}/archive", task),
  done: "is archived",
};
/** For a selection. One task's tags are in its form. */
export const TAG: Action = {
  name: "edit",
  label: "Tag",
  applies: () => true,
  call: (api, id, { task, tags }) =>
    api.patch("/api/tasks/{id}", id, { tags: [...task.tags, ...list(tags)] }),
  done: "is tagged",
};
/** Moves a task to just ahead of another, or just behind it. */
export const place = (side: "before" | "after", other: string): Action => ({
  name: "reorder",
  label: "Move",
  applies: inLine,
  call: (api, task) => api.post("/api/tasks/{id}/reorder", task, { [side]: other }),
  done: "has moved",
  outcome: (api, moved: Task) => placeBeside(api, moved, side, other),
});
/** Offered beside the task's host, and only when there are several. */
export const MOVE: Action = {
  name: "move",
  label: "Move",
  applies: (task) => isOpen(task) && !task.terminal,
  call: (api, task, { host }) => api.post("/api/tasks/{id}/move", task, { host }),
  done: "has moved",
  warning: () => "Name the host that should take it, or say any.",
  fields: ["host"],
};

/** In the order of the menu. The server has the last word on each: `applies` only spares a refusal. */
export const ACTIONS: readonly Action[] = [
  RESTORE,
  APPROVE,
  START,
  {
    ...START,
    label: "Start with a plan to review",
    applies: (task) => inLine(task) && !task.started_at,
    call: (api, task) => api.post("/api/tasks/{id}/start", task, { mode: "plan" }),
    done: "will show you its plan first",
  },
  {
    ...START,
    label: "Start in auto mode",
    applies: (task) => inLine(task) && task.mode !== "auto",
    call: (api, task) => api.post("/api/tasks/{id}/start", task, { mode: "auto" }),
  },
  {
    name: "beside",
    label: "Start beside others in its folder",
    applies: (task) => inLine(task) && !task.branch && !task.dry_run,
    call: (api, task) => api.post("/api/tasks/{id}/start-beside", task),
    done: "starts without waiting for its folder",
  },
  {
    name: "reorder",
    label: "Move to the front",
    applies: inLine,
    call: (api, task) => api.post("/api/tasks/{id}/reorder", task, {}),
    done: "has moved",
    outcome: placeAtFront,
  },
  MERGE,
  SQUASH,
  UPDATE,
  PULL_REQUEST,
  UNDO,
  {
    name: "amend",
    label: "Amend",
    applies: (task) => isOpen(task) && !task.terminal && !task.quarantined,
    call: (api, task, { text, note }) => api.post("/api/tasks/{id}/amend", task, { text, reason: note }),
    done: "is amended",
    warning: () => "This is added to its prompt. An agent that is at work on it hears at once.",
    fields: ["text", "note"],
  },
  {
    name: "park",
    label: "Park",
    applies: (task) => inLine(task) || APPROVE.applies(task),
    call: (api, task) => api.post("/api/tasks/{id}/park", task, {}),
    done: "is parked until you retry it",
  },
  RETRY,
  CANCEL,
  ARCHIVE,
  {
    name: "unarchive",
    label: "Unarchive",
    applies: (task) => task.archived,
    call: (api, task) => api.post("/api/tasks/{id}/unarchive", task),
    done: "is back in the lists",
  },
  {
    name: "quarantine",
    label: "Quarantine",
    applies: (task) => !task.quarantined && !task.archived && !task.terminal,
    call: (api, task, { note }) => api.post("/api/tasks/{id}/quarantine", task, { note }),
    done: "is quarantined",
    warning: () => "Its run stops, and nobody can take it until you restore it.",
    fields: ["note"],
  },
  {
    name: "override",
    label: "Override state",
    applies: (task) => isOpen(task) && !task.terminal,
    call: (api, task, { state, note }) => api.post("/api/tasks/{id}/override", task, { state, note }),
    done: "has its new state",
    warning: () => "This skips the usual rules. Your note is kept in the task's history.",
    fields: ["state", "note"],
  },
  DISCARD,
  {
    name: "remove",
    label: "Delete",
    applies: (task) => !task.terminal,
    call: (api, task) => api.delete("/api/tasks/{id}", task),
    done: "is deleted",
    warning: () => "The task and its conversation are deleted for good. Its branch stays.",
    removes: true,
    danger: true,
  },
  {
    name: "erase",
    label: "Erase",
    applies: (task) => task.terminal,
    call: (api, task) => api.post("/api/tasks/{id}/erase", task, { confirm: true }),
    done: "is erased",
    outcome: (_, { note }: Shapes["Erased"]) => `is erased. ${note}`,
    warning: () =>
      "Claude Code's own transcript of this session is destroyed. It cannot be resumed or brought back.",
    removes: true,
    danger: true,
  },
];
