import type { Status } from "../api/types";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { Banner, Problem } from "../components/Notices";
import { Sentence } from "../components/Sentence";
import { useApp } from "../state/app";
import { useGet } from "../state/get";
import { moment, zone } from "../text/time";
import { Meters } from "./Meters";
import { Spend, Tonight } from "./Tonight";

const OUTLOOKS = {
  burning: ["green", "There is spare capacity"],
  chilling: ["gray", "No capacity to spare"],
  held: ["amber", "The queue is held"],
  unknown: ["gray", "Capacity is not known yet"],
} as const;

/** Why spare work runs or waits: the plan's windows, holds, and the hosts. */
export function Capacity() {
  const { data: status, error } = useGet("/api/status", { zone });
  if (!status) return <Problem error={error} />;
  const unread = status.billing !== "api" && !status.windows.some(({ current }) => current);
  const [tone, heading] = OUTLOOKS[unread && status.state === "chilling" ? "unknown" : status.state];
  return (
    <aside class="section stack tight" aria-label="Capacity">
      <header class="line">
        <h2 class="grow">Capacity</h2>
        <PauseButton status={status} />
      </header>
      <div class="panel capacity stack">
        <div>
          <h3 class="line">
            <span class={`dot ${tone}`} /> {heading}
          </h3>
          <p class="faint">
            <Sentence text={status.reason} />
          </p>
          {status.next_start && <p>Next start expected {moment(status.next_start)}.</p>}
        </div>
        <Tonight status={status} />
        <Meters plan={status} />
        <Spend status={status} />
        {status.state === "chilling" && status.spare_waiting && <StartAll />}
        {status.hosts.length > 1 && <Hosts hosts={status.hosts} />}
      </div>
      {!status.hosts.some(({ up }) => up) && (
        <Banner tone="amber" text="No runner is up. `sparetime run` starts one." />
      )}
      {status.sandbox_problem && <Banner tone="amber" text={status.sandbox_problem} />}
    </aside>
  );
}

function PauseButton({ status }: { status: Status }) {
  const app = useApp();
  const held = status.holds.some(({ kind }) => ["operator", "backoff", "login", "billing"].includes(kind));
  if (!app.offers("pause")) return null;
  return (
    <Button
      look={held ? "primary" : "quiet"}
      onClick={() => app.attempt(app.api.post(held ? "/api/resume" : "/api/pause", {}))}
    >
      {held ? "Resume queue" : "Pause queue"}
    </Button>
  );
}

function StartAll() {
  const app = useApp();
  const run = () => app.commit(app.api.post("/api/start-all", {}), "They start as soon as a slot is free.");
  const question = (
    <Dialog title="Start all now" onClose={app.closeDialog} submit={{ label: "Start all", run }}>
      <p>
        Every task that waits only for spare capacity starts now, in all projects. This spends what is kept
        for you.
      </p>
    </Dialog>
  );
  return app.offers("startAll") ? (
    <Button onClick={() => app.dialog.set(question)}>Start all anyway</Button>
  ) : null;
}

function Hosts({ hosts }: { hosts: Status["hosts"] }) {
  return (
    <ul class="stack tight" aria-label="Hosts">
      {hosts.map(({ name, up, running, slots, seen_at }) => (
        <li key={name} class="line">
          <span class={`dot ${up ? "green" : "gray"}`} />
          <span class="grow clip">{name}</span>
          <span class="note">
            {up ? `${running} of ${slots} slots in use` : `Down since ${moment(seen_at)}`}
          </span>
        </li>
      ))}
    </ul>
  );
}
