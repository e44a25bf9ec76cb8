import type { Task } from "../api/types";
import { Empty, Problem } from "../components/Notices";
import { RunningCheck } from "../review/CheckFacts";
import { useGet } from "../state/get";
import { CommandEntry } from "../tasks/Entries";

const ENTRIES_SEARCHED = 200;

/** The checks and setups near the end of the conversation, which is where a check runs. */
export function useCommandEntries(id: string) {
  const { data, error } = useGet(
    "/api/tasks/{id}/transcript",
    { id, limit: ENTRIES_SEARCHED },
    { about: id },
  );
  return { data: data?.entries.filter(({ kind }) => kind === "check" || kind === "setup"), error };
}

export function Checks({ task }: { task: Task }) {
  const { data, error } = useCommandEntries(task.id);
  return (
    <>
      <Problem error={error} />
      <RunningCheck task={task} />
      {data?.toReversed().map((entry, index) => (
        <CommandEntry key={entry.id} entry={entry} open={index === 0} />
      ))}
      {data?.length === 0 && !task.checks.running && (
        <Empty icon="check" title="No recent check">
          <p>
            <code>{task.check}</code> runs when the agent has finished. The task is done only if it passes.
          </p>
        </Empty>
      )}
    </>
  );
}
