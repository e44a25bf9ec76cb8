import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { State, TaskRow } from "../api/types";
import { Chores } from "../backlog/Chores";
import { Capacity } from "../capacity/Capacity";
import { Button } from "../components/Button";
import { More } from "../components/More";
import { Problem } from "../components/Notices";
import { Section } from "../components/Section";
import { toReview, useReviewLine } from "../review/line";
import { MergeAll, MergeProgress } from "../review/MergeAll";
import { FilterBar } from "../shell/FilterBar";
import { NoTasks } from "../shell/NoTasks";
import { ViewBar } from "../shell/ViewBar";
import { useApp } from "../state/app";
import { STUCK, useAttention, useCounts } from "../state/counts";
import { useFilter } from "../state/filter";
import { useGet } from "../state/get";
import { useTranscript } from "../state/transcript";
import { Asks } from "../tasks/Asks";
import { gistOf } from "../tasks/Entries";
import { Paged } from "../tasks/Paged";
import { Row } from "../tasks/Row";
import { plural } from "../text/words";

const ROWS = 8;
const MOST_ASKS = 50;
const MOST_SKIPPED = 50;

export function Home() {
  const { total, ready, error } = useCounts();
  const { diffs } = useAttention();
  const finished = total(["done"]) - diffs;
  const any = total() > 0;
  return (
    <>
      <ViewBar title="Home" />
      <FilterBar />
      <div class="scroll padded">
        <div class="home">
          <div class="stack">
            <Problem error={error} />
            <MergeProgress />
            {any ? <NeedsYou /> : ready && <NoTasks />}
            {ready && <Chores idle={!total(["pending", "running"])} />}
          </div>
          <div class="home-side stack loose">
            {any && (
              <Section title="Running" total={total(["running"])} none="No agent is working.">
                <Rows states={["running"]} row={(task) => <RunningRow task={task} />} />
              </Section>
            )}
            <Capacity />
          </div>
          <div class="stack loose">
            {any && (
              <Section title="Waiting" total={total(["pending"])} none="The line is empty.">
                <Rows states={["pending"]} row={(task) => <Row task={task} />} />
              </Section>
            )}
            {finished > 0 && (
              <Section title="Finished" total={finished}>
                <Rows
                  states={["done"]}
                  skipped={diffs}
                  row={(task) => !task.awaits_review && <Row task={task} />}
                />
              </Section>
            )}
          </div>
        </div>
      </div>
    </>
  );
}

function NeedsYou() {
  const app = useApp();
  const { asks, diffs, stuck, total } = useAttention();
  const { filter, states: state } = useFilter();
  const asking = useGet("/api/tasks", { ...filter, state, needs: "answer", limit: MOST_ASKS }).data?.tasks;
  const line = useReviewLine()?.filter(() => state.includes("done")) ?? [];
  const [shown, show] = useState(ROWS);
  const [first] = line;
  const review = first && (
    <span class="line">
      {line.length > 1 && app.offers("merge") && (
        <Button onClick={() => app.dialog.set(<MergeAll line={line} />)}>Merge all that pass</Button>
      )}
      <Button shortcut="v" onClick={() => app.router.go(toReview(first.id))}>
        Review {plural(diffs, "change")}
      </Button>
    </span>
  );
  return (
    <Section
      title="Needs you"
      total={total}
      action={review}
      none="Nothing. Asks and finished work arrive here."
    >
      <Asks
        key={JSON.stringify(filter)}
        tasks={asking ?? []}
        heading={(task) => <Row task={task} note="" />}
      />
      {line.slice(0, shown).map((task) => (
        <Row key={task.id} task={task} to={toReview(task.id)} />
      ))}
      {line.length > shown && <More key={shown} text="Show more" onMore={() => show(shown * 2)} />}
      {stuck > 0 && <Rows states={STUCK} skipped={asks} row={(task) => !task.ask && <Row task={task} />} />}
    </Section>
  );
}

interface RowsProps {
  states: State[];
  /** How many of these tasks `row` leaves out, because another part of the page has them. */
  skipped?: number;
  row: (task: TaskRow) => ComponentChildren;
}

function Rows({ states, skipped = 0, row }: RowsProps) {
  const { filter, states: shown } = useFilter();
  const state = states.filter((each) => shown.includes(each));
  if (!state.length) return null;
  return (
    <Paged filter={{ ...filter, state }} limit={ROWS + Math.min(skipped, MOST_SKIPPED)}>
      {(tasks) => tasks.map((task) => <div key={task.id}>{row(task)}</div>)}
    </Paged>
  );
}

/** Says what the agent last said or did. */
function RunningRow({ task }: { task: TaskRow }) {
  const said = useTranscript(task, 3).entries?.findLast(({ kind }) => kind === "text" || kind === "tool");
  const doing = said && [said.data.name, gistOf(said)].filter(Boolean).join(" ");
  return <Row task={task} note={task.ask ? undefined : doing} />;
}
