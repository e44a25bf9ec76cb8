import type { Client } from "../api/client";
import type { State, TaskRow } from "../api/types";
import type { ActionName } from "../options";
import type { Drafts } from "../state/drafts";

/** What the reader filled in when asked to confirm. */
export interface Filled {
  note: string;
  text: string;
  host: string;
  tags: string;
  state: State;
}

/** With the task as the reader saw it, and the commit whose diff they had open. */
export type Given = Filled & { task: TaskRow; tip?: string | null };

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
