import type { Task } from "../api/types";
import { Markdown } from "../components/Markdown";
import { Banner } from "../components/Notices";
import { useCommandEntries } from "../detail/Checks";
import { CommandEntry } from "../tasks/Entries";

/** What to know before reading the diff. */
export function Summary({ task }: { task: Task }) {
  const { id, report, result } = task;
  const check = useCommandEntries(id).data?.findLast(({ kind }) => kind === "check");
  return (
    <>
      {result && (
        <div class="panel report stack tight">
          <Markdown text={result} />
          {check && <CommandEntry entry={check} />}
        </div>
      )}
      {report?.attention.map((text) => (
        <Banner key={text} tone="amber" text={text} />
      ))}
    </>
  );
}
