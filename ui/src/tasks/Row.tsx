import type { TaskRow } from "../api/types";
import { DiffStat } from "../components/DiffStat";
import { Link } from "../components/Link";
import { Sentence } from "../components/Sentence";
import { Time } from "../components/Time";
import { RETRY, UPDATE } from "../review/actions";
import { needsUpdate } from "../review/doubts";
import { Signs } from "../review/Signs";
import { useApp } from "../state/app";
import { type Route, toTask } from "../state/router";
import { baseName } from "../text/words";
import type { Action } from "./action";
import { APPROVE, RESTORE, START } from "./actions";
import { ActionButton, ActionMenu } from "./Controls";
import { SelectBox } from "./Selection";
import { Standing } from "./Standing";
import { awaitsStart, hasWork, noteOn, ranThrough } from "./states";
import { Unread } from "./Unread";

const TAGS_SHOWN = 2;

export function Row({ task, to, note = noteOn(task) }: { task: TaskRow; to?: Route; note?: string }) {
  return (
    <div class="row" data-task={task.id}>
      <SelectBox id={task.id} />
      <Standing task={task} />
      <span class="id">#{task.id}</span>
      <div class="row-text">
        <Title task={task} to={to} clip />
        <span class="note">
          <Sentence text={note} />
        </span>
        <Signs task={task} />
      </div>
      <Marks task={task} />
      <ActionButton action={awaited(task)} task={task} />
      <Time at={task.updated_at} />
      <ActionMenu task={task} />
    </div>
  );
}

/** What the task may be waiting for the operator to do. */
function awaited(task: TaskRow): Action {
  if (task.quarantined) return RESTORE;
  if (awaitsStart(task)) return START;
  if (task.awaits_review && needsUpdate(task)) return UPDATE;
  const stopped = task.state === "failed" || task.state === "unfinished";
  return stopped && !task.ask && !ranThrough(task) ? RETRY : APPROVE;
}

export function Title({ task, to = toTask(task.id), clip }: { task: TaskRow; to?: Route; clip?: boolean }) {
  return (
    <Link row to={to} class={`title ${clip ? "clip" : ""}`} draggable={false}>
      {task.title}
    </Link>
  );
}

export function Marks({ task }: { task: TaskRow }) {
  const { options } = useApp();
  const minor = [
    task.chore && "chore",
    task.every && "repeats",
    ...task.tags.slice(0, TAGS_SHOWN),
    task.type,
  ];
  const project = baseName(task.repo ?? task.dir);
  return (
    <span class="marks">
      <Unread id={task.id} />
      {hasWork(task) && <DiffStat added={task.lines_added} removed={task.lines_removed} />}
      {task.quarantined && <span class="chip red">quarantined</span>}
      {task.archived && <span class="chip">archived</span>}
      {task.state === "pending" && task.start === "now" && (
        <span class="chip blue" title="It goes ahead of work that waits for spare capacity">
          now
        </span>
      )}
      {task.state === "pending" && task.priority !== 3 && <span class="chip">P{task.priority}</span>}
      {minor.filter(Boolean).map((text, index) => (
        <span key={index} class="chip minor">
          {text}
        </span>
      ))}
      {task.agent && <span class="chip minor agent">→ {task.agent}</span>}
      {!options.project && project !== task.agent && <span class="chip project">{project}</span>}
    </span>
  );
}
