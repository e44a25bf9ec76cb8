import type { State, TaskRow } from "../api/types";
import { Icon } from "../components/Icon";
import { label } from "../text/words";
import { atRest, TONES } from "./states";

const STEPS = { queued: "To be merged", checking: "Checking", merging: "Merging", updating: "Updating" };
const LANDED = ["merged", "undone", "discarded", "pull_request"];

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
  const { state, landing } = task;
  if (task.ask) return <StateName state="unfinished" word="Needs answer" />;
  if (landing.step) return <StateName state="running" word={STEPS[landing.step]} />;
  if (task.awaits_review && state === "done")
    return <StateName state="done" word="To review" tone="accent" />;
  if (atRest(task) && LANDED.includes(landing.state))
    return <StateName state={state} word={label(landing.state)} />;
  return <StateName state={state} />;
}
