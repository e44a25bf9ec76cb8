import type { State, TaskRow } from "../api/types";
import { Icon } from "../components/Icon";
import { label } from "../text/words";
import { TONES } from "./states";

export function StateName({
  state,
  word = label(state),
  tone = TONES[state],
}: {
  state: State;
  word?: string;
  tone?: string;
}) {
  return (
    <span class={`state ${tone}`}>
      <Icon name={state} />
      {word}
    </span>
  );
}

/** The state, or a word that says more. */
export function Standing({ task }: { task: TaskRow }) {
  const { state, reason } = task;
  if (task.ask) return <StateName state="unfinished" word="Needs answer" />;
  if (state === "done" && task.awaits_review)
    return <StateName state={state} word="To review" tone="accent" />;
  if (reason && ["merged", "discarded", "pull_request"].includes(reason))
    return <StateName state={state} word={label(reason)} />;
  return <StateName state={state} />;
}
