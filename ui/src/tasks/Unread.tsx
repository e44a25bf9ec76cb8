import { type ComponentChildren, createContext } from "preact";
import { useContext, useEffect } from "preact/hooks";
import type { TaskRow } from "../api/types";
import { useApp } from "../state/app";
import { useGet } from "../state/get";

const Counts = createContext<Record<string, number>>({});

/** Asks once for a page of terminal sessions, on behalf of all its rows. */
export function WithUnread({ tasks, children }: { tasks: TaskRow[]; children: ComponentChildren }) {
  const { data } = useGet("/api/unread", { id: tasks.map(({ id }) => id) }, { keep: true });
  return <Counts.Provider value={data?.unread ?? {}}>{children}</Counts.Provider>;
}

export function Unread({ id }: { id: string }) {
  const count = useContext(Counts)[id];
  return count ? <span class="chip accent">{count} unread</span> : null;
}

/** A terminal session is read up to the newest entry that its open conversation has shown. */
export function useMarkRead({ id, terminal }: TaskRow, newest?: string): void {
  const app = useApp();
  useEffect(() => {
    if (terminal && newest) app.attempt(app.api.post("/api/tasks/{id}/read", { id }));
  }, [app, id, terminal, newest]);
}
