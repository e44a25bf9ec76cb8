import type { Task } from "../api/types";
import { Button } from "../components/Button";
import { useApp } from "../state/app";
import { useAttention } from "../state/counts";
import { NO_TASK } from "../state/router";
import { DISCARD, MERGE, RETRY } from "../tasks/actions";
import { ActionButton } from "../tasks/Controls";
import { doubtAbout } from "../tasks/states";
import { count } from "../text/words";
import { toReview, useReviewLine } from "./line";

/** Steps through finished work. A merge or a discard leads to the next, and the last one back. */
export function ReviewBar({ id, task }: { id: string; task?: Task }) {
  const { router } = useApp();
  const line = useReviewLine();
  const total = useAttention().diffs;
  const previous = line.findLast((other) => Number(other) > Number(id));
  const next = line.find((other) => Number(other) < Number(id));
  const go = (other?: string) => router.go(other ? toReview(other) : NO_TASK, "replace");
  const moveOn = () => go(next ?? previous);
  return (
    <div class="bar foot review-bar">
      <Button icon="left" label="Previous" shortcut="[" disabled={!previous} onClick={() => go(previous)} />
      <Button icon="right" label="Next" shortcut="]" disabled={!next} onClick={() => go(next)} />
      <span class="grow faint">
        {line.includes(id) && `${line.indexOf(id) + 1} of `}
        {count(total)} to review
      </span>
      {task && <Decisions task={task} onDone={moveOn} />}
    </div>
  );
}

/** Merge is the main button only for work that is finished. Any other merge asks first. */
function Decisions({ task, onDone }: { task: Task; onDone: () => void }) {
  const { router } = useApp();
  const sound = !doubtAbout(task);
  return (
    <>
      <ActionButton action={DISCARD} task={task} onDone={onDone} />
      <ActionButton primary={sound} action={MERGE} task={task} onDone={onDone} />
      {!sound && !task.ask && <ActionButton primary action={RETRY} task={task} onDone={onDone} />}
      {task.ask && (
        <Button look="primary" onClick={() => router.go({ tab: "conversation" }, "replace")}>
          See its ask
        </Button>
      )}
    </>
  );
}
