import type { Task } from "../api/types";
import { Button } from "../components/Button";
import { useApp } from "../state/app";
import { useAttention } from "../state/counts";
import { toReview, useReviewLine } from "../state/review";
import { NO_TASK } from "../state/router";
import { DISCARD, MERGE } from "../tasks/actions";
import { ActionButton } from "../tasks/Controls";
import { count } from "../text/words";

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
    <div class="bar review-bar">
      <Button icon="left" label="Previous" shortcut="[" disabled={!previous} onClick={() => go(previous)} />
      <Button icon="right" label="Next" shortcut="]" disabled={!next} onClick={() => go(next)} />
      <span class="grow faint">
        {line.includes(id) && `${line.indexOf(id) + 1} of `}
        {count(total)} to review
      </span>
      {task && <ActionButton key={`discard ${id}`} action={DISCARD} task={task} onDone={moveOn} />}
      {task && <ActionButton key={`merge ${id}`} primary action={MERGE} task={task} onDone={moveOn} />}
    </div>
  );
}
