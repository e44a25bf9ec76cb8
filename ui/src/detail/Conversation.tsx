import { useMemo } from "preact/hooks";
import type { Entry, Task } from "../api/types";
import { Markdown } from "../components/Markdown";
import { More } from "../components/More";
import { Problem } from "../components/Notices";
import { Scroll } from "../components/Scroll";
import { Windowed } from "../components/Windowed";
import { RunningCheck, WentWithout } from "../review/CheckFacts";
import { useApp } from "../state/app";
import { useGet } from "../state/get";
import { useTranscript } from "../state/transcript";
import { useValue } from "../state/value";
import { Asks } from "../tasks/Asks";
import { Entries, Prompt, resultsOf } from "../tasks/Entries";
import { useMarkRead } from "../tasks/Unread";
import { Handoff } from "./Handoff";

const IDS_A_STRETCH = 20;
const ENTRY_HEIGHT = 40;

export function Conversation({ task, raw }: { task: Task; raw: boolean }) {
  const { id } = task;
  const { entries, earlier, error, loadEarlier } = useTranscript(task);
  useMarkRead(task, entries?.at(-1)?.id);
  const messages = useGet("/api/tasks/{id}/messages", { id }, { about: id, entries: true }).data ?? [];
  const queued = messages.filter(
    (each) => each.kind === "follow-up" && !each.delivered_at && !each.withdrawn,
  );
  const results = useMemo(() => resultsOf(entries ?? []), [entries]);
  const stretches = useMemo(() => stretchesOf(entries ?? []), [entries]);
  return (
    <Scroll class="from-end" label="Conversation">
      <div class="conversation">
        <Problem error={error} />
        {earlier && <More key={entries?.[0]?.id} text="Show earlier" eager onMore={loadEarlier} />}
        {earlier === false && <Handoff task={task} />}
        {entries?.length === 0 && (
          <div class="entry">
            <Prompt text={task.prompt} />
          </div>
        )}
        {stretches.map(([key, stretch], index) => (
          <Windowed
            key={key}
            estimate={index < stretches.length - 2 ? stretch.length * ENTRY_HEIGHT : undefined}
          >
            <Entries entries={stretch} results={results} raw={raw} />
          </Windowed>
        ))}
        <Writing id={id} />
        {queued.map((message) => (
          <div key={message.id} class="entry">
            <Prompt text={message.text} caption="Not delivered yet" />
          </div>
        ))}
        <RunningCheck task={task} />
        <WentWithout task={task} />
        <Asks tasks={[task]} />
        {task.state === "running" && !task.ask && !task.checks.running && (
          <p class="entry line note">
            <span class="dot blue pulse" /> Working
          </p>
        )}
      </div>
    </Scroll>
  );
}

/** The text that the agent is writing at this moment. */
function Writing({ id }: { id: string }) {
  const text = useValue(useApp().live.writing)[id];
  return text ? (
    <div class="entry writing">
      <Markdown text={text} />
    </div>
  ) : null;
}

/** Split by id, so that an entry stays in its stretch however many are loaded around it. */
function stretchesOf(entries: Entry[]): [number, Entry[]][] {
  const stretches: [number, Entry[]][] = [];
  for (const entry of entries) {
    const [key, last] = [Math.floor(Number(entry.id) / IDS_A_STRETCH), stretches.at(-1)];
    if (last?.[0] === key) last[1].push(entry);
    else stretches.push([key, [entry]]);
  }
  return stretches;
}
