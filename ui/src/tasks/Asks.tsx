import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import type { Ask, TaskRow } from "../api/types";
import { useGet } from "../state/get";
import { useLingering } from "../state/lingering";
import { AskForm } from "./AskForm";

interface Props {
  tasks: TaskRow[];
  /** What goes above each ask. */
  heading?: (task: TaskRow) => ComponentChildren;
}

/** The open asks of some tasks, oldest first. A new ask never takes the place of one that is on show. */
export function Asks({ tasks, heading }: Props) {
  const asking = tasks.filter(({ ask }) => ask).toSorted((a, b) => Number(a.ask?.id) - Number(b.ask?.id));
  const shown = useLingering(asking, ({ ask }) => ask?.id ?? "");
  // A task's next ask waits until its last one has left the screen.
  const firsts = shown.filter(({ item }, at) => shown.findIndex((each) => each.item.id === item.id) === at);
  return (
    <>
      {firsts.map(({ key, item, gone, drop }) => (
        <div key={key} class="asking">
          {heading?.(item)}
          <WholeAsk task={item} gone={gone} onAnswered={drop} />
        </div>
      ))}
    </>
  );
}

/** A list's row has only the ask's first line, and nobody should answer on that. */
function WholeAsk({ task, gone, onAnswered }: { task: TaskRow; gone: boolean; onAnswered: () => void }) {
  const { id } = task;
  const { data } = useGet("/api/tasks/{id}", { id }, { about: id });
  const ask = useRef<Ask | null | undefined>(undefined);
  const current = data?.ask?.id === task.ask?.id;
  if (current) ask.current = data?.ask;
  return ask.current ? <AskForm ask={ask.current} closed={gone || !current} onAnswered={onAnswered} /> : null;
}
