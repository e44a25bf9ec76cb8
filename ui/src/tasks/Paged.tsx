import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Filter, TaskRow } from "../api/types";
import { More } from "../components/More";
import { Problem } from "../components/Notices";
import { useNear, Windowed } from "../components/Windowed";
import { useGet } from "../state/get";
import { WithUnread } from "./Unread";

interface Props {
  filter: Filter;
  limit?: number;
  /** Load the next page as the reader nears it, without a press. */
  endless?: boolean;
  after?: string;
  children: (tasks: TaskRow[]) => ComponentChildren;
}

/**
 * A list of any length, as a chain of pages that each begin where the one before ends. Only the pages
 * near the reader are drawn and kept current.
 */
export function Paged(props: Props) {
  const { filter, limit = 50, endless, after, children } = props;
  const page = useRef<HTMLDivElement>(null);
  const [extended, setExtended] = useState(false);
  const order = filter.state?.join() === "pending" ? "queue" : "newest";
  const frozen = !useNear(page, true);
  const { data, error } = useGet("/api/tasks", { ...filter, order, limit, after }, { frozen, keep: true });
  const rows = data && children(data.tasks);
  return (
    <>
      <div ref={page}>
        <Problem error={error} />
        {data && (
          <Windowed>
            {filter.terminal === "true" ? <WithUnread tasks={data.tasks}>{rows}</WithUnread> : rows}
          </Windowed>
        )}
      </div>
      {data?.next && extended && <Paged {...props} after={data.next} />}
      {data?.next && !extended && <More text="Show more" eager={endless} onMore={() => setExtended(true)} />}
    </>
  );
}
