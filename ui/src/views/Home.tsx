import type { ComponentChildren } from "preact";
import type { Filter, State, TaskRow } from "../api/types";
import { Button } from "../components/Button";
import { Problem } from "../components/Notices";
import { Section } from "../components/Section";
import { FilterBar, NoTasks } from "../shell/FilterBar";
import { ViewBar } from "../shell/ViewBar";
import { useApp } from "../state/app";
import { STUCK, useAttention, useCounts, useFilter } from "../state/filter";
import { useTranscript } from "../state/transcript";
import { gistOf } from "../task/Entries";
import { TO_REVIEW, toReview, useReviewLine } from "../task/ReviewBar";
import { AskOf } from "../tasks/AskForm";
import { Pages } from "../tasks/Pages";
import { Row } from "../tasks/Row";
import { hasWork } from "../tasks/states";
import { plural } from "../text/words";
import { Capacity } from "./Capacity";

const ROWS = 8;

export function Home() {
  const { total, ready, error } = useCounts();
  const finished = total(["done"]) - useAttention().diffs;
  return (
    <>
      <ViewBar title="Home" />
      <FilterBar />
      <div class="scroll padded">
        <div class="home">
          <div class="stack loose">
            <Problem error={error} />
            {ready && !total() && <NoTasks />}
            {total() > 0 && (
              <>
                <NeedsYou />
                <Section title="Running" total={total(["running"])} none="No agent is working.">
                  <Rows states={["running"]} row={(task) => <RunningRow task={task} />} />
                </Section>
                <Section title="Waiting" total={total(["pending"])} none="The line is empty.">
                  <Rows states={["pending"]} row={(task) => <Row task={task} />} />
                </Section>
              </>
            )}
            {finished > 0 && (
              <Section title="Finished" total={finished}>
                <Rows states={["done"]} row={(task) => !hasWork(task) && <Row task={task} />} />
              </Section>
            )}
          </div>
          <Capacity />
        </div>
      </div>
    </>
  );
}

function NeedsYou() {
  const { router } = useApp();
  const { asks, diffs, stuck, total } = useAttention();
  const [first] = useReviewLine();
  const review = first && diffs > 0 && (
    <Button shortcut="v" onClick={() => router.go(toReview(first))}>
      Review {plural(diffs, "change")}
    </Button>
  );
  const asking = (task: TaskRow) => (
    <>
      <Row task={task} note="" />
      <AskOf task={task} />
    </>
  );
  return (
    <Section
      title="Needs you"
      total={total}
      action={review}
      none="Nothing. Asks and finished work arrive here."
    >
      {asks > 0 && <Rows only={{ needs: "answer" }} states={["running", "unfinished"]} row={asking} />}
      {diffs > 0 && (
        <Rows only={TO_REVIEW} states={["done"]} row={(task) => <Row task={task} to={toReview(task.id)} />} />
      )}
      {stuck > 0 && <Rows states={STUCK} row={(task) => !task.ask && <Row task={task} />} />}
    </Section>
  );
}

function Rows({
  states,
  only,
  row,
}: {
  states: State[];
  only?: Filter;
  row: (task: TaskRow) => ComponentChildren;
}) {
  const { filter, states: shown } = useFilter();
  return (
    <Pages
      filter={{ ...filter, ...only, state: states.filter((state) => shown.includes(state)) }}
      limit={ROWS}
    >
      {(tasks) => tasks.map((task) => <div key={task.id}>{row(task)}</div>)}
    </Pages>
  );
}

/** Says what the agent last said or did. */
function RunningRow({ task }: { task: TaskRow }) {
  const said = useTranscript(task.id, 3).entries?.findLast(({ kind }) => kind === "text" || kind === "tool");
  const doing = said && [said.data.name, gistOf(said)].filter(Boolean).join(" ");
  return <Row task={task} note={task.ask ? undefined : doing} />;
}
