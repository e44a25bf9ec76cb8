import type { TasksError } from "./types";

export function failure(status: number, message: string): TasksError {
  return Object.assign(new Error(message), { status, error: message });
}
