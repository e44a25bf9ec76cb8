import type { TaskRow } from "../api/types";

/** What a list says of work that awaits review. */
export function Signs({ task: { landing } }: { task: TaskRow }) {
  const numbers = (ids: string[]) => ids.map((id) => `#${id}`).join(" ");
  return (
    <>
      {landing.conflicts.length > 0 && <span class="chip red">conflicts</span>}
      {landing.conflicts_with.length > 0 && (
        <span class="chip amber">clashes with {numbers(landing.conflicts_with)}</span>
      )}
      {landing.waits_for.length > 0 && <span class="chip">after {numbers(landing.waits_for)}</span>}
    </>
  );
}
