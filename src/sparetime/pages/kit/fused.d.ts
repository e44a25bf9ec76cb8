/** The page runtime of Sparetime: `window.fused`, also named `window.sparetime`. Times are epoch seconds. */

/** Any key that a task has ever had: `pending:<id>`, its session id, its `id` or its `task_id`. */
export type Key = string;
/** `"all"` needs the grant that `sparetime page --all` gives. */
export type Scope = "app" | "all";
export type Effort = "low" | "medium" | "high" | "xhigh" | "max";
export type Status = "needs_attention" | "queued" | "in_progress" | "archived" | "blocked" | "done" | "upcoming";

export interface Task {
  /** Never changes, and is never used again. */
  id: string;
  /** `pending:<id>` until the session starts, then the session id. */
  key: Key;
  session_id: string;
  /** Empty for a session begun in a terminal. */
  entry_id: string;
  task_id: string;
  title: string;
  title_source: "renamed" | "user" | "ai" | "message" | "entry" | "command" | "";
  project: string;
  target: string;
  entry: string;
  description: string;
  /** `blocked` means failed or paused at a limit. A cancelled task is `done`: see `outcome`. */
  status: Status;
  /** How the latest turn ended; empty while there is more to come. `unfinished` needs the operator. */
  outcome: "" | "done" | "failed" | "cancelled" | "unfinished";
  /** Why it ended or paused as it did, in a sentence. */
  detail: string;
  /** The agent's last message in full, once the turn has ended. From a terminal, its first 500 characters. */
  result: string;
  cost_usd: number;
  priority: number;
  live: boolean;
  failed: boolean;
  blocked_reason: "" | "permission" | "question" | "failed" | "usage_limit";
  resumes_at: number;
  attention: { tool: string; summary: string } | null;
  model: string;
  effort: Effort | "";
  backend: "claude";
  entrypoint: string | null;
  /** The three newest, newest first. */
  messages: TaskMessage[];
  message_count: number;
  unread: number;
  last_message: { role: "user"; text: string; at: number } | null;
  last_reply: string;
  started: number;
  last_active: number;
  happened_at: number;
  next_run: number;
  next_run_entry: string;
  next_run_repeats: boolean;
  queue_key: string;
  /** From 1; 0 if it is not waiting. */
  queue_position: number;
  queue_priority: boolean;
  queue_ahead: string;
  queue_ahead_title: string;
  queue_ahead_key: Key;
  queue_ahead_session: string;
  queue_ahead_target: string;
  queue_waiting: number;
  queue_blocking: boolean;
  /** Changes when the row does. */
  row_hash: string;
}

/** A prompt. Replies are in the transcript. */
export interface TaskMessage {
  message_id: string;
  body: string;
  anchor: string;
  kind: "scheduled" | "chat";
  at: number;
  ran_at: number;
  turn_at: number;
  queue_at: number;
  state: "pending" | "sending" | "sent" | "error" | "cancelled";
  turn: "" | "done" | "idle" | "error" | "cancelled" | "unknown";
  unread: boolean;
  limited: boolean;
  immediate: boolean;
  entry_id: string;
  template_id: string;
}

export type Segment =
  | { kind: "text" | "thinking"; text: string }
  | { kind: "notice"; text: string; status: "ok" | "error" }
  | {
      kind: "tool";
      id: string;
      name: string;
      input: Record<string, unknown>;
      status: "running" | "ok" | "error";
      output: string;
      images: never[];
      children?: Segment[];
    };

export type HistoryEntry =
  | { role: "user"; text: string; uuid: string; ts: number }
  | { role: "assistant"; text: string; uuid?: string; stopped?: boolean; segments: Segment[] }
  | { role: "error"; text: string }
  | { role: "compact"; text: string; uuid: string; ts: number; trigger?: string; pre_tokens?: number };

export interface Change {
  /** A complete read, as the first one is. */
  full: boolean;
  /** The rows that changed, whatever their status. */
  rows: Task[];
  gone: Key[];
}

