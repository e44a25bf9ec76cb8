import type { Filter, State } from "../api/types";
import { Problem } from "../components/Notices";
import { Tabs } from "../components/Tabs";
import { FilterBar, NoTasks } from "../shell/FilterBar";
import { ViewBar } from "../shell/ViewBar";
import { useApp, useRoute } from "../state/app";
import { useCounts, useFilter } from "../state/filter";
import { useGet } from "../state/get";
import { Pages } from "../tasks/Pages";
import { Row } from "../tasks/Row";
import { count, label, plural } from "../text/words";

const NO_AGENT = "-";
const GROUPINGS = { state: "By state", agent: "By agent" };
const URGENT_FIRST: State[] = ["unfinished", "proposed", "running", "pending", "failed", "done", "cancelled"];

export function List() {
  const { options } = useApp();
  const group = useRoute().group ?? options.group ?? "state";
  const { total, ready, error } = useCounts();
  return (
    <>
      <ViewBar title="List">{ready && <span class="faint">{plural(total(), "task")}</span>}</ViewBar>
      <FilterBar>
        <Tabs label="Grouping" name="group" chosen={group} choices={GROUPINGS} />
      </FilterBar>
      <div class="scroll list">
        <Problem error={error} />
        {ready && !total() && <NoTasks />}
        {group === "agent" ? <ByAgent /> : <ByState />}
      </div>
    </>
  );
}

function ByState() {
  const { total } = useCounts();
  const states = URGENT_FIRST.filter((state) => total([state]));
  return (
    <>
      {states.map((state) => (
        <Group
          key={state}
          name={label(state)}
          total={total([state])}
          only={{ state: [state] }}
          last={state === states.at(-1)}
        />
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
        <AgentGroup key={name} agent={name} />
      ))}
    </>
  );
}

function AgentGroup({ agent }: { agent: string }) {
  const { states } = useFilter();
  const total = useCounts({ agent }).total();
  const only = { agent, state: states.length === 1 ? states : [] };
  return total ? <Group name={agent === NO_AGENT ? "No agent" : agent} total={total} only={only} /> : null;
}

function Group({ name, total, only, last }: { name: string; total: number; only: Filter; last?: boolean }) {
  const { filter } = useFilter();
  return (
    <section aria-label={name}>
      <h2 class="group-head">
        {name} <span class="faint">{count(total)}</span>
      </h2>
      <Pages key={JSON.stringify(filter)} filter={{ ...filter, ...only }} limit={25} endless={last}>
        {(tasks) => tasks.map((task) => <Row key={task.id} task={task} />)}
      </Pages>
    </section>
  );
}
