import type { Task } from "../api/types";
import { Markdown } from "../components/Markdown";
import { Empty, Problem } from "../components/Notices";
import { Time } from "../components/Time";
import { useGet } from "../state/get";
import { TONES } from "../tasks/states";
import { label } from "../text/words";
import { CommandRun } from "./Entries";
import { useHandoff } from "./Handoff";

const ENTRIES_SEARCHED = 200;

/** The checks and setups near the end of the conversation, which is where a check runs. */
export function useCommandRuns(id: string) {
  const { data, error } = useGet(
    "/api/tasks/{id}/transcript",
    { id, limit: ENTRIES_SEARCHED },
    { about: id },
  );
  return { data: data?.entries.filter(({ kind }) => kind === "check" || kind === "setup"), error };
}

export function Checks({ task }: { task: Task }) {
  const { data, error } = useCommandRuns(task.id);
  return (
    <>
      <Problem error={error} />
      {data?.toReversed().map((entry, index) => (
        <CommandRun key={entry.id} entry={entry} open={index === 0} />
      ))}
      {data?.length === 0 && (
        <Empty icon="check" title="No recent check">
          <p>
            <code>{task.check}</code> runs when the agent has finished. The task is done only if it passes.
          </p>
        </Empty>
      )}
    </>
  );
}

export function History({ id }: { id: string }) {
  const { data, error } = useGet("/api/tasks/{id}/history", { id }, { about: id });
  const imported = useHandoff(id)?.earlier.map(({ status, ...rest }) => ({
    ...rest,
    kind: status,
    state: null,
  }));
  return (
    <>
      <Problem error={error} />
      <ol class="timeline">
        {[...(imported ?? []), ...(data ?? [])].map((event, index) => (
          <li key={index}>
            <span class={`dot ${event.state ? TONES[event.state] : "gray"}`} />
            <strong>{label(event.kind)}</strong>
            {event.state && ` → ${event.state}`}{" "}
            <span class="faint">
              by {event.actor}, <Time at={event.at} />
            </span>
            {event.kind === "pr" ? <Markdown text={event.note} /> : <p>{event.note}</p>}
          </li>
        ))}
      </ol>
    </>
  );
}

export function CompiledContext({ id }: { id: string }) {
  const { data, error } = useGet("/api/tasks/{id}/context", { id }, { about: id });
  return (
    <>
      <p class="faint">What the agent would be told if the task started now.</p>
      <Problem error={error} />
      {data && <pre class="panel report">{data.context}</pre>}
    </>
  );
}
