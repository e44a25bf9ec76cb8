import type { Link } from "./link";
import type { Change, Handle, Task, Tasks } from "./types";

const isDone = (row: Task) => row.status === "done" || row.status === "archived";

/** What stands in for a task that was deleted or removed: either one ends its work and files it away. */
const removed = (last: Task): Task => ({
  ...last,
  status: "archived",
  outcome: last.outcome || "cancelled",
  live: false,
});

/** `first` is the row as it was made. The handle calls by the task's id, which never changes. */
export function handleOf(link: Link, tasks: Tasks, first: Task): Handle {
  const { id } = first;
  let key = `pending:${id}`;
  let last = first;

  function note(row: Task | null): Task | null {
    if (row) last = row;
    if (row?.session_id) key = row.key;
    return row;
  }

  function watch(listener: (row: Task | null, change: Change) => void): () => void {
    if (typeof listener !== "function") return () => {};
    return link.stream.watch(id, { changed: (rows, change) => listener(note(rows[0] ?? null), change) });
  }

  async function until(reached: (row: Task) => boolean): Promise<Task> {
    await link.quiet();
    return new Promise((resolve) => {
      const stop = watch((row) => {
        if (row && !reached(row)) return;
        stop();
        resolve(row ?? removed(last));
      });
    });
  }

  until((row) => Boolean(row.session_id));

  return {
    get key() {
      return key;
    },
    entryId: id,
    get done() {
      return until(isDone);
    },
    get settled() {
      return until((row) => Boolean(row.outcome));
    },
    get: async () => note(await link.read<Task | null>("get", { key: id })),
    send: (text, options) => tasks.send(id, text, options),
    cancel: () => tasks.cancel(id),
    archive: () => tasks.archive(id),
    watch,
  };
}
