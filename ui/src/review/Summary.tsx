import type { Task } from "../api/types";
import { Link } from "../components/Link";
import { Markdown } from "../components/Markdown";
import { Banner } from "../components/Notices";
import { Output } from "../components/Output";
import { useCommandEntries } from "../detail/Checks";
import { Asks } from "../tasks/Asks";
import { CommandEntry } from "../tasks/Entries";
import { some } from "../text/words";
import { CheckVerdict, RunningCheck, Warnings, WentWithout } from "./CheckFacts";
import { toReview } from "./line";
import { Opinion } from "./Opinion";

/** What to know before reading the diff. */
export function Summary({ task, adopted = [] }: { task: Task; adopted?: string[] }) {
  const { id, report, result } = task;
  const check = useCommandEntries(id).data?.findLast(({ kind }) => kind === "check");
  return (
    <>
      <Asks tasks={[task]} />
      <Opinion task={task} />
      <Warnings task={task} />
      <CheckVerdict task={task} />
      <RunningCheck task={task} />
      <WentWithout task={task} />
      <Obstacles task={task} />
      {report?.attention.map((text) => (
        <Banner key={text} tone="amber" text={text} />
      ))}
      {adopted.length > 0 && (
        <Banner tone="gray" text={`Untracked files of yours land with it: ${some(adopted)}.`} />
      )}
      {result && (
        <div class="panel report stack tight">
          <Markdown text={result} />
          {check && task.checks.status !== "unchecked" && <CommandEntry entry={check} />}
        </div>
      )}
    </>
  );
}

/** What stands between the work and its base. */
function Obstacles({ task }: { task: Task }) {
  const { problem, conflicts, conflicts_with, waits_for, step } = task.landing;
  if (!task.awaits_review || step) return null;
  const conflict = `It conflicts with its base in ${some(conflicts)}. Update has its agent settle that.`;
  return (
    <>
      {problem && <Banner tone="red" text={problem.text} />}
      {problem?.output && <Output text={problem.output} />}
      {conflicts.length > 0 && problem?.kind !== "conflict" && <Banner tone="red" text={conflict} />}
      <AboutOthers
        ids={conflicts_with}
        tone="amber"
        text="It conflicts with other work in review. Whichever lands second needs an update."
      />
      <AboutOthers ids={waits_for} tone="gray" text="It builds on work that must land first." />
    </>
  );
}

function AboutOthers({ ids, ...banner }: { ids: string[]; tone: "amber" | "gray"; text: string }) {
  if (!ids.length) return null;
  return (
    <Banner {...banner}>
      {ids.map((id) => (
        <Link key={id} class="link" to={toReview(id)}>
          #{id}
        </Link>
      ))}
    </Banner>
  );
}
