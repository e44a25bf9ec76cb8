import { useRef } from "preact/hooks";
import type { Task } from "../api/types";
import { Button } from "../components/Button";
import { useApp } from "../state/app";
import { useAttention } from "../state/counts";
import { NO_TASK } from "../state/router";
import { ActionButton } from "../tasks/Controls";
import { count } from "../text/words";
import { DISCARD, MERGE, nextForWork, SQUASH } from "./actions";
import { toReview, useReviewLine } from "./line";

/** Steps through finished work. A merge or a discard leads to the next, and the last one back. */
export function ReviewBar({ id, task }: { id: string; task?: Task }) {
  const { router } = useApp();
  const line = useReviewLine()?.map((each) => each.id) ?? [];
  const total = useAttention().diffs;
  // A task that was sent back has left the line, and those behind it have moved up.
  const place = useRef(0);
  if (line.includes(id)) place.current = line.indexOf(id);
  const others = line.filter((other) => other !== id);
  const [previous, next] = [others[place.current - 1], others[place.current]];
  const go = (other?: string) => router.go(other ? toReview(other) : NO_TASK, "replace");
  // A merge may take minutes, in which the reader may have gone elsewhere.
  const moveOn = () => router.current.task === id && go(next ?? previous);
  return (
    <div class="bar foot review-bar">
      <Button icon="left" label="Previous" shortcut="[" disabled={!previous} onClick={() => go(previous)} />
      <Button icon="right" label="Next" shortcut="]" disabled={!next} onClick={() => go(next)} />
      <span class="grow faint clip">
        {line.includes(id) && `${line.indexOf(id) + 1} of `}
        {count(total)}
        <span class="wide-only"> to review</span>
      </span>
      {task && <Decisions task={task} onDone={moveOn} />}
    </div>
  );
}

function Decisions({ task, onDone }: { task: Task; onDone: () => void }) {
  const main = task.ask ? undefined : nextForWork(task);
  return (
    <>
      <ActionButton action={DISCARD} task={task} onDone={onDone} />
      <span class="wide-only">
        <ActionButton action={SQUASH} task={task} onDone={onDone} />
      </span>
      <ActionButton primary={main === MERGE} action={MERGE} task={task} onDone={onDone} />
      {main && main !== MERGE && <ActionButton primary action={main} task={task} onDone={onDone} />}
    </>
  );
}
