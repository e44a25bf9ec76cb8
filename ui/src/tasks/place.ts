/** Where a task stands after a move in line. No move takes spare work past a task that starts now. */
import type { Client } from "../api/client";
import type { Task, TaskRow } from "../api/types";

const isAhead = (one: TaskRow, other: TaskRow) =>
  (one.line_rank - other.line_rank || one.position - other.position) < 0;

export async function placeAtFront(api: Client, moved: Task): Promise<string> {
  const [first] = (await api.get("/api/tasks", { state: ["pending"], order: "queue", limit: 1 })).tasks;
  if (first && isAhead(first, moved))
    return `is first among the spare work. Task ${first.id} starts now, so it stays ahead`;
  const isHeld = moved.start === "manual" || moved.not_before || moved.depends_on.length > 0;
  return isHeld && moved.waiting_for
    ? `is at the front, but others pass it while it waits for: ${moved.waiting_for}`
    : "is first in line";
}

export async function placeBeside(api: Client, moved: Task, side: "before" | "after", id: string) {
  const ahead = isAhead(moved, await api.get("/api/tasks/{id}", { id }));
  const where = `${ahead ? "ahead of" : "behind"} task ${id}`;
  return ahead === (side === "before")
    ? `is now ${where}`
    : `stays ${where}, as tasks that start now go first`;
}
