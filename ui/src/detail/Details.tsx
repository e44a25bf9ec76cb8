import type { Shapes, Task } from "../api/types";
import { Facts } from "../components/Facts";
import { Link } from "../components/Link";
import { Time } from "../components/Time";
import { MODES, STARTS } from "../form/settings";
import { repeatInWords } from "../form/Understood";
import { useApp } from "../state/app";
import { useGet } from "../state/get";
import { QUEUE } from "../state/live";
import { toTask, toView } from "../state/router";
import { MOVE } from "../tasks/actions";
import { ActionButton } from "../tasks/Controls";
import { StateName } from "../tasks/Standing";
import { duration, moment } from "../text/time";
import { baseName, count, dollars, label } from "../text/words";

const WEB = /^https?:\/\//;

export function Details({ task }: { task: Task }) {
  const { id, due_at, finished_at } = task;
  const related = useGet("/api/tasks/{id}/dependencies", { id }).data;
  const hosts = useGet("/api/status", {}, { about: QUEUE }).data?.hosts ?? [];
  const places = useApp().views.filter((view) => view === "files" || view === "logs");
  const capabilities = [
    ...task.add_caps.map((name) => `+${name}`),
    ...task.remove_caps.map((name) => `−${name}`),
  ];
  return (
    <div class="details stack">
      <Facts
        facts={{
          Project: <span title={task.dir}>{baseName(task.dir)}</span>,
          Workspace: <Workspace task={task} />,
          Issue: webLink(task.issue),
          "Pull request": webLink(task.landing.url),
          Chore: task.chore,
          Base: task.base && <code>{task.base.replace("refs/heads/", "")}</code>,
          Level: [label(task.level), ...capabilities].join(" "),
          Mode: MODES[task.mode],
          Start: STARTS[task.start],
          Priority: task.priority,
          Due: due_at && moment(due_at),
          Deadline: task.finish_by && moment(task.finish_by),
          Repeats: repeatInWords(task),
          Model: [task.model, task.effort].filter(Boolean).join(", "),
          Host: (
            <span class="line">
              {task.host} {hosts.length > 1 && <ActionButton action={MOVE} task={task} />}
            </span>
          ),
          Tags: task.tags.join(", "),
        }}
      />
      <Facts
        facts={{
          Added: <Time at={task.created_at} />,
          Finished: finished_at && <Time at={finished_at} />,
          Worked: task.seconds_used && duration(task.seconds_used),
          Tokens: task.tokens && count(task.tokens),
          Cost: task.cost_usd && `${dollars(task.cost_usd)} at API prices`,
          "Failed tries": task.attempts,
          See: places.length && (
            <span class="line">
              {places.map((view) => (
                <Link key={view} class="link" to={{ ...toView(view), of: id }}>
                  {label(view)}
                </Link>
              ))}
            </span>
          ),
        }}
      />
      <Relatives heading="Depends on" relatives={related?.parents} />
      <Relatives heading="Needed by" relatives={related?.children} />
    </div>
  );
}

function webLink(url: string | null) {
  if (!url || !WEB.test(url)) return null;
  return (
    <a class="link" href={url} target="_blank" rel="noopener noreferrer">
      {url.replace(WEB, "")}
    </a>
  );
}

function Workspace({ task: { branch, dry_run } }: { task: Task }) {
  const place = branch ? <code>{branch}</code> : dry_run ? "A copy" : "In place";
  return (
    <>
      {place} {dry_run && "(dry run)"}
    </>
  );
}

function Relatives({ heading, relatives = [] }: { heading: string; relatives?: Shapes["Relative"][] }) {
  if (!relatives.length) return null;
  return (
    <div class="stack tight">
      <h2>{heading}</h2>
      {relatives.map(({ id, title, state }) =>
        state ? (
          <Link key={id} class="line" to={toTask(id)}>
            <span class="link grow clip">
              #{id} {title}
            </span>
            <StateName state={state} />
          </Link>
        ) : (
          <p key={id} class="faint">
            #{id}, removed or in another project
          </p>
        ),
      )}
    </div>
  );
}
