import { useMemo } from "preact/hooks";
import type { Filter, State } from "../api/types";
import { Problem } from "../components/Notices";
import { Tabs } from "../components/Tabs";
import { FilterBar } from "../shell/FilterBar";
import { NoTasks } from "../shell/NoTasks";
import { ViewBar } from "../shell/ViewBar";
import { useApp, useRoute } from "../state/app";
import { useCounts } from "../state/counts";
import { useFilter } from "../state/filter";
import { useGet } from "../state/get";
import { Paged } from "../tasks/Paged";
import { Row } from "../tasks/Row";
import { Selecting, Selection, SelectionBar } from "../tasks/Selection";
import { count, label, plural } from "../text/words";

const ROWS = 25;
const NO_AGENT = "-";
const GROUPINGS = { state: "By state", agent: "By agent" };
const URGENT_FIRST: State[] = ["unfinished", "proposed", "running", "pending", "failed", "done", "cancelled"];
const OPEN_FIRST: State[][] = [
  ["unfinished", "proposed", "running"],
  ["pending"],
  ["failed", "done", "cancelled"],
];

export function List() {
  const { options } = useApp();
  const group = useRoute().group ?? options.group ?? "state";
  const { total, ready, error } = useCounts();
  const shown = JSON.stringify(useFilter());
  // biome-ignore lint/correctness/useExhaustiveDependencies: no task that a filter hides may stay selected.
  const selection = useMemo(() => new Selection(), [shown]);
  return (
    <>
      <ViewBar title="List">{ready && <span class="faint">{plural(total(), "task")}</span>}</ViewBar>
      <FilterBar>
        <Tabs label="Grouping" name="group" chosen={group} choices={GROUPINGS} />
      </FilterBar>
      <div class="scroll list">
        <Problem error={error} />
        {ready && !total() && <NoTasks />}
        <Selecting.Provider value={selection}>
          {group === "agent" ? <ByAgent /> : <ByState />}
        </Selecting.Provider>
      </div>
      <SelectionBar selection={selection} total={total()} />
    </>
  );
}

function ByState() {
  const { total } = useCounts();
  const states = URGENT_FIRST.filter((state) => total([state]));
  return (
    <>
      {states.map((state) => (
        <Group key={state} name={label(state)} parts={[[state]]} endless={state === states.at(-1)} />
      ))}
    </>
  );
}

function ByAgent() {
  const { agent } = useFilter().filter;
  const agents = useGet("/api/choices", {}).data?.agents;
  const shown = agent ? [agent] : agents && [...agents, NO_AGENT];
  return (
    <>
      {shown?.map((name) => (
        <Group
          key={name}
          name={name === NO_AGENT ? "No agent" : name}
          only={{ agent: name }}
          parts={OPEN_FIRST}
        />
      ))}
    </>
  );
}

interface GroupProps {
  name: string;
  only?: Filter;
  /** Each is a list of its own, of tasks in these states. */
  parts: State[][];
  endless?: boolean;
}

function Group({ name, only, parts, endless }: GroupProps) {
  const { filter: chosen, states: shown } = useFilter();
  const filter = { ...chosen, ...only };
  const { total } = useCounts(only);
  const states = parts.filter(total).map((part) => part.filter((state) => shown.includes(state)));
  if (!states.length) return null;
  return (
    <section class={only?.agent ? "of-agent" : ""} aria-label={name}>
      <h2 class="group-head">
        {name} <span class="faint">{count(total(parts.flat()))}</span>
      </h2>
      {states.map((state) => (
        <Paged
          key={JSON.stringify([filter, state])}
          filter={{ ...filter, state }}
          limit={ROWS}
          endless={endless}
        >
          {(tasks) => tasks.map((task) => <Row key={task.id} task={task} />)}
        </Paged>
      ))}
    </section>
  );
}