export interface Tuning {
  model?: string;
  effort?: Effort | "";
}

export interface Spec extends Tuning {
  prompt: string;
  /** A file or folder, absolute or from the app's folder. Default: the app's entry page, else this page. */
  target?: string;
  title?: string;
  /** `default` asks a person before each change, `auto` never asks, `plan` changes nothing until approved. */
  permissionMode?: "default" | "auto" | "plan";
  /** A number is epoch milliseconds. ISO text with no offset is on the browser's clock. */
  due?: Date | string | number;
  /** With `false`, it and its follow-ups do not wait for their folder. */
  queue?: boolean;
  backend?: "claude";
  /** From 1, which runs first, to 5. Default: 3. */
  priority?: number;
  /** It waits until these are done. */
  dependsOn?: Key[];
  retries?: number;
  maxUsd?: number;
  maxMinutes?: number;
}

export interface Scoped {
  scope?: Scope;
}

export interface Wanted extends Scoped {
  /** If not empty, it decides alone. */
  status?: Status[];
  archived?: boolean;
}

export interface Sent {
  /** It is accepted, and waits for its folder, a slot, a person or a terminal. */
  queued: boolean;
  key: Key;
}

/** What a failed call rejects with. `status` is 0 if the server cannot be reached. */
export interface TasksError extends Error {
  status: number;
  error: string;
}

export interface Handle {
  readonly key: Key;
  readonly entryId: string;
  /** The end of the current turn, as `done` or `archived`. It stays pending on a failure, and never rejects. */
  readonly done: Promise<Task>;
  /** The same, but a failure ends it too. Look at the row's `outcome`. */
  readonly settled: Promise<Task>;
  get(): Promise<Task | null>;
  send(text: string, options?: Tuning): Promise<Sent>;
  cancel(): Promise<void>;
  archive(): Promise<void>;
  /** `row` is null once the task is removed. Returns the function that stops it. */
  watch(listener: (row: Task | null, change: Change) => void): () => void;
}

export interface Tasks {
  /** What needs attention first, then the latest. With `limit`: by `id`, from the newest or below `before`. */
  list(options?: Wanted & { limit?: number; before?: string }): Promise<Task[]>;
  get(key: Key, options?: Scoped): Promise<Task | null>;
  create(spec: Spec): Promise<Handle>;
  send(key: Key, text: string, options?: Tuning): Promise<Sent>;
  cancel(key: Key): Promise<void>;
  archive(key: Key): Promise<void>;
  unarchive(key: Key): Promise<void>;
  delete(key: Key): Promise<void>;
  markRead(key: Key, messageId?: string): Promise<void>;
  /** Newest first. */
  messages(key: Key): Promise<TaskMessage[]>;
  /** Oldest first. */
  transcript(key: Key, options?: Scoped): Promise<HistoryEntry[]>;
  settings(key: Key, settings: Tuning, options?: Scoped): Promise<void>;
  /** Whether tasks take turns in a folder. */
  queue(): Promise<boolean>;
  /** Needs the grant. */
  setQueue(on: boolean): Promise<boolean>;
  /** Calls back with the whole filtered list at each change. Returns the function that stops it. */
  watch(
    listener: (rows: Task[], change: Change) => void,
    options?: Wanted & { onError?: (error: TasksError) => void },
  ): () => void;
  /** The URL for an iframe with the dashboard's view. */
  ui(options?: Scoped & { view?: "list" | "board" | "cards" | "calendar"; task?: Key }): Promise<string>;
  export(key: Key, options?: Scoped & { format?: "md" | "json" }): Promise<string>;
}

export interface Runtime {
  /** `"hosted"` wherever Sparetime does not serve the page. Every call throws there. */
  env: "local" | "hosted";
  tasks: Tasks;
}

declare global {
  var fused: Runtime;
  var sparetime: Runtime;
}
