import type { State, TaskRow } from "../api/types";
import { Problem } from "../components/Notices";
import { Scroll } from "../components/Scroll";
import { Sentence } from "../components/Sentence";
import { FilterBar } from "../shell/FilterBar";
import { NoTasks } from "../shell/NoTasks";
import { ViewBar } from "../shell/ViewBar";
import { useCounts } from "../state/counts";
import { useFilter } from "../state/filter";
import { useTranscript } from "../state/transcript";
import { Asks } from "../tasks/Asks";
import { Entries, Prompt, resultsOf } from "../tasks/Entries";
import { Paged } from "../tasks/Paged";
import { Title } from "../tasks/Row";
import { Standing } from "../tasks/Standing";
import { noteOn } from "../tasks/states";

const ENTRIES = 14;
const SHELVES: Record<string, State[]> = {
  "In progress": ["running", "unfinished"],
  Finished: ["done", "failed", "cancelled"],
  "Not started": ["proposed", "pending"],
};

export function Cards() {
  const { filter, states } = useFilter();
  const { total, ready, error } = useCounts();
  const shelves = Object.entries(SHELVES).filter(([, state]) => total(state));
  return (
    <>
      <ViewBar title="Cards" />
      <FilterBar />
      <div class="scroll padded">
        <Problem error={error} />
        {ready && !total() && (
          <NoTasks>Each conversation gets a card here, and you answer its asks in place.</NoTasks>
        )}
        {shelves.map(([name, state]) => (
          <section key={name} class="shelf" aria-label={name}>
            <h2>{name}</h2>
            <Paged filter={{ ...filter, state: state.filter((each) => states.includes(each)) }} limit={12}>
              {(tasks) => (
                <div class="cards">
                  {/* A card that arrives goes last, so that it moves no open ask. */}
                  {(state.includes("running") ? tasks.toReversed() : tasks).map((task) => (
                    <Card key={task.id} task={task} />
                  ))}
                </div>
              )}
            </Paged>
          </section>
        ))}
      </div>
    </>
  );
}

function Card({ task }: { task: TaskRow }) {
  const { entries, error } = useTranscript(task, ENTRIES);
  const note = !task.ask && task.state !== "done" && noteOn(task);
  const why = note !== entries?.at(-1)?.data.text && note;
  return (
    <article class="card panel" data-task={task.id}>
      <header class="line">
        <span class="id">#{task.id}</span>
        <span class="line grow">
          <Title task={task} clip />
        </span>
        <Standing task={task} />
      </header>
      <Scroll class="from-end" label={`Conversation of task ${task.id}`}>
        <div class="conversation">
          <Problem error={error} />
          {entries && <Entries entries={entries} results={resultsOf(entries)} />}
          {entries?.length === 0 && <Prompt text={task.prompt} />}
          {why && (
            <p class="entry note">
              <Sentence text={why} />
            </p>
          )}
        </div>
      </Scroll>
      <Asks tasks={[task]} />
    </article>
  );
}
