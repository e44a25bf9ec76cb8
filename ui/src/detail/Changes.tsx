import type { Task } from "../api/types";
import { Diff, DiffStat } from "../components/Code";
import { Markdown } from "../components/Markdown";
import { Banner, Empty, Problem } from "../components/Notices";
import { useGet } from "../state/get";
import { CommandEntry } from "../tasks/Entries";
import { plural } from "../text/words";
import { useCommandEntries } from "./Checks";

/** All that a decision to merge needs: what the agent says it did, the last check, and the diff. */
export function Changes({ task }: { task: Task }) {
  const { id, report, result } = task;
  const { data, error } = useGet(
    "/api/tasks/{id}/diff",
    { id },
    { about: id, entries: task.state === "running" },
  );
  const check = useCommandEntries(id).data?.findLast(({ kind }) => kind === "check");
  const total = (side: "added" | "removed") => data?.files.reduce((sum, file) => sum + file[side], 0) ?? 0;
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
      <Problem error={error} />
      {data?.files.length === 0 && (
        <Empty icon="file" title="No changes">
          <p>What the agent changes on its own branch shows here, to merge or discard.</p>
        </Empty>
      )}
      {data?.diff && (
        <>
          <p class="line faint">
            {plural(data.files.length, "file")} changed{" "}
            <DiffStat added={total("added")} removed={total("removed")} />
          </p>
          <Diff patch={data.diff} />
        </>
      )}
      {data?.truncated && (
        <Banner tone="amber" text={`The diff is cut here. \`sparetime diff ${id}\` prints all of it.`} />
      )}
    </>
  );
}
