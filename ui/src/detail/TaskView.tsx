import { useLayoutEffect, useRef } from "preact/hooks";
import type { Task } from "../api/types";
import { Button } from "../components/Button";
import { Banner, Problem } from "../components/Notices";
import { Scroll } from "../components/Scroll";
import { Tabs } from "../components/Tabs";
import { DISCARD, MERGE, nextForWork, UNDO, UPDATE } from "../review/actions";
import { Changes } from "../review/Changes";
import { ReviewBar } from "../review/ReviewBar";
import { useApp, useRoute } from "../state/app";
import { useGet } from "../state/get";
import { NO_TASK } from "../state/router";
import { APPROVE, CANCEL, RESTORE, START } from "../tasks/actions";
import { ActionButton, ActionMenu, available } from "../tasks/Controls";
import { Standing } from "../tasks/Standing";
import { noteOn } from "../tasks/states";
import { label } from "../text/words";
import { Checks } from "./Checks";
import { CompiledContext } from "./CompiledContext";
import { Composer } from "./Composer";
import { Conversation } from "./Conversation";
import { Details } from "./Details";
import { History } from "./History";

const QUARANTINED = "This task is quarantined. Nobody can take it until you restore it.";

export function TaskView({ id }: { id: string }) {
  const { router } = useApp();
  const { review } = useRoute();
  const { data: task, error } = useGet("/api/tasks/{id}", { id });
  const pane = useBorrowedFocus();
  return (
    <section ref={pane} class="pane task" aria-label={`Task ${id}`} tabIndex={-1}>
      <div class="bar">
        <Button look="quiet" icon="left" label="Back" shortcut="Escape" onClick={() => router.go(NO_TASK)} />
        {task && <Heading task={task} reviewing={Boolean(review)} />}
      </div>
      {task ? (
        <Body key={task.id} task={task} error={error} />
      ) : (
        <div class="padded grow">
          <Problem error={error} />
        </div>
      )}
      {review && <ReviewBar id={id} task={task} />}
    </section>
  );
}

/** Takes the focus from the row that opened the task, and gives it back. A host page keeps its own. */
function useBorrowedFocus() {
  const pane = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const root = pane.current?.closest<HTMLElement>(".sparetime");
    const opener = root?.querySelector<HTMLElement>(":focus");
    if (opener) pane.current?.focus();
    return () => queueMicrotask(() => opener && (opener.isConnected ? opener : root)?.focus());
  }, []);
  return pane;
}

function Heading({ task, reviewing }: { task: Task; reviewing: boolean }) {
  const app = useApp();
  // Work that stopped halfway, or fails its check, is merged only from the menu.
  const steps = [RESTORE, APPROVE, START, nextForWork(task)];
  const candidates = task.ask || reviewing ? [] : steps;
  const next = candidates.find((action) => available(app, action, task));
  return (
    <>
      <Standing task={task} />
      <h1 class="grow clip" title={task.title}>
        {task.title} <span class="faint">#{task.id}</span>
      </h1>
      {task.state === "running" && <ActionButton action={CANCEL} task={task} />}
      {(next === MERGE || next === UPDATE) && <ActionButton action={DISCARD} task={task} />}
      <ActionButton action={UNDO} task={task} />
      {next && <ActionButton primary action={next} task={task} />}
      <ActionMenu task={task} shortcut="." />
    </>
  );
}

function Body({ task, error }: { task: Task; error?: Error }) {
  const asked = useRoute().tab;
  const panels = {
    changes: !task.in_place && <Changes task={task} />,
    checks: task.check && <Checks task={task} />,
    history: <History id={task.id} />,
    context: !task.terminal && <CompiledContext id={task.id} />,
    details: <Details task={task} />,
  };
  const raw = asked === "raw";
  const [tab, panel] = Object.entries(panels).find(([name, shown]) => shown && name === asked) ?? [
    raw ? "raw" : "conversation",
  ];
  const choices = {
    conversation: "Conversation",
    changes: panels.changes && (
      <>Changes {task.files_changed > 0 && <span class="chip">{task.files_changed}</span>}</>
    ),
    details: "Details",
    checks: panels.checks && "Checks",
    history: "History",
    context: panels.context && "Context",
    raw: "Raw",
  };
  const withSide = tab !== "details" && tab !== "changes";
  return (
    <div class={`task-body ${withSide ? "with-side" : ""}`}>
      <div class="task-main">
        <Tabs look="tabs" label="Parts of the task" name="tab" chosen={tab} choices={choices} />
        <Problem error={error} />
        <Why task={task} />
        {panel ? (
          <Scroll key={tab} label={label(tab)}>
            <div class="padded stack">{panel}</div>
          </Scroll>
        ) : (
          <Conversation task={task} raw={raw} />
        )}
        <Composer task={task} />
      </div>
      {withSide && (
        <Scroll class="task-side padded" label="Details">
          {panels.details}
        </Scroll>
      )}
    </div>
  );
}

function Why({ task }: { task: Task }) {
  if (task.quarantined) return <Banner tone="red" text={QUARANTINED} />;
  const text = task.ask || task.state === "done" ? "" : noteOn(task);
  const tone = task.state === "failed" ? "red" : task.state === "unfinished" ? "amber" : "gray";
  return text ? <Banner tone={tone} text={text} /> : null;
}
