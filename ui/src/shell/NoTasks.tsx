import type { ComponentChildren } from "preact";
import { Button } from "../components/Button";
import { Empty } from "../components/Notices";
import { useApp, useRoute } from "../state/app";
import { useFilter } from "../state/filter";
import { ClearFilters } from "./FilterBar";
import { NewTask } from "./ViewBar";

/** What a view says when it has no task to show. */
export function NoTasks({ children }: { children?: ComponentChildren }) {
  const { router } = useApp();
  const { q, show } = useRoute();
  if (useFilter().filtered) {
    return (
      <Empty icon="search" title="No task matches">
        <p>Search looks in ids, titles, tags and prompts.</p>
        {q && !show && <Button onClick={() => router.go({ show: "archived" })}>Search archived tasks</Button>}
        <ClearFilters />
      </Empty>
    );
  }
  return (
    <Empty icon="logo" title="Nothing is queued">
      <p>
        {children ?? "Describe a piece of work, and it runs on plan capacity that you would not have used."}
      </p>
      <p>
        From a terminal: <code>sparetime add . "Fix the flaky test"</code>
      </p>
      <NewTask />
    </Empty>
  );
}
