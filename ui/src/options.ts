import type { Transport } from "./api/transport";

export const VIEWS = [
  "home",
  "list",
  "board",
  "cards",
  "calendar",
  "usage",
  "logs",
  "files",
  "memory",
] as const;
export type ViewName = (typeof VIEWS)[number];

export type ActionName =
  | "add"
  | "edit"
  | "browse"
  | "approve"
  | "start"
  | "startAll"
  | "reorder"
  | "move"
  | "beside"
  | "send"
  | "answer"
  | "merge"
  | "update"
  | "undo"
  | "pr"
  | "discard"
  | "amend"
  | "park"
  | "retry"
  | "cancel"
  | "archive"
  | "unarchive"
  | "quarantine"
  | "restore"
  | "override"
  | "remove"
  | "erase"
  | "pause";

export const THEMES = ["system", "light", "dark"] as const;
export type Theme = (typeof THEMES)[number];
export type Grouping = "state" | "agent";

export interface MountOptions {
  transport: Transport;
  /** Default: "system". */
  theme?: Theme;
  /** Called when the reader switches the theme in the sidebar. */
  onTheme?: (theme: Theme) => void;
  /** Where the view, the filters and the open task are kept. Default: "memory". */
  routing?: "url" | "memory";
  /** The sidebar with the name, the theme switch and the login. Without it, the default, views are tabs. */
  chrome?: boolean;
  /** Shows and adds tasks of this folder only. */
  project?: string;
  /** The folder that a new task starts with. */
  folder?: string;
  /** The first view. Default: the first of `views`. */
  view?: ViewName;
  /** A task to open at once. */
  task?: string;
  /** How the list is grouped at first. Default: "state". */
  group?: Grouping;
  /** Default: all. */
  views?: readonly ViewName[];
  /** Default: all. */
  actions?: readonly ActionName[];
}

export interface Handle {
  setTheme(theme: Theme): void;
  setFolder(folder?: string): void;
  /** Opens a task, or with no id closes the open one. */
  openTask(id?: string): void;
  refresh(): void;
  unmount(): void;
}
