import type { TaskRow } from "../api/types";
import { plural } from "../text/words";
import { checksInBrief } from "./doubts";
import { VERDICTS } from "./Opinion";

/** What a list says of work that awaits review. */
export function Signs({ task }: { task: TaskRow }) {
  const [{ landing }, checks] = [task, checksInBrief(task)];
  const [tone, verdict] = task.verdict ? VERDICTS[task.verdict] : [];
  const numbers = (ids: string[]) => ids.map((id) => `#${id}`).join(" ");
  if (!task.awaits_review) return null;
  return (
    <span class="signs">
      {tone && <span class={`chip ${tone}`}>{verdict}</span>}
      {checks.status === "passed" && <span class="chip green">checked</span>}
      {checks.status === "failed" && <span class="chip red">check fails</span>}
      {checks.status === "unchecked" && <span class="chip amber">not checked</span>}
      {checks.warnings > 0 && <span class="chip amber">{plural(checks.warnings, "warning")}</span>}
      {checks.went_without > 0 && <span class="chip amber">went without {checks.went_without}</span>}
      {landing.conflicts.length > 0 && <span class="chip red">conflicts</span>}
      {landing.conflicts_with.length > 0 && (
        <span class="chip amber">clashes with {numbers(landing.conflicts_with)}</span>
      )}
      {landing.waits_for.length > 0 && <span class="chip">after {numbers(landing.waits_for)}</span>}
    </span>
  );
}
