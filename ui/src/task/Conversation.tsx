import { useMemo, useState } from "preact/hooks";
import type { Entry, Task } from "../api/types";
import { Button } from "../components/Button";
import { More } from "../components/More";
import { Problem } from "../components/Notices";
import { Scroll } from "../components/Scroll";
import { Windowed } from "../components/Windowed";
import { useApp } from "../state/app";
import { useGet } from "../state/get";
import { submitOnEnter } from "../state/keys";
import { useTranscript } from "../state/transcript";
import { AskForm } from "../tasks/AskForm";
import { useMarkRead } from "../tasks/unread";
import { Entries, Prompt, resultsOf } from "./Entries";
import { Handoff } from "./Handoff";

const IDS_A_STRETCH = 50;
const ENTRY_HEIGHT = 40;

export function Conversation({ task, raw }: { task: Task; raw: boolean }) {
  const { id } = task;
  const { entries, earlier, error, loadEarlier } = useTranscript(task);
  useMarkRead(task, entries?.at(-1)?.id);
  const messages = useGet("/api/tasks/{id}/messages", { id }, { about: id, talk: true }).data ?? [];
  const queued = messages.filter(
    (each) => each.kind === "follow-up" && !each.delivered_at && !each.withdrawn,
  );
  const results = useMemo(() => resultsOf(entries ?? []), [entries]);
  const stretches = useMemo(() => stretchesOf(entries ?? []), [entries]);
  return (
    <>
      <Scroll class="from-end" label="Conversation">
        <div class="conversation">
          <Problem error={error} />
          {earlier && <More key={entries?.[0]?.id} text="Show earlier" eager onMore={loadEarlier} />}
          {earlier === false && <Handoff id={id} />}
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
          {queued.map((message) => (
            <div key={message.id} class="entry">
              <Prompt text={message.text} caption="Not delivered yet" />
            </div>
          ))}
          {task.ask && (
            <div class="entry">
              <AskForm key={task.ask.id} ask={task.ask} />
            </div>
          )}
          {task.state === "running" && !task.ask && (
            <p class="entry line note">
              <span class="dot blue pulse" /> Working
            </p>
          )}
        </div>
      </Scroll>
      <Composer task={task} />
    </>
  );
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

function Composer({ task: { id, state } }: { task: Task }) {
  const app = useApp();
  const [text, setText] = useState(app.drafts.get(id) ?? "");
  const type = (typed: string) => {
    app.drafts.set(id, typed);
    setText(typed);
  };
  const send = async (event: SubmitEvent) => {
    event.preventDefault();
    if (!text.trim()) return;
    type("");
    if (!(await app.attempt(app.api.post("/api/tasks/{id}/send", { id }, { text })))) type(text);
  };
  if (!app.offers("send")) return null;
  return (
    <form class="composer line" onSubmit={send} onKeyDown={submitOnEnter}>
      <textarea
        rows={1}
        aria-label="Follow-up"
        aria-keyshortcuts="f"
        placeholder={state === "running" ? "Tell the agent something" : "Follow up"}
        value={text}
        onInput={(event) => type(event.currentTarget.value)}
      />
      <Button type="submit" disabled={!text.trim()}>
        Send{" "}
        <span class="note wide-only" aria-hidden="true">
          Ctrl Enter
        </span>
      </Button>
    </form>
  );
}
