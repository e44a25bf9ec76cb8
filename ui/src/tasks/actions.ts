import type { Client } from "../api/client";
import type { Shapes, State, Task, TaskRow } from "../api/types";
import type { ActionName } from "../options";
import { hasUnsent } from "../review/comments";
import type { Drafts } from "../state/drafts";
import { list } from "../text/words";
import { placeAtFront, placeBeside } from "./place";
import { atRest, doubtAbout, hasWork, inLine, isDiscarded, isOpen } from "./states";

const UNSENT = "You have written to it, and not sent that. This merges the work as it is.";
const STARTS_OVER = "Its work was discarded, so the whole task is done again, from its prompt.";

/** What the reader filled in when asked to confirm. */
export interface Filled {
  note: string;
  text: string;
  host: string;
  tags: string;
  state: State;
}

/** With the task as the reader saw it. */
export type Given = Filled & { task: TaskRow };

export interface Action {
  name: ActionName;
  label: string;
  applies: (task: TaskRow) => boolean;
  call: (api: Client, task: { id: string }, given: Given) => Promise<unknown>;
  /** Completes "Task 12 …". */
  done: string;
  /** The same in place of `done`, where that depends on the server's reply. */
  outcome?: (api: Client, reply: never) => string | Promise<string>;
  /** The same while it is under way, for what may take seconds. */
  meanwhile?: string;
  /** What the reader must confirm first, if anything. */
  warning?: (task: TaskRow, drafts: Drafts) => string | undefined;
  fields?: readonly (keyof Filled)[];
  /** The task is gone afterwards. */
  removes?: boolean;
  danger?: boolean;
  shortcut?: string;
}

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
  call: (api, task) => api.post("/api/tasks/{id}/merge", task),
  done: "is merged",
  warning: (task, drafts) => doubtAbout(task) ?? (hasUnsent(drafts, task) ? UNSENT : undefined),
  shortcut: "Shift+M",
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
  {
    name: "pr",
    label: "Open a pull request",
    applies: (task) => hasWork(task) && Boolean(task.branch),
    call: (api, task) => api.post("/api/tasks/{id}/pr", task),
    done: "has a pull request, linked in its details",
    meanwhile: "is being pushed",
  },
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
