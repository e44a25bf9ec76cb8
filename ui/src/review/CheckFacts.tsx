/** Whether a task's work was checked, and what its check cannot vouch for. */
import type { Task } from "../api/types";
import { Button } from "../components/Button";
import { Exact } from "../components/Exact";
import { Banner } from "../components/Notices";
import { Output } from "../components/Output";
import { Time } from "../components/Time";
import { useApp } from "../state/app";
import { useGet } from "../state/get";
import { atRest } from "../tasks/states";
import { plural, some } from "../text/words";

const OUTPUT_EVERY_MS = 1000;
const COMMANDS = {
  setup: "Setting up",
  base: "Trying the check on the base",
  check: "Checking",
  hook: "Running the pre-commit hook",
};

export function Warnings({ task: { checks } }: { task: Task }) {
  return (
    <>
      {checks.warnings.map(({ kind, path, line, text }) => (
        <Banner key={`${kind} ${path} ${line}`} tone={kind === "credential" ? "red" : "amber"} text={text} />
      ))}
    </>
  );
}

/** Says nothing of a check that passed, which is shown with its output. */
export function CheckVerdict({ task }: { task: Task }) {
  const { status, cause, base_failure, kept_files, kept_in } = task.checks;
  const onBase = base_failure ? ` It already failed before this task: ${base_failure}` : "";
  const why =
    cause ?? (task.check ? "The check has not run on this commit." : "The task has no check command.");
  const kept = `No commit has the ignored files that it wrote: ${some(kept_files)}.`;
  return (
    <>
      {status === "failed" && <Banner tone="red" text={`Its check fails. ${cause ?? ""}${onBase}`} />}
      {status === "unchecked" && atRest(task) && <Banner tone="amber" text={`Not checked. ${why}`} />}
      {kept_files.length > 0 && (
        <Banner tone="gray" text={kept_in ? `${kept} They are kept in \`${kept_in}\`.` : kept} />
      )}
    </>
  );
}

/** The setup or the check that runs at this moment, with its last lines. */
export function RunningCheck({ task }: { task: Task }) {
  const { id } = task;
  const { running } = task.checks;
  useGet("/api/tasks/{id}", { id }, { about: id, every: running ? OUTPUT_EVERY_MS : undefined });
  if (!running) return null;
  return (
    <div class="entry running-check stack tight">
      <p class="line note">
        <span class="dot blue pulse" />
        <span class="clip">
          {COMMANDS[running.kind]}: <code>{running.command}</code>
        </span>
        <Time at={running.since} />
      </p>
      {running.output && <Output text={running.output} />}
    </div>
  );
}

/** The calls that were refused because nobody was there to answer. Each is allowed by itself, as shown. */
export function WentWithout({ task }: { task: Task }) {
  const app = useApp();
  const { id, went_without: asks } = task;
  if (!asks.length) return null;
  const answer = (ask_id: string, decision: "allow" | "deny") =>
    app.attempt(
      app.api.post("/api/tasks/{id}/answer", { id }, { decision, ask_id }),
      decision === "allow" ? `Task ${id} may do that, and goes on.` : undefined,
    );
  return (
    <section class="ask went-without amber stack tight" aria-label="Went without">
      <strong>It went without {plural(asks.length, "thing")} that needed your answer</strong>
      {asks.map((ask) => (
        <div key={ask.id} class="stack tight">
          <pre class="exact">
            <Exact text={ask.text} />
          </pre>
          <div class="line wrap">
            {app.offers("answer") && !task.ask && (
              <>
                <Button steady onClick={() => answer(ask.id, "allow")}>
                  Allow and resume
                </Button>
                <Button steady onClick={() => answer(ask.id, "deny")}>
                  Dismiss
                </Button>
              </>
            )}
            <span class="note">{ask.reason}</span>
          </div>
        </div>
      ))}
    </section>
  );
}
