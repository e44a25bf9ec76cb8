import { failure } from "./failure";
import { handleOf } from "./handle";
import type { Link } from "./link";
import type { Spec, Task, Tasks, Tuning, Wanted } from "./types";

const RANKS: Partial<Record<Task["status"], number>> = { needs_attention: 0, blocked: 1 };

/** `page` is the calling page's path from its app's folder. */
export function tasksOf(link: Link, page: string): Tasks {
  const act = async (call: string, key: unknown, more = {}) => {
    await link.write(call, { key: String(key), ...more });
  };
  const tasks: Tasks = {
    list(options) {
      const { scope, status, archived, limit, before } = options ?? {};
      return link.read("list", { scope, status, archived: Boolean(archived), limit, before });
    },
    get: (key, options) => link.read("get", { key: String(key), scope: options?.scope ?? "app" }),
    async create(spec) {
      return handleOf(link, tasks, await link.write<Task>("create", { ...fieldsOf(spec ?? {}), page }));
    },
    send: (key, text, options) => link.write("send", { key: String(key), text, ...tuning(options) }),
    cancel: (key) => act("cancel", key),
    archive: (key) => act("archive", key),
    unarchive: (key) => act("unarchive", key),
    delete: (key) => act("delete", key),
    markRead: (key, messageId) => act("read", key, { message_id: messageId }),
    messages: (key) => link.read("messages", { key }),
    transcript: (key, options) => link.read("transcript", { key, scope: options?.scope }),
    settings: (key, settings, options) =>
      act("settings", key, { ...tuning(settings), scope: options?.scope }),
    queue: () => link.read("queue"),
    setQueue: (on) => link.write("queue", { enabled: Boolean(on) }),
    watch(listener, options) {
      if (typeof listener !== "function") return () => {};
      return link.stream.watch(options?.scope === "all" ? "all" : "app", {
        changed: (rows, change) => listener(listed(rows, options ?? {}), change),
        refused: options?.onError ?? ((error) => console.error(error)),
      });
    },
    ui: (options) => link.read("ui", { view: options?.view, task: options?.task, scope: options?.scope }),
    export: (key, options) => link.read("export", { key, format: options?.format, scope: options?.scope }),
  };
  return tasks;
}

function listed(rows: Task[], { status, archived }: Wanted): Task[] {
  const rank = (row: Task) => RANKS[row.status] ?? 2;
  return rows
    .filter((row) => (status?.length ? status.includes(row.status) : archived || row.status !== "archived"))
    .sort((a, b) => rank(a) - rank(b) || b.last_active - a.last_active || Number(a.id) - Number(b.id));
}

function tuning(options?: Tuning): Tuning {
  return { model: options?.model, effort: options?.effort };
}

function fieldsOf({ permissionMode, dependsOn, maxUsd, maxMinutes, due, ...same }: Partial<Spec>) {
  const when = due instanceof Date ? due.getTime() : due;
  // JSON would turn it into null, which means now.
  if (typeof when === "number" && !Number.isFinite(when)) throw failure(400, "due is not a valid time.");
  const renamed = { depends_on: dependsOn, max_usd: maxUsd, max_minutes: maxMinutes };
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  return { ...same, ...renamed, permission_mode: permissionMode, due: when, zone };
}
